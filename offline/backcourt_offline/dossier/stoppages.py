"""The team's time-outs, with what followed each, and its suspensions."""

from collections import Counter

from backcourt_models.actions import UNKNOWN_PLAY
from backcourt_models.messages import Suspension, TimeOut
from backcourt_offline.dossier.team import Team
from backcourt_offline.dossier.words import clock, day, opponent, score
from backcourt_offline.names import counted
from backcourt_offline.reports.document import Document

LATEST_TIME_OUTS = 15
"""Those of five matches."""


def add_time_outs(report: Document, team: Team) -> None:
    """Add nothing unless the matches show a time-out or a suspension."""
    rows, suspensions, players = [], Counter[bool](), Counter[str]()
    for match in team.matches:
        own = [attack for attack in team.own if attack.match == match.state.match]
        for event in match.messages:
            if isinstance(event, Suspension):
                suspensions[event.team == team.id] += 1
                if event.team == team.id and event.player:
                    players[team.name_of(match, event.team, event.player)] += 1
            elif isinstance(event, TimeOut) and event.team == team.id:
                answers = (
                    (score(attack), action)
                    for attack in own
                    for action in attack.actions
                    if action.t_ms > event.t_ms
                )
                goals, action = next(answers, (None, None))
                then: list[object] = [None] * 3
                if action and action.after_timeout:
                    play = None if action.name == UNKNOWN_PLAY else action.name
                    then = [
                        play,
                        action.shot and action.shot.player,
                        action.outcome or action.ended,
                    ]
                rows.append(
                    (day(match), opponent(match, team.id), clock(event.clock_ms), goals, *then)
                )
    if not (rows or suspensions):
        return
    told = [f"They took {counted(len(rows), 'time-out')}."] * bool(rows)
    if suspensions:
        served = counted(suspensions[True], "suspension")
        told.append(f"They served {served}, and their opponents {suspensions[False]}.")
    if again := [f"{name} ({times})" for name, times in players.most_common(3) if times > 1]:
        told.append(f"Most often suspended: {', '.join(again)}.")
    report.section(f"{team.name}: time-outs and suspensions", " ".join(told))
    if rows:
        columns = "Match", "Against", "Time-out at", "Score", "Then", "Shooter", "Ended"
        report.table(columns, rows[::-1][:LATEST_TIME_OUTS])
