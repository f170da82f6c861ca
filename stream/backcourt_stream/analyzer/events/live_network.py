"""One team's pass network as it grows: over the match, and over the last minutes."""

from dataclasses import dataclass, field

from backcourt_models.arrays import Flags
from backcourt_models.messages import Network, Pass, Recent
from backcourt_models.passing.network import PassNetwork
from backcourt_models.records import Track
from backcourt_stream.analyzer.tracking.ring_buffers import NEVER

NETWORK_EVERY_MS = 10_000
"""A growing network is sent this often, and whenever its team's possession ends."""
RECENT_MS = 300_000
"""Five minutes hold about five attacks: enough for a pattern, and short enough to show a change."""
SIZES, TOP = (2, 3), 3
"""The groups that a bench can take in at a glance."""


@dataclass
class LiveNetwork:
    """The two networks, and what clients have of them."""

    match: str
    team: str
    whole: PassNetwork = field(default_factory=PassNetwork)
    recent: PassNetwork = field(default_factory=PassNetwork)
    window: list[Pass] = field(default_factory=list)
    """The passes in `recent`, oldest first."""
    tracks: list[Track] = field(default_factory=list)
    playing: list[bool] = field(default_factory=list)
    """Which of `tracks` were on court at the latest pass."""
    revision: int = -1
    sent_ms: int = NEVER
    changed_ms: int = NEVER

    @property
    def due(self) -> bool:
        """Whether clients have waited long enough for a revision."""
        return self.changed_ms - self.sent_ms >= NETWORK_EVERY_MS

    def add(self, made: Pass, tracks: list[Track], playing: Flags) -> None:
        """Count the team's next pass. `playing` says which of the tracks are on court."""
        self.tracks, self.playing = tracks.copy(), playing.tolist()
        self._count(made)

    def forget_before(self, t_ms: int) -> list[Network]:
        """Start again from the recent passes since a time, and return the revision, if any."""
        kept = [made for made in self.window if made.t_ms >= t_ms]
        if sum(edge.passes for edge in self.whole.edges()) == len(kept):
            return []
        self.whole, self.recent, self.window = PassNetwork(), PassNetwork(), []
        self.changed_ms, self.sent_ms = t_ms, NEVER
        for made in kept:
            self._count(made)
        return self.revise()

    def _count(self, made: Pass) -> None:
        self.changed_ms = made.caught_ms
        self.window.append(made)
        self.whole.add(made.passer, made.receiver, made.value, *made.canonical)
        self.recent.add(made.passer, made.receiver, made.value, *made.canonical)
        while self.window[0].caught_ms <= made.caught_ms - RECENT_MS:
            old = self.window.pop(0)
            self.recent.add(old.passer, old.receiver, old.value, *old.canonical, -1)

    def revise(self) -> list[Network]:
        """The next revision, unless clients already have all."""
        if self.changed_ms == self.sent_ms:
            return []
        self.revision, self.sent_ms = self.revision + 1, self.changed_ms
        off_court = {
            player
            for (team, player), playing in zip(self.tracks, self.playing, strict=True)
            if not playing and team == self.team
        }
        return [
            Network(
                id=f"{self.match}:network:{self.team}",
                match=self.match,
                t_ms=self.changed_ms,
                revision=self.revision,
                team=self.team,
                nodes=self.whole.nodes(),
                edges=self.whole.edges(),
                groups=self.whole.groups(SIZES, TOP),
                recent=Recent(
                    self.changed_ms - RECENT_MS,
                    self.recent.nodes(),
                    self.recent.edges(),
                    self.recent.groups(SIZES, TOP, without=off_court),
                ),
                substituted=tuple(sorted(off_court.intersection(self.whole.players))),
            )
        ]
