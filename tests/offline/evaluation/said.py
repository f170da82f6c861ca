"""Messages with only the fields that scoring reads."""

from msgspec import structs

from backcourt_models.messages import Forecast, Play, Possession, Recognition, Retraction


def filled(kind, **given):
    return kind(**{field.name: None for field in structs.fields(kind) if field.required} | given)


def _message(kind, t_ms, **given):
    usual = {"id": f"{kind.__name__} {t_ms}", "match": "derby", "t_ms": t_ms, "team": "A"}
    return filled(kind, **usual | given)


def play(tactic, start_ms, end_ms, confidence=0.5):
    return _message(Play, start_ms, tactic=tactic, end_ms=end_ms, confidence=confidence)


def forecast(tactic, t_ms, finisher="LB"):
    return _message(Forecast, t_ms, tactic=tactic, finisher=finisher, confidence=0.5)


def retraction(of, t_ms):
    return Retraction(id=f"not {of.id}", match=of.match, t_ms=t_ms, of=of.id)


def possession(end_ms, ended, tactic=None, team="A"):
    return _message(Possession, end_ms, end_ms=end_ms, ended=ended, tactic=tactic, team=team)


def recognition(tactic, t_ms, flank="left", side="offence"):
    return _message(Recognition, t_ms, tactic=tactic, flank=flank, side=side, confidence=0.5)
