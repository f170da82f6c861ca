"""The messages of a finished match that only a scout saw.

His shots and turnovers stand as they were logged, since there is no tracking to pair them with.
The scoreboard and the teams' events are kept as in any other match.
"""

import math
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from backcourt_models.messages import MatchState, Message, Possession, Shot
from backcourt_models.recording import Recording
from backcourt_models.records import Period, ScoutEvent
from backcourt_models.shot_features import EMPTY_GOAL
from backcourt_models.sport import sport_named
from backcourt_stream.analyzer.events.scouted_endings import ENDINGS
from backcourt_stream.analyzer.scout.attempt import ScoutedShot
from backcourt_stream.analyzer.scout.repeats import counted_goals
from backcourt_stream.analyzer.scout.scoreboard import Scoreboard
from backcourt_stream.analyzer.teams.reconciler import TeamReconciler


def untracked_messages(recording: Recording) -> Iterator[Message]:
    """Yield what a recording's timeline says, in order."""
    start, entries = recording.start, _standing(recording)
    board, teams = Scoreboard(start.has_periods), TeamReconciler()
    score = {team.id: 0 for team in start.teams}
    kinds = {entry.kind for entry in entries if isinstance(entry, ScoutEvent)}

    def state(t_ms: int, phase: Any) -> list[MatchState]:
        shown = MatchState(
            id=f"{start.match}:state",
            match=start.match,
            t_ms=t_ms,
            sport=start.sport,
            phase=phase,
            period=board.period,
            clock_ms=board.clock(t_ms),
            running=board.running and phase == "play",
            score=dict(score),
            teams=start.teams,
            players=start.roster,
            model=None,
        )
        return board.show(shown)

    for entry in entries:
        if isinstance(entry, Period):
            board.mark(entry, entry.t_ms, sport_named(start.sport))
        else:
            board.read(entry, entry.t_ms)
            teams.scouted.log(entry, entry.t_ms, list(score), board)
            yield from teams.publish(entry.t_ms, board, after_event=True)
            if entry.team in score:
                # Some scouts log every lost ball, and a seven-metre only by its throw.
                if entry.seven_metre and kinds & ENDINGS.keys() == {"turnover"}:
                    won = replace(entry, id=f"{entry.id}.won", t_ms=entry.t_ms - 1)
                    yield from _ending(replace(won, kind="seven_metre_won"))
                yield from _ending(entry)
                score[entry.team] += entry.kind == "shot" and entry.outcome == "goal"
        yield from state(entry.t_ms, "play" if board.in_play(entry.t_ms + 1) else "break")
    yield from state(int(recording.frames.t_ms[-1]), "ended")


def _standing(recording: Recording) -> list[Period | ScoutEvent]:
    """The periods, and each event's last version at its first time, without repeated goals."""
    latest: dict[object, Period | ScoutEvent] = {}
    for entry in recording.timeline:
        if isinstance(entry, Period):
            latest[entry] = entry
        elif isinstance(entry, ScoutEvent):
            latest[entry.id] = replace(entry, t_ms=latest.get(entry.id, entry).t_ms)
    events = [e for e in latest.values() if isinstance(e, ScoutEvent) and not e.deleted]
    entries = map(ScoutedShot, sorted(events, key=lambda event: event.t_ms))
    goals = {goal.event for goal in counted_goals(entries, lambda _: False)}
    kept = {event for event in events if event.outcome != "goal" or event in goals}
    return [entry for entry in latest.values() if isinstance(entry, Period) or entry in kept]


def _ending(event: ScoutEvent) -> Iterator[Shot | Possession]:
    said: dict[str, Any] = {"match": event.match, "t_ms": event.t_ms, "team": event.team}
    if event.kind in ENDINGS:
        yield Possession(
            **said,
            id=f"{event.match}:possession:{event.id}",
            start_ms=event.t_ms,
            end_ms=event.t_ms,
            ended=ENDINGS[event.kind],
            passes=None,
        )
    elif event.kind == "shot":
        situation = "fast break" if event.fast_break else None
        yield Shot(
            **said,
            id=f"{event.match}:shot:{event.id}",
            player=event.player or "",
            x=math.nan,
            y=math.nan,
            speed=None,
            outcome=event.outcome,
            situation="seven-metre" if event.seven_metre else situation,
            clock_ms=event.clock_ms,
            outcome_source="scout" if event.outcome else None,
            missed=event.missed or event.outcome not in (None, "goal"),
            event=event.id,
            zone=EMPTY_GOAL if event.empty_goal else event.zone,
        )
