"""Applies what people have said to what the analyzer has found: corrections, and tactics' names.

The analyzer's messages are never overwritten. Whoever shows them applies these functions, so
any correction or edit can be undone, and outlives a new analysis.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from backcourt_models.errors import RecordError
from backcourt_models.messages import (
    Forecast,
    MatchState,
    Message,
    Naming,
    Play,
    Possession,
    Recognition,
    Shot,
    ShotCorrection,
    Side,
)
from backcourt_models.records import SCOUT_LAG_MS, Correction, ScoutEvent
from backcourt_models.tactics.spelling import marked_old

SAME_SHOT_MS = 300
"""Two analyses of one match put a release no further apart than this."""
ADDED_SHOT_MS = 3000
"""How far off an analyst may be with the time of a shot that was missed."""

type Names = Mapping[str, Naming]
"""What each cluster counts as, by the cluster's key."""


def amended(
    messages: Iterable[Message],
    withdrawn: Iterable[Message],
    corrections: Sequence[ShotCorrection],
    names: Names,
) -> list[Message]:
    """Return the messages that still hold, with the corrections and the names applied.

    `withdrawn` are those that were retracted. A shot among them returns if it has been corrected.
    """
    if corrections:
        messages = _corrected({m.id: m for m in messages}, list(withdrawn), corrections)
    renamed = (named(m, names) if names and isinstance(m, _NAMING_TYPES) else m for m in messages)
    return [message for message in renamed if message is not None]


# Names

_NAMING_TYPES = (Play, Forecast, Possession, Recognition)


def named[M: Play | Forecast | Possession | Recognition](message: M, names: Names) -> M | None:
    """Give a message its tactic's names. A dismissed tactic's play or forecast gives None."""
    naming = names.get(message.cluster or "")
    if naming is None:
        return message
    if naming.dismissed and isinstance(message, Play | Forecast):
        return None
    tactic, name, public_name = (
        (None, None, None) if naming.dismissed else (naming.tactic, naming.name, naming.public_name)
    )
    if (message.tactic, message.name, message.public_name) == (tactic, name, public_name):
        return message
    message = replace(message, tactic=tactic, name=name, public_name=public_name)
    if isinstance(message, Recognition):
        return replace(message, reason="dismissed" if naming.dismissed else None)
    return message


def with_new_names(known: Names, current: Names) -> dict[str, Naming]:
    """Add the names of the model that is now in use.

    Another model may have its own `O1` and `Offence 1`. The tactics that it lacks are therefore
    marked as old, so that they are never counted with its tactics.
    """
    old = {key: naming for key, naming in known.items() if key not in current}
    marks = {naming.tactic: key[:4] for key, naming in old.items() if "." not in naming.tactic}
    for key, naming in old.items():
        if mark := marks.get(naming.tactic):
            name = marked_old(naming.name, mark)
            old[key] = replace(naming, tactic=f"{naming.tactic}.{mark}", name=name)
    return old | dict(current)


# Corrections


def with_shot(correction: Correction, shot: Shot | Correction) -> Correction:
    """Note a correction's shot in it, by which another analysis of the match finds that again."""
    return replace(
        correction, t_ms=shot.t_ms, team=shot.team, player=shot.player, x=shot.x, y=shot.y
    )


def shot_correction(correction: Correction, names: Names, place: str) -> ShotCorrection:
    """Make a correction's message. Raises RecordError if it is incomplete, or its tactic unknown.

    `names` are the active model's, and `place` tells this record from any other.
    """
    if None in (correction.team, correction.player, correction.x, correction.y):
        raise RecordError("a shot needs its team, player, x and y")
    cluster = None
    if (side := correction.side) and (tactic := correction.tactic) is not None:
        cluster = next((key for key, naming in names.items() if naming.own_id == tactic), None)
        if cluster is None or tactic[0] != side[0].upper():
            raise RecordError(f"the model has no {side} tactic {tactic!r}")
    match, t_ms = correction.match, correction.t_ms
    return ShotCorrection(
        id=f"{match}:correction:{place}",
        match=match,
        t_ms=t_ms,
        record=replace(correction, shot=correction.shot or f"{match}:shot:{t_ms}:added"),
        cluster=cluster,
        naming=names[cluster] if cluster else None,
    )


def in_force(corrections: Iterable[ShotCorrection]) -> list[ShotCorrection]:
    """Return the corrections that have not been undone, oldest first."""
    kept: list[ShotCorrection] = []
    for each in corrections:
        if each.record.action == "undo":
            kept = [old for old in kept if not is_about(old.record, each.record)]
        else:
            kept.append(each)
    return kept


def is_about(correction: Correction, other: Shot | Correction) -> bool:
    """Whether a correction is about this shot, or about the same shot as another correction."""
    if correction.shot == (other.id if isinstance(other, Shot) else other.shot):
        return True
    is_added = correction.action == "add" and correction.player == other.player
    off_ms = abs(correction.t_ms - other.t_ms)
    return correction.team == other.team and off_ms <= (ADDED_SHOT_MS if is_added else SAME_SHOT_MS)


