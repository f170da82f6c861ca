"""The team's defence and its keepers."""

from backcourt_models.actions import pattern_name
from backcourt_models.statistics import count, count_attacks_by, count_by, goal_rate, grouped
from backcourt_models.tactics.naming import is_automatic
from backcourt_offline.dossier.attack import WAVES
from backcourt_offline.dossier.drawings import Court
from backcourt_offline.dossier.shooting import (
    Expectations,
    by_side,
    by_zone,
    is_on_target,
    map_key,
    shot_map,
    tallies,
    verdict,
    with_margin,
    zone_table,
)
from backcourt_offline.dossier.team import Team, actions_of
from backcourt_offline.dossier.words import rate_cell
from backcourt_offline.reports.document import Document


def add_defence(report: Document, team: Team, expectations: Expectations) -> None:
    """Add what each formation forced and conceded, and where the shots came from."""
    total = count(team.faced)
    groups = count_attacks_by([a for a in team.faced if a.formation], lambda a: a.formation)
    if not (total.shots or groups):
        return
    report.section(
        f"{team.name} in defence",
        "The attacks, shots and goals are the opponents’. A turnover is credited to the defence "
        "that it happened against.",
    )
    waves = count_attacks_by([a for a in team.faced if a.wave], lambda a: a.wave)
    groups |= {f"Against a {WAVES[w].lower()}": waves[w] for w in ("first", "second") if w in waves}
    rows = []
    for name, its in (groups | {"All": total}).items():
        forced = None if its.turnovers is None else goal_rate(its.turnovers, its.attacks or 0)
        rows.append(
            (
                name,
                its.attacks,
                its.turnovers,
                rate_cell(forced),
                its.goals,
                rate_cell(its.per_attack),
            )
        )
    columns = "Defence", "Attacks", "Turnovers forced", "Per attack", "Conceded", "Per attack"
    report.table(columns, rows)
    if shots := [action for action in actions_of(team.faced) if action.shot]:
        report.drawing(shot_map(team.sport, shots), note=map_key(shots), width="third")
        report.table(*zone_table(team.sport, shots, expectations), digits=1, width="two-thirds")

    # A pattern that still has the number that training gave it tells a coach nothing.
    patterns = count_by(team.faced, pattern_name, lambda a: a.defence and a.defence.tactic)
    named = {n: its for n, its in patterns.items() if not is_automatic(n)}
    if named:
        met = [(name, its.shots, its.goals, rate_cell(its.per_shot)) for name, its in named.items()]
        report.table(("Pattern", "Shots", "Conceded", "Goals per shot"), met, width="two-thirds")


def add_keepers(report: Document, team: Team, expectations: Expectations) -> None:
    """Add a card for each keeper, with his saves by zone beside an average keeper's."""
    faced = (a for a in actions_of(team.faced) if a.keeper and a.shot and is_on_target(a.shot))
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
            f"Saved {saves} and conceded {rating.goals} ({saves / rating.shots:.0%}). Beside an "
            f"average keeper that is {with_margin(-rating.excess, rating)} saves, which is "
            f"{verdict(-rating.excess, rating) or 'within luck'}.",
        )
        court = Court(team.sport, "The saves", depth=13.5)
        court.zones(saved := tallies(zones, "saved"))
        court.goal(tallies(by_side(team.sport, shots), "saved"))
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
