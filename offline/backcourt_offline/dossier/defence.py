"""The team's defence and its keepers."""

from backcourt_models.actions import pattern_name
from backcourt_models.statistics import (
    count,
    count_by,
    count_by_circumstance,
    count_by_formation,
    goal_rate,
    grouped,
)
from backcourt_models.tactics.spelling import is_automatic
from backcourt_offline.dossier.drawings import ZONE_SPOTS, Court
from backcourt_offline.dossier.shooting import (
    Expectations,
    add_zones,
    by_side,
    by_zone,
    conclusion,
    for_keepers,
    tallies,
)
from backcourt_offline.dossier.team import Team, shots_of
from backcourt_offline.dossier.words import known_columns, rate_cell
from backcourt_offline.reports.document import Document


def add_defence(report: Document, team: Team, expectations: Expectations) -> None:
    """Add what each formation forced and conceded, and where the shots came from."""
    total = count([attack for attack in team.faced if attack.coverage.attacks] or team.faced)
    groups = count_by_formation(team.faced)
    if not (total.shots or groups):
        return
    report.section(
        f"{team.name} in defence",
        "The attacks, shots and goals are the opponents’. A turnover is credited to the defence "
        "that it happened against.",
    )
    kinds = count_by_circumstance(team.faced)
    groups |= {
        f"Against a {name}": kinds[name] for name in ("first wave", "second wave") if name in kinds
    }
    rows = []
    for name, its in (groups | {"All": total}).items():
        forced, conceded = rate_cell(its.turnovers_per_attack), rate_cell(its.per_attack)
        rows.append((name, its.attacks, its.turnovers, forced, its.goals, conceded))
    columns = "Defence", "Attacks", "Turnovers forced", "Per attack", "Conceded", "Per attack"
    report.table(*known_columns(columns, rows))
    add_zones(report, team.sport, shots_of(team.faced), expectations)

    # A pattern that still has the number that training gave it tells a coach nothing.
    patterns = count_by(team.faced, pattern_name, lambda a: a.defence and a.defence.tactic)
    named = {n: its for n, its in patterns.items() if not is_automatic(n)}
    if named:
        met = [(name, its.shots, its.goals, rate_cell(its.per_shot)) for name, its in named.items()]
        report.table(("Pattern", "Shots", "Conceded", "Goals per shot"), met, width="two-thirds")


def add_keepers(report: Document, team: Team, expectations: Expectations) -> None:
    """Add a card for each keeper, with his saves by zone beside an average keeper's."""
    shots = shots_of(team.faced)
    rated = {id(shot) for shot in for_keepers(action.shot for action in shots if action.shot)}
    faced = (action for action in shots if action.keeper and id(action.shot) in rated)
    if not (keepers := grouped(faced, lambda action: action.keeper or "")):
        return
    report.section(
        f"{team.name}: keepers",
        "Each figure is saves out of shots on target, as the shooter sees the court and the goal. "
        + expectations.method(keepers=True),
    )
    for name, shots in keepers.items():
        rating, zones = expectations.of_keeper(shots), by_zone(team.sport, shots)
        saves = rating.shots - rating.goals
        card = report.card(
            team.with_number(name),
            f"Saved {saves} of {rating.shots} ({saves / rating.shots:.0%}). An average keeper "
            f"would have saved {rating.shots - rating.expected:.0f} ± {rating.margin:.0f}, so "
            f"{conclusion('keeping', -rating.excess, rating)}.",
        )
        court = Court(team.sport, "The saves", depth=13.5)
        court.zones(saved := tallies(zones, "saved"))
        court.goal(tallies(by_side(team.sport, shots), "saved"))
        if any(zone in ZONE_SPOTS for zone in saved):
            card.drawing(court.svg, width="third")
        rows = [
            (
                zone.capitalize(),
                tries,
                hits,
                tries - expectations.of_keeper(zones[zone]).expected,
                rate_cell(goal_rate(hits, tries)),
            )
            for zone, (hits, tries) in saved.items()
        ]
        columns = "From", "On target", "Saves", "Expected", "Saves per shot"
        card.table(columns, rows, digits=1, width="two-thirds")
