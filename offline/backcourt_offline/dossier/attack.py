"""The team's attack: what its plays and situations yield."""

from backcourt_models.statistics import (
    Counts,
    count,
    count_by,
    count_by_circumstance,
    count_by_formation,
)
from backcourt_offline.dossier.team import Team
from backcourt_offline.dossier.words import known_columns, rate_cell
from backcourt_offline.reports.document import Document


def add_attack(report: Document, team: Team) -> None:
    """Add the totals, and the tables by play and by situation."""
    total = team.total
    has_plays = any(attack.play for attack in team.own)
    if total.shots is None:
        note = "The data does not show this team’s shots."
    elif total.per_shot:
        note = "A chance is a shot whose outcome is known, or a lost ball. " * has_plays
        note += "The bar beside a rate shows where the true rate probably lies. "
        note += "The longer it is, the less the rate says."
        if not all(attack.coverage.shots for attack in team.own):
            note += " Shots and rates are only from the attacks in which the ball was tracked."
    else:
        note = "The data does not show how often their shots go in." * bool(total.shots)
    report.section(f"{team.name} in attack", note, new_page=True)
    facts = {
        "Attacks": total.attacks,
        "Plays run": total.plays,
        "Shots": total.shots,
        "Goals": total.goals,
        "Turnovers": total.turnovers,
        "Seven-metres won": total.seven_metres_won,
    }
    if known := {label: value for label, value in facts.items() if value is not None}:
        report.facts(known)
    if total.shots is None:  # nothing is tied to a play, so only the plays themselves are listed
        if plays := count_by(team.own, lambda action: action.name, lambda action: action.tactic):
            times = [(name, its.actions) for name, its in plays.items()]
            report.table(("Play", "Times"), times, width="half")
    elif has_plays:
        plays = count_by([a for a in team.own if a.coverage.plays], lambda action: action.name)
        rows = [
            (name, its.actions, *_endings(its), rate_cell(its.per_chance))
            for name, its in plays.items()
        ]
        columns = "Play", "Times", "Shots", "Lost", "Goals", "Goals per chance"
        report.table(*known_columns(columns, rows))
    if total.attacks:
        situations = {"set attack": count([attack for attack in team.own if attack.wave == "set"])}
        situations |= count_by_circumstance(team.own)
        situations |= {f"against {name}": its for name, its in count_by_formation(team.own).items()}
        yields = [
            (name.capitalize(), its.attacks, *_endings(its), rate_cell(its.per_attack))
            for name, its in situations.items()
            if its.attacks
        ]
        columns = "Situation", "Attacks", "Shots", "Lost", "Goals", "Goals per attack"
        if yields:
            report.table(*known_columns(columns, yields))


def _endings(counts: Counts) -> tuple[int | None, ...]:
    return counts.shots, counts.turnovers, counts.goals
