"""Messages of a match between teams `a` and `b`, made by hand. Times are in seconds."""

from msgspec.structs import fields as fields_of

from backcourt_models.messages import (
    AttackSpan,
    MatchState,
    Play,
    Possession,
    Recognition,
    Retraction,
    Shot,
)
from backcourt_models.records import ScoutEvent, Team


def _make(kind, id, t, **fields):
    blank = {f.name: None for f in fields_of(kind) if f.required}
    return kind(**blank | {"id": id, "match": "m", "t_ms": round(1000 * t)} | fields)


def _named(name):
    return {"tactic": name and f"id of {name}", "name": name, "public_name": name and f"TV {name}"}


def state(
    t, revision=0, *, clock=None, period=1, phase="play", running=True, a=0, b=0, unmatched=()
):
    board = {"phase": phase, "period": period, "running": running, "score": {"a": a, "b": b}}
    board["clock_ms"] = None if clock is None else 1000 * clock
    board["unmatched_events"] = unmatched
    known = {"sport": "handball", "teams": (Team("a", "A"), Team("b", "B")), "players": ()}
    return _make(MatchState, "state", t, revision=revision, **board, **known)


def goal_event(team, t):
    return ScoutEvent(match="m", id=str(t), t_ms=1000 * t, kind="shot", team=team, outcome="goal")


def span(team, start, end, situation="6v6", formation="6:0"):
    met = {"situation": situation, "formation": formation}
    return _make(AttackSpan, f"span {start}", start, team=team, end_ms=1000 * end, **met)


def play(team, start, end, name):
    facts = {"flank": "left", "confidence": 0.9, "model": "h", "players": (), "carriers": ()}
    return _make(
        Play, f"play {start}", start, team=team, end_ms=1000 * end, **facts, **_named(name)
    )


def possession(team, start, end, ended, play=None, *, broken_off=None):
    facts = {"start_ms": 1000 * start, "end_ms": 1000 * end, "ended": ended, "passes": 1}
    facts |= _named(play.name if play else broken_off) | {"play": play and play.id}
    return _make(Possession, f"possession {start}", end, team=team, **facts)


def shot(team, t, outcome, play=None, *, situation="6v6", reason="unfamiliar", **fields):
    """The shot, and the recognition of its offence."""
    facts = {"player": "7", "x": 32, "y": 10, "outcome": outcome, "situation": situation}
    thrown = _make(Shot, f"shot {t}", t, team=team, **facts, **fields)
    seen = {"shot": thrown.id, "side": "offence", "confidence": 0.9, "nearest": ()}
    seen |= _named(play and play.name) | {"play": play and play.id}
    seen["reason"] = None if play else reason
    return thrown, _make(Recognition, f"offence {t}", t, team=team, **seen)


def retraction(message):
    return _make(Retraction, f"not {message.id}", 0, of=message.id)
