"""The team's attack: what its plays and situations yield."""

from collections.abc import Iterator, Sequence

from backcourt_models.actions import Action
from backcourt_models.findings.questions import behind_late, uneven_numbers
from backcourt_models.match_log import Attack
from backcourt_models.statistics import Counts, count, count_attacks_by, count_by
from backcourt_offline.dossier.team import Team
from backcourt_offline.dossier.words import rate_cell
from backcourt_offline.reports.document import Document

WAVES = {"first": "Fast break", "second": "Second wave", "set": "Set attack"}


def add_attack(report: Document, team: Team) -> None:
    """Add the totals, and the tables by play and by situation."""
    total = team.total
    report.section(
        f"{team.name} in attack",
        "A chance is a shot whose outcome is known, or a lost ball. The bar beside a rate is its "
        "95% interval: the longer it is, the less the rate says."
        if total.shots is not None
        else "No ball was tracked, so what came of the plays is not known."
        if total.attacks is not None
        else "This team was not tracked.",
        new_page=True,
    )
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
    plays = count_by(team.own, lambda action: action.name)
    if total.shots is None:  # nothing is tied to a play, so only the plays themselves are listed
        if plays := count_by(team.own, lambda action: action.name, lambda action: action.tactic):
            times = [(name, its.actions) for name, its in plays.items()]
            report.table(("Play", "Times"), times, width="half")
    elif any(attack.play for attack in team.own):
        rows = [
            (name, its.actions, its.shots, its.turnovers, its.goals, rate_cell(its.per_chance))
            for name, its in plays.items()
        ]
        report.table(("Play", "Times", "Shots", "Lost", "Goals", "Goals per chance"), rows)
    if total.per_attack:
        situations = _by_circumstance(team, team.own)
        formations = count_attacks_by([a for a in team.own if a.formation], lambda a: a.formation)
        situations |= {f"Against {name}": its for name, its in formations.items()}
        yields = [
            (name, its.attacks, its.shots, its.turnovers, its.goals, rate_cell(its.per_attack))
            for name, its in situations.items()
        ]
        report.table(("Situation", "Attacks", "Shots", "Lost", "Goals", "Goals per attack"), yields)


def _by_circumstance(team: Team, attacks: Sequence[Attack]) -> dict[str, Counts]:
    """Count attacks by wave, and under each circumstance. An attack may be in several groups."""
    groups = {words: [a for a in attacks if a.wave == wave] for wave, words in WAVES.items()}
    for attack in (attack for attack in attacks if attack.actions):
        for name in circumstances(team, attack, attack.actions[-1], attack.after_timeout):
            groups.setdefault(name, []).append(attack)
    return {name: count(some) for name, some in groups.items() if some}


def circumstances(
    team: Team, attack: Attack, action: Action, after_timeout: bool | None
) -> Iterator[str]:
    """Name what is special about an attack, as the findings do."""
    if after_timeout:
        yield "After a time-out"
    for words in filter(None, (uneven_numbers(attack, action), behind_late(attack, team.sport))):
        yield words.removeprefix("When ").removesuffix(" court players").capitalize()
