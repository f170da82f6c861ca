"""The team's time-outs, with what followed each, and its suspensions."""

from collections import Counter
from collections.abc import Iterator, Sequence

from backcourt_models.actions import UNKNOWN_PLAY
from backcourt_models.match_attacks import Attack
from backcourt_models.messages import Suspension, TimeOut
from backcourt_offline.dossier.team import Team
from backcourt_offline.dossier.words import day, known_columns, opponent, score
from backcourt_offline.names import counted
from backcourt_offline.reports.cells import clock_text
from backcourt_offline.reports.document import Document

LATEST_TIME_OUTS = 15
"""So many are listed, which is all those of five matches."""


def add_time_outs(report: Document, team: Team) -> None:
    """Add nothing unless the matches show a time-out or a suspension. Filters do not apply."""
    team, rows = team.whole, []
    for match in team.matches:
        own = [attack for attack in team.own if attack.match == match.state.match]
        when = day(match), opponent(match, team.id)
        rows += [
            (*when, clock_text(m.clock_ms), *_what_followed(m, own))
            for m in match.messages
            if isinstance(m, TimeOut) and m.team == team.id
        ]
    told = [f"They took {counted(len(rows), 'time-out')}."] * bool(rows) + [*_suspensions(team)]
    if told:
        report.section(f"{team.name}: time-outs and suspensions", " ".join(told))
    if rows:
        columns = "Match", "Against", "Time-out at", "Score", "Then", "Shooter", "Attack ended"
        report.table(*known_columns(columns, rows[::-1][:LATEST_TIME_OUTS]))


def _what_followed(called: TimeOut, own: Sequence[Attack]) -> tuple[object, ...]:
    """The score, the first play after a time-out, and by whom and how that attack was ended."""
    middle_ms = (called.t_ms + (called.end_ms or called.t_ms)) // 2
    attack = next((each for each in own if each.end_ms > middle_ms), None)
    # Where only a scout's goals are known, the next of them may be from any later attack.
    if not (attack and attack.after_timeout and (attack.coverage.attacks or attack.coverage.shots)):
        return (None,) * 4
    play = next((action.name for action in attack.actions if action.after_timeout), None)
    last = attack.actions[-1].shot if attack.actions else None
    shooter = last and last.player
    return score(attack), None if play == UNKNOWN_PLAY else play, shooter, attack.outcome


def _suspensions(team: Team) -> Iterator[str]:
    """A team that neither the tracking nor the scout follows may have served any number."""
    served = [
        (match, m) for match in team.matches for m in match.messages if isinstance(m, Suspension)
    ]
    own = [(match, m) for match, m in served if m.team == team.id]
    if own or (served and any(attack.suspended_against is not None for attack in team.faced)):
        yield f"They served {counted(len(own), 'suspension')}."
    others = len(served) - len(own)
    if others or (served and any(attack.suspended_against is not None for attack in team.own)):
        yield f"Their opponents served {others if own else counted(others, 'suspension')}."
    players = Counter(team.name_of(match, m.team, m.player) for match, m in own if m.player)
    if again := [f"{name} ({times} times)" for name, times in players.most_common(3) if times > 1]:
        yield f"Most often suspended: {', '.join(again)}."
