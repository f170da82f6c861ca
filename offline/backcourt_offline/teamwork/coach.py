"""What a coach asks of a line-up, and the best one that grants it."""

from collections.abc import Sequence
from dataclasses import dataclass

from backcourt_models.errors import InputError
from backcourt_offline.names import choose, quoted
from backcourt_offline.teamwork.lineup import COORDINATION, Lineup, Selection
from backcourt_offline.teamwork.passes import network_of
from backcourt_offline.teamwork.positions import PositionScores, formation_slots, position_scores
from backcourt_offline.teamwork.season import Season


@dataclass(frozen=True)
class Wishes:
    """What the coach asks of the line-up. Players are ids or names."""

    formation: str | None = None
    coordination: float = COORDINATION
    pins: Sequence[str] = ()
    """PLAYER or PLAYER=POSITION."""
    without: Sequence[str] = ()
    min_matches: int = 1
    seed: int = 0


class Coach:
    """The wishes in the squad's own ids, to pick a line-up from any of its matches."""

    def __init__(self, season: Season, team: str, squad: PositionScores, wishes: Wishes) -> None:
        self.team, self.wishes = team, wishes
        self.slots = formation_slots(season.game.name, wishes.formation)
        names = {player: season.name(team, player) for player in squad.players}
        self.pins: dict[str, str | None] = {}
        for pin in wishes.pins:
            placed = "=" in pin and pin not in (*names, *names.values())
            player, position = pin.rsplit("=", 1) if placed else (pin, "")
            at = choose("position", position, self.slots) if placed else None
            self.pins[choose("player", player, names)] = at
        self.without = {choose("player", player, names) for player in wishes.without}
        if both := sorted(self.without & self.pins.keys()):
            raise InputError(f"{quoted(names[p] for p in both)} cannot be both pinned and left out")
        played = zip(squad.players, squad.matches, strict=True)
        self.without |= {p for p, count in played if count < wishes.min_matches} - self.pins.keys()

    def pick(self, season: Season) -> Lineup:
        """The best line-up by these matches. Raises InputError if the wishes allow none."""
        squad = position_scores(season, self.team)
        if absent := sorted(self.pins.keys() - squad.players):
            raise InputError(f"no line-up, since {quoted(absent)} did not play in these matches")
        network = network_of(season.events.filter(team=self.team))
        selection = Selection(squad, network, self.slots, self.wishes.coordination)
        return selection.best(self.pins, self.without, self.wishes.seed)
