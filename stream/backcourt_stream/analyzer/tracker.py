"""The kernels' Python face: it gives tracks their slots, and frames in return for findings."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from backcourt_models.arrays import Floats, Ints
from backcourt_models.calling import NO_CALL, blank_calls, blank_evidence
from backcourt_models.errors import RecordError
from backcourt_models.glance import NUMBERS
from backcourt_models.openings import NO_CHAINS, Chains, Openings
from backcourt_models.records import BALL, MAX_TRACKS, MatchStart, Track
from backcourt_models.sport import sport_named
from backcourt_stream.analyzer import memory as layout
from backcourt_stream.analyzer.memory import HELD, MASK, NEVER, NOBODY, RING, Memory
from backcourt_stream.analyzer.scan import scan


class Finding(NamedTuple):
    """A catch, a shot, a change of call, or a break in the frames. See `memory.FINDING`."""

    kind: int
    frame: int
    t_ms: int
    slot: int
    x: float
    y: float
    side: int
    speed: float = 0.0
    giver: int = NOBODY
    given_ms: int = 0
    giver_x: float = 0.0
    giver_y: float = 0.0
    newest_ms: int = 0


class Window(NamedTuple):
    """Consecutive frames, in metres from the centre. Columns are slots."""

    frame: Ints
    t_ms: Ints
    xy: Floats
    ball: Floats
    holder: Ints
    """A slot, or a negative number."""


@dataclass
class Tracker:
    """The last 102 s of one match."""

    memory: Memory
    tracks: list[Track] = field(default_factory=list)
    """By slot."""
    teams: list[str] = field(default_factory=list)
    """The teams that play, two at most."""
    watched: int | None = None
    """The checksum of the openings that the evidence is about."""

    @classmethod
    def starting(cls, start: MatchStart) -> "Tracker":
        """Make the tracker for a match of which nothing has been seen."""
        sport = sport_named(start.sport)
        cursor = np.zeros(1, layout.CURSOR)
        half_length, half_width = sport.length / 2, sport.width / 2
        settings = {
            "half_length": half_length,
            "half_width": half_width,
            "target_x": half_length - sport.target_inset,
            "target_radius": sport.target_radius,
            "origin_x": half_length * (start.origin == "corner"),
            "origin_y": half_width * (start.origin == "corner"),
            "y_sign": 1 if start.y_axis == "up" else -1,
            **sport.handling._asdict(),
            **dict.fromkeys(("raw_ms", "first_ms", "now_ms"), NEVER),
            **dict.fromkeys(("ball", "holder", "shot", "attackers"), NOBODY),
            "told": NO_CALL,
        }
        for name, value in settings.items():
            cursor[name] = value
        evidence, standings = blank_evidence(NO_CHAINS)
        return cls(
            Memory(
                cursor=cursor,
                tracks=np.zeros(0, layout.TRACK),
                order=np.zeros(0, np.int64),
                frames=np.zeros(RING, layout.FRAME),
                xy=np.zeros((RING, 0, 2), np.float32),
                playing=np.zeros((RING, 0), np.bool_),
                cost=np.zeros(HELD),
                came_from=np.zeros((RING, HELD), np.int16),
                findings=np.zeros(layout.MAX_FINDINGS, layout.FINDING),
                places=np.zeros((layout.GLANCED_TRACKS, 4), np.float32),
                glance=np.zeros((2, NUMBERS), np.float32),
                evidence=evidence,
                standings=standings,
                call=blank_calls(1),
            )
        )

    def read(self, name: str) -> int:
        """One of the cursor's counters."""
        return int(self.memory.cursor[name].item())

    @property
    def oldest(self) -> int:
        """The first frame that is still kept."""
        return max(self.read("filled") - RING, 0)

    def watch_for(self, openings: Openings | None) -> Chains:
        """Return the chains to advance with. Evidence about other openings is dropped."""
        chains, checksum = (openings.chains, openings.checksum) if openings else (NO_CHAINS, None)
        if checksum != self.watched:
            evidence, standings = blank_evidence(chains)
            self.memory = self.memory._replace(evidence=evidence, standings=standings)
            self.memory.call["chain"], self.watched = NO_CALL, checksum
        return chains

    def admit_teams(self, teams: list[str]) -> None:
        """Let teams play, in this order, until there are two."""
        self.teams = list(dict.fromkeys(self.teams + teams))[:2]
        kinds = {BALL: layout.BALL_KIND} | {team: kind for kind, team in enumerate(self.teams)}
        self.memory.tracks["kind"] = [kinds.get(team, layout.IGNORED) for team, _ in self.tracks]

    def slots_of(self, tracks: tuple[Track, ...]) -> Ints:
        """Give each track its slot, making room for new ones. Raises RecordError past the limit."""
        if len(set(tracks)) < len(tracks):
            raise RecordError("a frame lists the same track twice")
        new = sorted(set(tracks).difference(self.tracks))
        if len(self.tracks) + len(new) > MAX_TRACKS:
            raise RecordError(f"a match has at most {MAX_TRACKS} tracked objects")
        if new:
            self.tracks += new
            self._widen(len(new))
        slot_of = {track: slot for slot, track in enumerate(self.tracks)}
        return np.array([slot_of[track] for track in tracks], np.int64)

    def _widen(self, count: int) -> None:
        old = self.memory
        unseen = np.zeros(count, layout.TRACK)
        unseen["seen_ms"] = unseen["odd_ms"] = unseen["placed"] = NEVER
        self.memory = old._replace(
            tracks=np.concatenate([old.tracks, unseen], dtype=layout.TRACK),
            order=np.array(sorted(range(len(self.tracks)), key=self.tracks.__getitem__), np.int64),
            xy=np.pad(old.xy, ((0, 0), (0, count), (0, 0)), constant_values=np.nan),
            playing=np.pad(old.playing, ((0, 0), (0, count))),
            cost=np.pad(old.cost, (0, count), constant_values=np.inf),
            came_from=np.pad(old.came_from, ((0, 0), (0, count))),
        )
        self.admit_teams([])

    def advance(
        self, chains: Chains, t_ms: Ints, xy: Floats, slots: Ints, index: int, wake_ms: int
    ) -> tuple[int, list[Finding], int]:
        """Take frames from `index` on, until something must be acted on or `wake_ms` is reached.

        Returns the next index, the findings, and the time up to which the match is decoded.
        """
        index, found, now_ms = scan(self.memory, chains, t_ms, xy, slots, index, wake_ms)
        rows = self.memory.findings[:found].tolist() if found else ()
        return index, list(map(Finding._make, rows)), now_ms

    def finish(self) -> list[Finding]:
        """Decide what is still open."""
        nothing = np.zeros(0, np.int64)
        return self.advance(NO_CHAINS, nothing, np.zeros((0, 0, 2), np.float32), nothing, 0, 0)[1]

    def between(self, start_ms: int, end_ms: int) -> Window:
        """The decoded frames in a span of time, as far as they are still kept."""
        frames = self.memory.frames
        frame = np.arange(self.oldest, self.read("decoded"))
        t_ms = frames["t_ms"][frame & MASK]
        inside = (start_ms <= t_ms) & (t_ms <= end_ms)
        rows = frame[inside] & MASK
        xy, slot = self.memory.xy[rows], frames["ball"][rows]
        ball = np.full((len(rows), 2), np.nan, np.float32)
        chosen = np.flatnonzero(slot != NOBODY)
        ball[chosen] = xy[chosen, slot[chosen]]
        holder = frames["state"][rows].astype(np.int64) - HELD
        return Window(frame[inside], t_ms[inside], xy, ball, holder)