def _corrected(
    messages: dict[str, Message], withdrawn: list[Message], corrections: Sequence[ShotCorrection]
) -> list[Message]:
    found = [*messages.values(), *withdrawn]
    shots = [m for m in found if isinstance(m, Shot)]
    state = next((m for m in found if isinstance(m, MatchState)), None)
    events, goals = list(state.unmatched_events if state else ()), Counter[str]()
    by_shot: dict[str, tuple[Shot, list[ShotCorrection]]] = {}
    targets: dict[str, Shot] = {}
    added: set[str] = set()
    for each in in_force(corrections):
        record = each.record
        if record.shot not in targets:
            fitting = [shot for shot in shots if is_about(record, shot)]
            fitting.sort(key=lambda shot: (abs(shot.t_ms - record.t_ms), shot.id not in messages))
            targets[record.shot] = fitting[0] if fitting else _added_shot(record)
            added |= set() if fitting else {record.shot}
        elif record.action == "add" and record.shot in added:  # it was removed, and is added anew
            targets[record.shot] = _added_shot(record)
            del by_shot[record.shot]
        shot = targets[record.shot]
        by_shot.setdefault(shot.id, (shot, []))[1].append(each)

    for shot, own in by_shot.values():
        recognitions = [m for m in found if isinstance(m, Recognition) and m.shot == shot.id]
        is_removed = [each.record.action for each in own if each.record.action][-1:] == ["remove"]
        if shot.id in messages:
            goals[shot.team] -= shot.outcome == "goal"
        elif not is_removed:
            shot = _with_event(shot, events)
            goals[shot.team] -= shot.outcome == "goal" and shot.event is not None
            _end_possession(messages, shot)
            recognitions = recognitions or _unexamined(shot, state)
        if is_removed:
            for gone in (shot, *recognitions):
                messages.pop(gone.id, None)
            continue
        for each in own:
            shot = _with_outcome(shot, each.record)
            recognitions = [_with_tactic(r, each) for r in recognitions]
        goals[shot.team] += shot.outcome == "goal"
        messages[shot.id] = shot
        messages |= {each.id: each for each in recognitions}
    if state:
        score = {team: max(0, count + goals[team]) for team, count in state.score.items()}
        messages[state.id] = replace(state, score=score, unmatched_events=tuple(events))
    return list(messages.values())


def _added_shot(record: Correction) -> Shot:
    return Shot(
        id=record.shot,
        match=record.match,
        t_ms=record.t_ms,
        team=record.team or "",
        player=record.player or "",
        x=record.x or 0.0,
        y=record.y or 0.0,
        speed=None,
        outcome=None,
        situation=None,
    )


def _with_event(shot: Shot, events: list[ScoutEvent]) -> Shot:
    """Take the scout's entry for a shot out of those without one, or its goal would count twice."""
    fitting = [
        event
        for event in events
        if event.team == shot.team
        and event.player in (None, shot.player)
        and abs(event.t_ms - shot.t_ms) <= SCOUT_LAG_MS
    ]
    if not fitting:
        return shot
    events.remove(event := min(fitting, key=lambda event: abs(event.t_ms - shot.t_ms)))
    return replace(
        shot,
        event=event.id,
        outcome=event.outcome,
        outcome_source="scout" if event.outcome else None,
        missed=event.missed or event.outcome not in (None, "goal"),
        situation="seven-metre" if event.seven_metre else shot.situation,
    )


def _end_possession(messages: dict[str, Message], shot: Shot) -> None:
    """A shot that was missed has usually left a turnover behind, which is none."""
    for spell in messages.values():
        if (
            isinstance(spell, Possession)
            and spell.team == shot.team
            and spell.ended in ("turnover", "interrupted")
            and abs(spell.end_ms - shot.t_ms) <= ADDED_SHOT_MS
        ):
            unnamed = dict.fromkeys(("tactic", "name", "public_name", "play", "cluster"))
            messages[spell.id] = replace(spell, ended="shot", **unnamed)


def _unexamined(shot: Shot, state: MatchState | None) -> list[Recognition]:
    opponent = min(set(state.score if state else ()) - {shot.team}, default="")
    teams: dict[Side, str] = {"offence": shot.team, "defence": opponent}
    return [
        Recognition(
            id=f"{shot.id}:{side}",
            match=shot.match,
            t_ms=shot.t_ms,
            shot=shot.id,
            team=team,
            side=side,
            tactic=None,
            name=None,
            flank=None,
            formation=None,
            confidence=0.0,
            model=None,
            reason="added",
            nearest=(),
        )
        for side, team in teams.items()
    ]


def _with_outcome(shot: Shot, record: Correction) -> Shot:
    if record.outcome is None:
        return replace(shot, corrected=True)
    outcome = None if record.outcome == "unknown" else record.outcome
    missed = outcome not in (None, "goal")
    return replace(shot, outcome=outcome, outcome_source="analyst", missed=missed, corrected=True)


def _with_tactic(recognition: Recognition, correction: ShotCorrection) -> Recognition:
    if recognition.side != correction.record.side:
        return recognition
    unnamed = replace(recognition, tactic=None, name=None, public_name=None, cluster=None)
    if correction.cluster is None or correction.naming is None:
        return replace(unnamed, confidence=0.0, reason="corrected")
    certain = replace(unnamed, confidence=1.0, reason="dismissed", cluster=correction.cluster)
    return named(certain, {correction.cluster: correction.naming}) or certain
