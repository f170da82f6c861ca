"""Page one: the findings with their attacks, the team in short, and the matches behind it all."""

from collections import Counter

from backcourt_models.findings import Finding, findings
from backcourt_models.statistics import count, count_by, grouped, pace
from backcourt_offline.dossier.drawings import replay
from backcourt_offline.dossier.team import Team, shots_of
from backcourt_offline.dossier.words import (
    day,
    fixture,
    known_columns,
    opponent,
    rate_cell,
    score,
)
from backcourt_offline.names import counted
from backcourt_offline.reports.cells import clock_text
from backcourt_offline.reports.document import Document

REPLAYS = 8
"""Of a finding's attacks, the latest so many with a shot can be watched: two rows of the page."""
LEADERS = 3
"""Plays, shooters or defences that the summary names."""


def add_findings(report: Document, team: Team) -> None:
    """Add what is solid about the team, or say that nothing is.

    Filters do not apply: among attacks that were chosen by how they ended, anything can stand out.
    """
    team = team.whole
    found = findings(team.attacks, team.id, names={team.id: team.name}, sport=team.sport)
    report.section(f"What to expect from {team.name}")
    if not found:
        within = counted(team.total.attacks, "attack") if team.total.attacks else "this data"
        report.text(
            f"No habit can be told from {within}. The figures that follow are what happened, but "
            "any pattern in them may be luck.",
            notice=True,
        )
    for number, finding in enumerate(found):
        card = report.card(finding.claim, finding.evidence, folded=True)
        _add_evidence(card, team, finding, f"replay{len(report.sections)}f{number}")


def _add_evidence(card: Document, team: Team, finding: Finding, id: str) -> None:
    matches, rows, moves = {match.state.match: match for match in team.matches}, [], []
    for attack in reversed(team.attacks):
        for action in (each for each in attack.actions if each.id in finding.actions):
            match, shot = matches[attack.match], action.shot
            when = day(match), opponent(match, team.id), clock_text(action.clock_ms)
            ended = action.outcome or action.ended or "went on"
            met = score(attack), attack.formation
            rows.append((*when, *met, action.name, shot and shot.player, ended))
            if shot and shot.move:
                moves.append((shot.move, f"{when[0]}, {when[2] or 'no clock'}: {ended}"))
    if moves:
        card.text("Tap a picture to play the seconds before that shot.")
    for number, (move, note) in enumerate(moves[:REPLAYS]):
        card.drawing(replay(team.sport, move, f"{id}r{number}"), note=note, width="quarter")
    card.table(("Match", "Against", "Clock", "Score", "Defence", "Play", "Shooter", "Ended"), rows)


def add_summary(report: Document, team: Team) -> None:
    """Add the headline rates, and who and what a coach will see most of."""
    own, faced = team.total, count(team.faced)
    each_hour = pace(team.attacks) if team.whole is team else None
    facts = {
        "Attacks in 60 min": each_hour and round(each_hour),
        "Goals per attack": rate_cell(own.per_attack),
        "Balls lost per attack": rate_cell(own.turnovers_per_attack),
        "Conceded per attack": rate_cell(faced.per_attack),
        "Balls won per attack": rate_cell(faced.turnovers_per_attack),
    }
    plays = count_by(team.own, lambda action: action.name, lambda action: action.tactic)
    shots = [action.shot for action in shots_of(team.own) if action.shot]
    leaders: dict[str, Counter[str | None]] = {
        "Most run": Counter({name: its.actions for name, its in plays.items()}),
        "Most shots": Counter(shot.player for shot in shots),
        "Defence": Counter(attack.formation for attack in team.faced),
        "In goal": Counter(action.keeper for action in shots_of(team.faced)),
    }
    units = "run", "shot", "attack", "shot"
    rows = []
    for (label, counts), unit in zip(leaders.items(), units, strict=True):
        if most := [(name, times) for name, times in counts.most_common() if name][:LEADERS]:
            rows.append((label, " · ".join(f"{name} ({counted(n, unit)})" for name, n in most)))
    known = {label: value for label, value in facts.items() if value is not None}
    if known or rows:
        report.section(f"{team.name} in short")
    if known:
        report.facts(known)
    if rows:
        report.table(("", ""), rows)


def add_matches(report: Document, team: Team) -> None:
    """List the matches, latest first."""
    own = grouped(team.own, lambda attack: attack.match)
    rows = []
    for match, coverage in zip(team.matches, team.coverages, strict=True):
        its = count(own.get(match.state.match, []), coverage=coverage)
        counts = its.attacks, its.shots, its.turnovers, rate_cell(its.per_attack)
        rows.append((day(match), fixture(match), *counts))
    report.section("Matches")
    columns = "Date", "Result", "Attacks", "Shots", "Lost", "Goals per attack"
    report.table(*known_columns(columns, rows[::-1]))
