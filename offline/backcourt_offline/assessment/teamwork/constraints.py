"""A coach's constraints on the line-up, and the best line-up that meets them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from backcourt_models.errors import InputError
from backcourt_offline.assessment.passes.study import network_of
from backcourt_offline.assessment.seasons.season import Season
from backcourt_offline.assessment.teamwork.lineup import COORDINATION, LineupSearch, RatedLineup
from backcourt_offline.assessment.teamwork.position_scores import (
    PositionScores,
    formation_slots,
    position_scores,
)
from backcourt_offline.names import choose, quoted


@dataclass(frozen=True)
class Constraints:
    """What the coach asks of the line-up. Players are ids or names."""

    formation: str | None = None
    coordination: float = COORDINATION
    pins: Sequence[str] = ()
    """The players who must play, each as PLAYER or PLAYER=POSITION."""
    without: Sequence[str] = ()
    min_matches: int = 1
    seed: int = 0


class LineupPicker:
    """Resolves the constraints to players' ids once, and then picks line-ups that meet them."""

    def __init__(
        self, season: Season, team: str, squad: PositionScores, constraints: Constraints
    ) -> None:
        self.team, self.constraints = team, constraints
        self.slots = formation_slots(season.sport.name, constraints.formation)
        self.names = names = season.players(team)
        self.pins: dict[str, str | None] = {}
        for pin in constraints.pins:
            placed = "=" in pin and pin not in (*names, *names.values())
            player, position = pin.rsplit("=", 1) if placed else (pin, "")
            at = choose("position", position, self.slots) if placed else None
            self.pins[choose("player", player, names)] = at
        self.without = {choose("player", player, names) for player in constraints.without}
        if both := sorted(self.without & self.pins.keys()):
            raise InputError(f"{quoted(names[p] for p in both)} cannot be both pinned and left out")
        played = zip(squad.players, squad.matches, strict=True)
        self.rare = {p for p, count in played if count < constraints.min_matches} - self.pins.keys()

    def sentences(self) -> list[str]:
        """Say in sentences what was asked for."""
        pinned = [self.names[p] + (f" as {at}" if at else "") for p, at in self.pins.items()]
        parts = {
            "Formation": [f"{count} {slot}" for slot, count in Counter(self.slots).items()],
            "Must play": pinned,
            "Cannot play": sorted(self.names[player] for player in self.without),
            f"Left out with under {self.constraints.min_matches} matches": sorted(
                self.names[player] for player in self.rare
            ),
        }
        return [f"{what}: {', '.join(items)}." for what, items in parts.items() if items]

    def pick(self, season: Season) -> RatedLineup:
        """Return the best line-up by these matches. Raises InputError if none is possible."""
        squad = position_scores(season, self.team)
        if absent := sorted(self.pins.keys() - squad.players):
            who = quoted(self.names[player] for player in absent)
            raise InputError(f"no line-up, since {who} must play but has no completed pass here")
        network = network_of(season.events.filter(team=self.team))
        selection = LineupSearch(squad, network, self.slots, self.constraints.coordination)
        return selection.best(self.pins, self.without | self.rare, self.constraints.seed)
