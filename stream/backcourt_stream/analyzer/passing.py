"""Turn catches into passes, possessions and each team's pass network."""

from dataclasses import dataclass, field

from msgspec.structs import replace

from backcourt_models.arrays import Flags
from backcourt_models.messages import Ending, Message, Pass, Possession
from backcourt_models.pass_values import WEIGHTS, pass_kind, pass_value
from backcourt_models.records import Track
from backcourt_models.sport import Sport
from backcourt_stream.analyzer.live_network import LiveNetwork
from backcourt_stream.analyzer.memory import NOBODY
from backcourt_stream.analyzer.tracker import Finding

LONGEST_PASS_MS = 3000
"""A ball that was free for longer was picked up, not passed."""
SEVEN_METRE_WITHIN_MS = 90_000
"""The longest stoppage between a foul and its seven-metre."""
WAIT_FOR_SEVEN_METRE_MS = 4000
"""The least stoppage: the last pass before so long a pause ends the attack that won the throw."""


@dataclass
class _Spell:
    """The possession that is running."""

    team: str
    start_ms: int
    last_ms: int
    passes: int = 0


@dataclass
class Passing:
    """Who has the ball, and how it has gone round."""

    match: str
    spell: _Spell | None = None
    last_ended: dict[str, Possession] = field(default_factory=dict)
    latest_shooters: str | None = None
    """The team whose shot ended the last possession, if one did."""
    networks: dict[str, LiveNetwork] = field(default_factory=dict)

    def catch(
        self, catch: Finding, tracks: list[Track], sport: Sport, playing: Flags
    ) -> list[Message]:
        """Take note that a player has the ball. `playing` says, by slot, who is on court."""
        team, player = tracks[catch.slot]
        messages: list[Message] = []
        if self.spell and self.spell.team != team:
            lost_ms = self.spell.last_ms if catch.giver == NOBODY else catch.given_ms
            messages = self.end(max(lost_ms, self.spell.last_ms), "turnover")
        if self.spell is None:
            self.spell = _Spell(team, catch.t_ms, catch.t_ms)
        if (
            catch.giver != NOBODY
            and tracks[catch.giver].team == team
            and catch.t_ms - catch.given_ms <= LONGEST_PASS_MS
        ):
            self.spell.passes += 1
            self.spell.start_ms = min(self.spell.start_ms, catch.given_ms)
            self.spell.last_ms = catch.t_ms
            made = self._pass(catch, team, tracks[catch.giver].player, player, sport)
            if team not in self.networks:
                self.networks[team] = LiveNetwork(self.match, team)
            network = self.networks[team]
            network.add(made)
            network.watch(tracks, playing)
            messages += [made, *network.revise()] if network.due else [made]
        return messages

    def shot(self, team: str, t_ms: int, *, seven_metre: bool) -> list[Message]:
        """End the possession with a shot. A seven-metre follows the possession that won it."""
        messages: list[Message] = []
        if self.spell and self.spell.team != team:
            messages += self.end(self.spell.last_ms, "turnover")
        if seven_metre:
            lost = self.last_ended.get(team)
            if self.spell and self.spell.passes > 1:
                foul_ms = min(self.spell.last_ms, t_ms - WAIT_FOR_SEVEN_METRE_MS)
                messages += self.end(max(foul_ms, self.spell.start_ms), "seven-metre won")
            elif lost and lost.ended == "turnover" and t_ms - lost.t_ms < SEVEN_METRE_WITHIN_MS:
                messages.append(replace(lost, ended="seven-metre won", revision=lost.revision + 1))
        self.spell = self.spell or _Spell(team, t_ms, t_ms)
        return messages + self.end(t_ms, "shot")

    def recovered(self, team: str, t_ms: int) -> list[Message]:
        """Put right a turnover that has turned out to be a missed shot."""
        lost = self.last_ended.get(team)
        if lost is None or lost.ended != "turnover" or abs(lost.t_ms - t_ms) > LONGEST_PASS_MS:
            return []
        self.last_ended[team] = shot = replace(lost, ended="shot", revision=lost.revision + 1)
        return [shot]

    def end(self, t_ms: int, ended: Ending) -> list[Message]:
        """End the running possession, if any."""
        spell, self.spell = self.spell, None
        if spell is None:
            return []
        # Fetching the ball after one's own shot and handing it over is no possession.
        fetched = spell.team == self.latest_shooters and spell.passes == 0 and ended != "shot"
        self.latest_shooters = spell.team if ended == "shot" else None
        if fetched:
            return []
        self.last_ended[spell.team] = possession = Possession(
            id=f"{self.match}:possession:{spell.start_ms}",
            match=self.match,
            t_ms=t_ms,
            team=spell.team,
            start_ms=spell.start_ms,
            end_ms=t_ms,
            ended=ended,
            passes=spell.passes,
        )
        network = self.networks.get(spell.team)
        return [*(network.revise() if network else ()), possession]

    def _pass(self, catch: Finding, team: str, passer: str, receiver: str, sport: Sport) -> Pass:
        side, length = catch.side, sport.length
        origin = sport.from_corner(catch.giver_x, catch.giver_y)
        destination = sport.from_corner(catch.x, catch.y)
        start, end = origin, destination
        if side < 0:
            start = sport.from_corner(-catch.giver_x, -catch.giver_y)
            end = sport.from_corner(-catch.x, -catch.y)
        kind = pass_kind(start, end, sport)
        return Pass(
            id=f"{self.match}:pass:{catch.given_ms}",
            match=self.match,
            t_ms=catch.given_ms,
            team=team,
            passer=passer,
            receiver=receiver,
            value=pass_value(1 - start[0] / length, 1 - end[0] / length, WEIGHTS[sport.name][kind]),
            origin=origin,
            destination=destination,
            caught_ms=catch.t_ms,
            kind=kind,
            canonical=(start, end),
        )
