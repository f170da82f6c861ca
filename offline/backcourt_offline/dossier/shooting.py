"""The team's shots: how good they are, who takes them, and its seven-metres."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from xml.etree.ElementTree import Element

from threadpoolctl import threadpool_limits

from backcourt_models.actions import Action
from backcourt_models.match_attacks import has_only_goals
from backcourt_models.messages import Shot
from backcourt_models.shot_features import EMPTY_GOAL, UNKNOWN_ZONE, aim_of, features_of, place_of
from backcourt_models.shot_quality import KEEPERS_OWN, KnownShot, Rating, differ, fit_shot_quality
from backcourt_models.sport import Sport
from backcourt_models.statistics import combined, goal_rate, grouped
from backcourt_offline.dossier.drawings import SIDES, ZONE_SPOTS, Court, Tally
from backcourt_offline.dossier.team import Team, shots_of
from backcourt_offline.dossier.words import known_columns, rate_cell
from backcourt_offline.names import counted
from backcourt_offline.reports.cells import Rows
from backcourt_offline.reports.document import Document

MAPPED_SHOTS = 3
"""A player with fewer shots from play gets a row, and no map."""
LATEST_THROWS = 8
"""Of a player's seven-metres, so many are listed one by one."""
UNNAMED = "Not named"

_features = lru_cache(maxsize=4096)(features_of)
"""A shot is in several tables, and measuring it takes longer than all else that is done with it."""


class Expectations:
    """What an average shooter and an average keeper do, as some matches' shots show it."""

    def __init__(self, shots: Iterable[Shot], sport: Sport) -> None:
        self.sport = sport
        matches = grouped(shots, lambda shot: shot.match).values()
        usable = [shot for some in matches if not has_only_goals(some) for shot in some]
        known = [self._known(shot) for shot in usable if shot.outcome or shot.missed]
        on_target = [
            t for t in map(self._known, for_keepers(usable)) if t.features.zone != EMPTY_GOAL
        ]
        sides = {(shot.match, shot.team) for shot in usable}
        self.is_one_sided = len(sides) == len({match for match, _ in sides})
        """Whether no match has both teams' shots, so that the average is the tracked team's own."""
        with threadpool_limits(1, "blas"):  # on matrices this small, more threads only spin
            self._shooting = fit_shot_quality(known)
            self._keeping = fit_shot_quality(on_target, without=KEEPERS_OWN)

    def of_shooters(self, actions: Iterable[Action]) -> Rating | None:
        """Rate the shots whose outcome is known. None if there are none."""
        tried = [self._known(a.shot) for a in actions if a.shot and a.outcome]
        return self._shooting.rating(tried) if tried else None

    def of_keeper(self, on_target: Iterable[Action]) -> Rating:
        return self._keeping.rating([self._known(a.shot) for a in on_target if a.shot])

    def method(self, *, keepers: bool = False) -> str:
        """Say what the expectations rest on."""
        quality = self._keeping if keepers else self._shooting
        shots = counted(quality.shots, "shot") + " on target" * keepers
        alike = "from the same zones"
        if quality.regression:
            alike = f"with the same place, angle, defenders{', keeper' * (not keepers)} and numbers"
        return (
            f"“Expected” is what an average {'keeper saves' if keepers else 'shooter scores'} of "
            f"shots {alike}, going by {shots} in {counted(quality.matches, 'match')}."
        ) + " Only one team is tracked, so that average is its own." * self.is_one_sided

    def _known(self, shot: Shot) -> KnownShot:
        return KnownShot(shot.match, _features(shot, self.sport), shot.outcome == "goal")


def is_on_target(shot: Shot) -> bool:
    return shot.outcome in ("goal", "saved")


def for_keepers(shots: Iterable[Shot]) -> list[Shot]:
    """The shots on target, from the matches whose scout tells a save from other misses.

    Elsewhere a keeper would get his goals and not his saves. Many scouts tell it in play and not at
    a seven-metre, so those are judged apart.
    """
    groups = grouped(shots, lambda shot: (shot.match, shot.situation == "seven-metre")).values()
    return [
        shot
        for some in groups
        if sum(s.missed and not s.outcome for s in some) <= sum(s.outcome == "saved" for s in some)
        for shot in some
        if is_on_target(shot)
    ]


def is_seven_metre(action: Action) -> bool:
    return action.situation == "seven-metre"


def verdict(gain: float, rating: Rating) -> str | None:
    """Call a player or a team good or poor only if luck does not explain the gain in goals."""
    return None if abs(gain) <= rating.margin else "good" if gain > 0 else "poor"


