"""Turn catches and shots into possessions, and keep each team's pass network."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from backcourt_models.arrays import Flags
from backcourt_models.messages import Ending, Message, Possession, TimeOut
from backcourt_models.move import FRAME_MS
from backcourt_models.records import Track
from backcourt_models.sport import Sport
from backcourt_models.turns import goes_to_bench
from backcourt_stream.analyzer.events.live_network import LiveNetwork
from backcourt_stream.analyzer.events.passes import pass_of
from backcourt_stream.analyzer.tracking.ring_buffers import CONTROL_FRAMES, NOBODY
from backcourt_stream.analyzer.tracking.tracker import Detection

CONTROL_MS = CONTROL_FRAMES * FRAME_MS
SAME_MOMENT_MS = 3000
"""A ball that seems lost within this time of a shot was lost by that shot."""
SCOUT_ERROR_MS = 15_000
"""An ending that the scout logged is the same as a tracked one within this time."""
SEVEN_METRE_WITHIN_MS = 90_000
"""The longest stoppage between a foul and its seven-metre."""
WAIT_FOR_SEVEN_METRE_MS = 4000
"""The least stoppage: the last pass before so long a pause ends the attack that won the throw."""
RECENT = 16
"""So many possessions and shots are remembered, which is more than a late scout can reach."""


@dataclass
class Spell:
    """A possession that has not ended yet."""

    team: str
    start_ms: int
    last_ms: int
    """When the team was last known to have the ball."""
    passes: int = 0


@dataclass
class Possessions:
    """Which team has the ball, and how each team has passed it."""

    match: str
    spell: Spell | None = None
    takeover: Spell | None = None
    """The other team's spell, from its first touch until it is known to have won the ball."""
    recent: list[Possession] = field(default_factory=list)
    """The latest possessions that were sent, oldest first."""
    recovered_shots: list[tuple[str, int]] = field(default_factory=list)
    """The team and time of the latest shots that were only found through a scout's event."""
    latest_shooters: str | None = None
    """The team whose shot ended the last possession, if one did."""
    networks: dict[str, LiveNetwork] = field(default_factory=dict)
    left: dict[str, Ending] = field(default_factory=dict)
    """By id, what was last made of each recent possession that a team tracked alone has left."""

    def catch(
        self, catch: Detection, tracks: list[Track], sport: Sport, playing: Flags
    ) -> list[Message]:
        """Take note that a player has the ball. `playing` says, by slot, who is on court."""
        team, spell = tracks[catch.slot].team, self.takeover or self.spell
        if spell and spell.team != team and catch.thrower != NOBODY:
            spell.last_ms = max(spell.last_ms, catch.start_ms)
        spell = self._give_to(team, catch.t_ms)
        if (made := pass_of(catch, self.match, tracks, sport)) is None:
            return []
        spell.passes += 1
        spell.start_ms, spell.last_ms = min(spell.start_ms, made.t_ms), made.caught_ms
        if team not in self.networks:
            self.networks[team] = LiveNetwork(self.match, team)
        network = self.networks[team]
        network.add(made, tracks, playing)
        return [made, *network.revise()] if network.due else [made]

    def confirm_takeover(self) -> list[Message]:
        """End the possession in a turnover if the other team has taken the ball."""
        if self.takeover is None or self.spell is None:
            return []
        return self._close(self.spell.last_ms, "turnover")

    def shot(self, team: str, t_ms: int, *, seven_metre: bool) -> list[Message]:
        """End the possession with a shot. A seven-metre follows the possession that won it."""
        self._give_to(team, t_ms)
        messages = self.confirm_takeover()
        if seven_metre:
            messages += self._win_seven_metre(team, t_ms)
        self.spell = self.spell or Spell(team, t_ms, t_ms)
        return messages + self._close(t_ms, "shot")

    def interrupt(self, t_ms: int | None = None) -> list[Message]:
        """End the running possession, if any. Without a time, it ends at the team's last touch."""
        messages = self.confirm_takeover()
        if self.spell:
            messages += self._close(self.spell.last_ms if t_ms is None else t_ms, "interrupted")
        return messages

    def leave(self, team: str, time_outs: Sequence[TimeOut]) -> list[Message]:
        """End the possession, if it is still running, of a team whose opponents are unseen."""
        if not (spell := self.spell) or spell.team != team:
            return []
        ended = _why_left(team, spell.last_ms, time_outs)
        if messages := self._close(spell.last_ms, ended):
            kept = {old.id: self.left[old.id] for old in self.recent if old.id in self.left}
            self.left = kept | {messages[-1].id: ended}
        return messages

    def explain(self, time_outs: Sequence[TimeOut]) -> list[Message]:
        """Revise those possessions, now that a time-out has become known or was retracted."""
        messages: list[Message] = []
        for old in [old for old in self.recent if old.ended == self.left.get(old.id)]:
            if (ended := _why_left(old.team, old.end_ms, time_outs)) != old.ended:
                self.left[old.id] = ended
                messages.append(self._revise(old, ended))
        return messages

    def recovered(self, team: str, t_ms: int) -> list[Message]:
        """Take note of a shot that detection missed, so that it is not also a lost ball."""
        self.recovered_shots = [*self.recovered_shots[-RECENT:], (team, t_ms)]
        lost = self._sent_near(team, t_ms, "turnover", SAME_MOMENT_MS)
        return [self._revise(lost, "shot")] if lost else []

    def scouted(self, team: str, t_ms: int, ended: Ending, name: str) -> list[Message]:
        """End a possession as the scout says, unless the tracking has shown that ending too.

        If the tracking did not show the possession either, `name` goes into its id.
        """
        if self._sent_near(team, t_ms, ended, SCOUT_ERROR_MS):
            return []
        spell = self.spell
        if spell and spell.team == team and max(spell.start_ms, spell.last_ms - CONTROL_MS) < t_ms:
            self.latest_shooters = None
            return self._close(max(t_ms, spell.last_ms), ended)
        return [self._send(name, team, t_ms, t_ms, ended, passes=None)]

    def end_period(self, whistle_ms: int, in_play: Callable[[int], bool]) -> list[Message]:
        """Put right the turnovers since a whistle that the scout was late to report."""
        late = (p for p in self.recent if p.ended == "turnover" and p.end_ms > whistle_ms)
        return [self._revise(p, "interrupted") for p in list(late) if not in_play(p.end_ms)]

    def forget_before(self, t_ms: int) -> list[Message]:
        """Forget all before a time, which has turned out to be a warm-up."""
        self.recent = [old for old in self.recent if old.t_ms >= t_ms]
        if self.spell and self.spell.start_ms < t_ms:
            self.spell, self.takeover = self.takeover, None
            return self.forget_before(t_ms)
        return [m for network in self.networks.values() for m in network.forget_before(t_ms)]

    def _give_to(self, team: str, t_ms: int) -> Spell:
        """Return the spell of the team that has the ball, which a touch has not interrupted."""
        self.spell = self.spell or Spell(team, t_ms, t_ms)
        if self.spell.team == team:
            self.takeover = None
            return self.spell
        self.takeover = self.takeover or Spell(team, t_ms, t_ms)
        return self.takeover

    def _win_seven_metre(self, team: str, t_ms: int) -> list[Message]:
        """End or revise the possession in which a seven-metre that is thrown now was won."""
        since_ms = t_ms - SEVEN_METRE_WITHIN_MS
        last = next((p for p in self.recent[::-1] if p.team == team and p.t_ms > since_ms), None)
        if last and last.ended == "seven-metre won":
            return []
        if self.spell and self.spell.passes > 1:
            foul_ms = min(self.spell.last_ms, t_ms - WAIT_FOR_SEVEN_METRE_MS)
            return self._close(max(foul_ms, self.spell.start_ms), "seven-metre won")
        if last and last.ended in ("turnover", self.left.get(last.id)):
            return [self._revise(last, "seven-metre won")]
        return []

    def _close(self, t_ms: int, ended: Ending) -> list[Message]:
        """End the running possession. If the other team has taken over, its own begins."""
        spell, self.spell, self.takeover = self.spell, self.takeover, None
        assert spell is not None
        if ended == "turnover" and any(
            team == spell.team and abs(shot_ms - t_ms) <= SAME_MOMENT_MS
            for team, shot_ms in self.recovered_shots
        ):
            ended = "shot"
        # After a shot the ball is loose. Neither a touch, nor fetching the ball after one's own
        # shot and handing it over, is a possession.
        touched = ended == "turnover" and spell.last_ms - spell.start_ms < CONTROL_MS
        fetched = ended != "shot" and spell.team == self.latest_shooters and not spell.passes
        if self.latest_shooters and (touched or fetched):
            return []
        self.latest_shooters = spell.team if ended == "shot" else None
        network = self.networks.get(spell.team)
        sent = self._send(
            f"{spell.start_ms}", spell.team, spell.start_ms, t_ms, ended, spell.passes
        )
        return [*(network.revise() if network else ()), sent]

    def _send(
        self, name: str, team: str, start_ms: int, end_ms: int, ended: Ending, passes: int | None
    ) -> Possession:
        possession = Possession(
            id=f"{self.match}:possession:{name}",
            match=self.match,
            t_ms=end_ms,
            team=team,
            start_ms=start_ms,
            end_ms=end_ms,
            ended=ended,
            passes=passes,
        )
        self.recent = [*self.recent[-RECENT:], possession]
        return possession

    def _sent_near(self, team: str, t_ms: int, ended: Ending, within_ms: int) -> Possession | None:
        alike = (old for old in self.recent if (old.team, old.ended) == (team, ended))
        return next((old for old in alike if abs(old.t_ms - t_ms) <= within_ms), None)

    def _revise(self, old: Possession, ended: Ending) -> Possession:
        new = replace(old, ended=ended, revision=old.revision + 1)
        self.recent[self.recent.index(old)] = new
        return new


def _why_left(team: str, t_ms: int, time_outs: Sequence[TimeOut]) -> Ending:
    return "interrupted" if goes_to_bench(team, t_ms, time_outs) else "turnover"
