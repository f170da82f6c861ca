"""Page one: the findings with their attacks, the team in short, and the matches behind it all."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from backcourt_models.findings import Finding, findings
from backcourt_models.sport import sport_named
from backcourt_models.statistics import count, count_by, grouped, pace
from backcourt_offline.dossier.drawings import replay
from backcourt_offline.dossier.team import Team, shots_of
from backcourt_offline.dossier.words import clock, day, fixture, opponent, rate_cell, score
from backcourt_offline.names import counted
from backcourt_offline.reports.document import Document
from backcourt_offline.review.analyzed_match import AnalyzedMatch

REPLAYS = 8
"""Of a finding's attacks, the latest so many with a shot can be watched: two rows of the page."""
LEADERS = 3
"""Plays, shooters or defences that the summary names."""


def add_findings(report: Document, team: Team) -> None:
    """Add what is solid about the team, or say that nothing is.

    Filters do not apply: among attacks that were chosen by how they ended, anything can stand out.
    """
    if any(match.whole for match in team.matches):
        team = Team(team.id, [match.whole or match for match in team.matches])
    found = findings(team.attacks, team.id, names={team.id: team.name}, sport=team.sport)
    report.section(f"What to expect from {team.name}")
    if not found:
        within = f" in {counted(team.total.attacks, 'attack')}" if team.total.attacks else ""
        report.text(
            f"Nothing stands out from luck{within}. Read the figures that follow as what "
            "happened, and not as habits.",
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
            when = day(match), opponent(match, team.id), clock(action.clock_ms)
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
    own, faced, each_hour = team.total, count(team.faced), pace(team.attacks)
    facts = {
        "Attacks in 60 min": each_hour and round(each_hour),
        "Goals per attack": rate_cell(own.per_attack),
        "Balls lost": rate_cell(own.turnovers_per_attack),
        "Conceded per attack": rate_cell(faced.per_attack),
        "Balls won": rate_cell(faced.turnovers_per_attack),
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
    report.table(("Date", "Result", "Attacks", "Shots", "Lost", "Goals per attack"), rows[::-1])


def data_quality(teams: Sequence[Team]) -> str:
    """Say in one line where the figures rest on less than all matches, or less than all shots."""
    return (
        f"Data: {'; '.join(_gaps(teams)) or 'every goal has its shot, and every shot its outcome'}."
    )


def _gaps(teams: Sequence[Team]) -> Iterator[str]:
    matches = teams[0].matches
    if scouted := sum(not match.is_tracked for match in matches):
        yield f"{counted(scouted, 'match')} with only a scout’s log, and so no plays or formations"
    if only_goals := sum(coverage.only_goals for coverage in teams[0].coverages):
        yield f"{counted(only_goals, 'match')} with no misses logged, and so in no rate"
    if in_part := sum(map(_lacks_a_period, matches)):
        yield f"{counted(in_part, 'match')} with a period missing"
    lacking = defaultdict[tuple[str, int], list[str]](list)
    for kind in "attacks", "plays", "shots", "turnovers", "goals":
        known = {t.name: sum(getattr(coverage, kind) for coverage in t.coverages) for t in teams}
        name = min(known, key=known.__getitem__)
        if known[name] < len(matches) - scouted * (kind == "plays"):
            lacking[f"{name}’s " * (len(set(known.values())) > 1), known[name]].append(kind)
    for (whose, times), kinds in lacking.items():
        some = f"known for only {times} of the {len(matches)} matches"
        listed = " and ".join(filter(None, [", ".join(kinds[:-1]), kinds[-1]]))
        yield f"{whose}{listed} are {some if times else 'not known'}"
    total = count([attack for team in teams for attack in team.own])
    if total.shots and total.goals_without_shot:
        yield f"the tracking shows no shot for {total.goals_without_shot} of {total.goals} goals"
    if total.per_shot and total.unknown_outcomes:
        yield f"the outcome is not known for {total.unknown_outcomes} of {total.shots} shots"


def _lacks_a_period(match: AnalyzedMatch) -> bool:
    periods = {state.period for state in match.log.scoreboards if state.period}
    return 0 < len(periods) < sport_named(match.state.sport).periods