def conclusion(skill: str, gain: float, rating: Rating) -> str:
    told = verdict(gain, rating)
    return f"the {skill} was {told}" if told else "the difference may be luck"


def _finishing(rating: Rating) -> str:
    return f"{rating.excess:+z.1f} ± {rating.margin:.1f}".replace("-", "−")


def add_shots(report: Document, team: Team, expectations: Expectations) -> None:
    """Add the team's shots by zone, and its shooters."""
    if not (shots := shots_of(team.own)):
        return
    # Without a shot's place, nothing tells an easy one from a hard one.
    own, faced = (
        expectations.of_shooters(some) if _have_zones(some) else None
        for some in (shots, shots_of(team.faced))
    )
    if _have_zones(shots):
        report.section(f"{team.name}: shots", expectations.method() if own else "")
    if own and not expectations.is_one_sided:
        worth = f"An average shooter would score {own.expected / own.shots:.0%} of their shots"
        if faced:
            worth += f", and {faced.expected / faced.shots:.0%} of their opponents’"
        report.text(
            f"{worth}. They scored {own.goals} where {own.expected:.0f} ± {own.margin:.0f} were to "
            f"be expected, so {conclusion('finishing', own.excess, own)}."
        )
    add_zones(report, team.sport, shots, expectations)
    _add_shooters(report, team, [a for a in shots if not is_seven_metre(a)], expectations)


def add_zones(
    report: Document, sport: Sport, shots: Sequence[Action], expectations: Expectations
) -> None:
    """Add a map of some shots and their table by zone, unless no shot's zone is known."""
    if _have_zones(shots):
        zones = by_zone(sport, shots).items()
        rows = [(zone.capitalize(), *_figures(some, expectations)) for zone, some in zones]
        columns = "From", "Shots", "Goals", "Expected", "Goals per shot"
        report.drawing(_shot_map(sport, shots), note=_map_key(shots), width="third")
        report.table(*known_columns(columns, rows), digits=1, width="two-thirds")


def _have_zones(shots: Sequence[Action]) -> bool:
    return any(a.shot and (a.shot.is_tracked or a.shot.zone in ZONE_SPOTS) for a in shots)


def _has_scouted_zones(shots: Sequence[Action]) -> bool:
    return any(a.shot and not a.shot.is_tracked and a.shot.zone in ZONE_SPOTS for a in shots)


def _figures(shots: Sequence[Action], expectations: Expectations) -> tuple[object, ...]:
    if rating := expectations.of_shooters(shots):
        rate = rate_cell(goal_rate(rating.goals, rating.shots))
        return len(shots), rating.goals, rating.expected, rate
    return len(shots), None, None, None


def _add_shooters(
    report: Document, team: Team, shots: Sequence[Action], expectations: Expectations
) -> None:
    shooters = grouped(shots, _shooter)
    ratings = {name: expectations.of_shooters(its) for name, its in shooters.items()}
    are_apart = differ([rating for name, rating in ratings.items() if rating and name != UNNAMED])
    rows = []
    for name, its in shooters.items():
        zones = by_zone(team.sport, its).items()
        most = (
            f"{zone.capitalize()} ({len(some)})" for zone, some in zones if zone != UNKNOWN_ZONE
        )
        row = team.with_number(name), next(most, None)
        index = (rating := ratings[name]) and _finishing(rating)
        rows.append((*row, *_figures(its, expectations), index if are_apart else None))
    report.section(
        f"{team.name}: shooters",
        "Seven-metres are left out. "
        + (
            "Finishing is goals less expected goals. Luck alone can give what follows the ±."
            if are_apart
            else "The differences between these shooters may all be luck." * any(ratings.values())
        ),
    )
    columns = "Player", "Most from", "Shots", "Goals", "Expected", "Goals per shot"
    report.table(*known_columns((*columns, "Finishing"), rows), digits=1)
    named = {name: its for name, its in shooters.items() if name != UNNAMED}
    mapped = {n: its for n, its in named.items() if len(its) >= MAPPED_SHOTS and _have_zones(its)}
    if mapped:
        report.section(f"{team.name}: where each shoots", _map_key(shots))
    for name, its in mapped.items():
        rate = ratings[name]
        note = f"{rate.goals} of {rate.shots} scored" if rate else counted(len(its), "shot")
        report.card(team.with_number(name), note, width="quarter").drawing(
            _shot_map(team.sport, its)
        )


