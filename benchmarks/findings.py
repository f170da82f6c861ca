"""How often dossiers find what the simulator has planted, and how often what it has not.

Every match goes through tracking noise, a scout and the analyzer, and so do the findings' errors.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import batched

from backcourt_models.findings import Finding
from backcourt_models.findings import findings as findings_of
from backcourt_models.match_attacks import Attack
from backcourt_models.tactics.model import TacticModel
from backcourt_offline.analysis import analyze_to_log
from backcourt_offline.simulator import Settings, simulate_match
from backcourt_offline.simulator.court import End
from backcourt_offline.simulator.playbook import playbook
from backcourt_offline.simulator.squad import CLUBS, Squad
from backcourt_offline.simulator.tendencies import STOPPING_DEFENCE, first_and_second
from benchmarks.figures import Figure
from benchmarks.rig import Rig, taught_model

SETTINGS = Settings(time_outs=3, playbook_seed=32)
"""No tuning used these playbooks. Both teams of the one real match took three time-outs."""
FIRST_SEED, MATCHES = 12_000, 165
DOSSIER_MATCHES = 10, 25
REAL_KINDS = ("finisher", "place", "numbers")
"""Every simulated club has these: a play has its finisher, and needs its players on court."""


type Season = dict[str, list[list[Attack]]]
"""For each club, both teams' attacks in each of its matches."""


def findings(rig: Rig) -> Iterator[Figure]:
    model, matches = taught_model(SETTINGS, rig.sized(6)), rig.sized(MATCHES)
    planted = season(replace(SETTINGS, tendencies=True), model, matches)
    tendencies = "a play after time-outs", f"a play that {STOPPING_DEFENCE} stops"
    for size in DOSSIER_MATCHES:
        found = [
            planted_among(findings_of(own, team), team) for team, own in dossiers(planted, size)
        ]
        for tendency, each in zip(tendencies, zip(*found, strict=True), strict=False):
            work = f"Dossiers of {size} matches that find {tendency}"
            yield _share(work, each, "80%", sum(each) >= 0.8 * len(each))
    false = [
        any(each.kind not in REAL_KINDS for each in findings_of(own, team, limit=100))
        for team, own in dossiers(season(SETTINGS, model, matches), DOSSIER_MATCHES[0])
    ]
    work = "Dossiers of a club without tendencies that have a false finding"
    yield _share(work, false, "10%", sum(false) <= 0.1 * len(false))


def season(settings: Settings, model: TacticModel, matches: int) -> Season:
    played: Season = defaultdict(list)
    for seed in range(FIRST_SEED, FIRST_SEED + matches):
        recording = simulate_match(seed, settings).recording
        attacks = analyze_to_log(recording, model)[0].attacks()
        for team in recording.start.teams:
            played[team.id].append(attacks)
    return played


def dossiers(played: Season, size: int) -> Iterator[tuple[str, list[Attack]]]:
    """Yield a club with the attacks in so many of its matches. No club has a match twice."""
    for team, own in played.items():
        for some in batched(own, size, strict=False):
            if len(some) == size:
                yield team, [attack for attacks in some for attack in attacks]


def planted_among(found: list[Finding], team: str, settings: Settings = SETTINGS) -> list[bool]:
    """Whether each of a club's two tendencies is among some findings."""
    club = CLUBS.index(team.removesuffix(" HC"))
    squad = Squad(club, 0, End(1), playbook(settings, club), settings.playbook_seed)
    first, second = first_and_second(squad.plays)
    claims = (
        f"After a time-out, {team} look for {second.name}",
        f"The {STOPPING_DEFENCE} defence stops {team}’s {first.name}",
    )
    return [any(each.claim == claim for each in found) for claim in claims]


def _share(work: str, each: Sequence[bool], target: str, met: bool) -> Figure:
    return Figure(work, f"{sum(each)} of {len(each)}", target=target, met=met)