def _map_key(shots: Sequence[Action]) -> str:
    """Say what the marks mean, of those that maps of these shots may have."""
    are_known = {bool(a.outcome) for a in shots if a.shot and a.shot.is_tracked}
    key = "A dot is a goal, and a cross a miss. " * (True in are_known)
    key += "A ring is a shot whose outcome is not known. " * (False in are_known)
    key += "A zone has its goals and shots, without fast breaks. " * _has_scouted_zones(shots)
    if any(action.shot and action.shot.aim for action in shots):
        key += "Each third of the goal has its goals and shots, as the shooter sees it."
    return key.strip()


def _shot_map(sport: Sport, shots: Sequence[Action]) -> Element:
    """Draw each shot in its place or, if a scout gave some only a zone, a tally for each zone."""
    court = Court(sport, "The shots", depth=13.5)
    if not _has_scouted_zones(shots):
        placed = ((a.shot and place_of(a.shot, sport), a.result) for a in shots)
        size = 0.36 if len(shots) < 100 else 0.22
        court.shots(((place, result) for place, result in placed if place), size)
    else:
        court.zones(tallies(by_zone(sport, shots), "goal"))
    court.goal(tallies(by_side(sport, shots), "goal"))
    return court.svg


def add_seven_metres(report: Document, team: Team) -> None:
    """Add who takes the team's seven-metres and where he puts them, and who faces the others'."""
    taken, faced = (
        list(filter(is_seven_metre, shots_of(attacks))) for attacks in (team.own, team.faced)
    )
    if not (taken or faced):
        return
    told = [f"took {len(taken)}"] * combined(team.coverages).shots
    told += [f"faced {len(faced)}"] * combined(team.opposing_coverages).shots
    note = f"They {' and '.join(told)}."
    if by_side(team.sport, taken + faced):
        note += " Each side has its goals and throws, as the shooter sees the goal."
    report.section(f"{team.name}: seven-metres", note)
    if taken:
        report.table(*_throws(team, "Taken by", "Goals", grouped(taken, _shooter)))
    if faced:
        keepers = grouped(faced, lambda action: action.keeper or UNNAMED)
        report.table(*_throws(team, "Faced by", "Conceded", keepers))


def _throws(team: Team, who: str, goals: str, players: dict[str, list[Action]]) -> Rows:
    """A row for each player, under the headings `who` and `goals`."""
    sides = SIDES if any(by_side(team.sport, its) for its in players.values()) else ()
    rows = []
    for name, its in players.items():
        aimed = tallies(by_side(team.sport, its), "goal")
        thirds = ["{}/{}".format(*aimed.get(side, (0, 0))) if aimed else None for side in sides]
        latest = [_throw(team.sport, action) for action in reversed(its[-LATEST_THROWS:])]
        known = [action.outcome for action in its if action.outcome]
        scored = known.count("goal") if known else None
        rows.append(
            (
                team.with_number(name),
                len(its),
                scored,
                *thirds,
                ", ".join(latest) if known else None,
            )
        )
    return known_columns((who, "Throws", goals, *map(str.capitalize, sides), "Latest first"), rows)


def _throw(sport: Sport, action: Action) -> str:
    side = _side(sport, action)
    return (action.outcome or "not known") + (f"\N{NBSP}{side[0].upper()}" if side else "")


def by_zone(sport: Sport, shots: Iterable[Action]) -> dict[str, list[Action]]:
    return grouped(shots, lambda action: _features(action.shot, sport).zone if action.shot else "")


def by_side(sport: Sport, shots: Iterable[Action]) -> dict[str, list[Action]]:
    """Group shots by the third of the goal that they went to. One that went wide has its side."""
    groups = grouped(shots, lambda action: _side(sport, action))
    return {side: some for side, some in groups.items() if side}


def _side(sport: Sport, action: Action) -> str | None:
    if action.shot is None or (aim := aim_of(action.shot, sport)) is None:
        return None
    return "middle" if abs(aim) < sport.target_radius / 3 else "left" if aim > 0 else "right"


def tallies(groups: dict[str, list[Action]], success: str) -> dict[str, Tally]:
    """Count each group's shots with this outcome, and all of them whose outcome is known."""
    outcomes = {name: [a.outcome for a in some if a.outcome] for name, some in groups.items()}
    return {name: (known.count(success), len(known)) for name, known in outcomes.items()}


def _shooter(action: Action) -> str:
    return (action.shot and action.shot.player) or UNNAMED
