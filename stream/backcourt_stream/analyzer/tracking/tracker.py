"""Run the kernels from Python: give each track a slot, pass frames in, and collect detections."""

import zlib
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from backcourt_models.arrays import Floats, Ints
from backcourt_models.errors import RecordError
from backcourt_models.records import BALL, MAX_TRACKS, MatchStart, Track
from backcourt_models.sport import sport_named
from backcourt_models.tactics.recogniser import Following
from backcourt_models.tactics.template import TemplateTable, lay_out
from backcourt_stream.analyzer.tactics.attacks import AttackState
from backcourt_stream.analyzer.tracking import ring_buffers
from backcourt_stream.analyzer.tracking.ring_buffers import (
    HELD,
    MASK,
    NEVER,
    NOBODY,
    RING,
    RingBuffers,
)
from backcourt_stream.analyzer.tracking.scan import scan

NO_TEMPLATES = lay_out([])
"""Without a model the kernels get the same types, so that a model's arrival compiles nothing."""


class Detection(NamedTuple):
    """Something that the kernels have found. `ring_buffers.DETECTION` explains the fields."""

    kind: int
    frame: int
    t_ms: int
    slot: int
    x: float
    y: float
    side: int
    speed: float = 0.0
    thrower: int = NOBODY
    start_ms: int = 0
    thrower_x: float = 0.0
    thrower_y: float = 0.0
    newest_ms: int = 0
    first: int = 0
    variant: int = NOBODY
    step: int = 0
    evidence: float = 0.0
    has_ball: bool = False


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
    """The kernels' state for one match, and the names of its tracks and teams."""

    buffers: RingBuffers
    tracks: list[Track] = field(default_factory=list)
    """By slot."""
    teams: list[str] = field(default_factory=list)
    """The teams that play, two at most."""
    templates_crc: int | None = None
    """The checksum of the templates that the alignments are about."""
    attacking: AttackState = field(default_factory=lambda: AttackState.blank(NO_TEMPLATES))

    @classmethod
    def starting(cls, start: MatchStart) -> Tracker:
        """Make the tracker for a match of which nothing has been seen."""
        sport = sport_named(start.sport)
        cursor = np.zeros(1, ring_buffers.CURSOR)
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
            **dict.fromkeys(("ball", "holder", "taken", "shot", "untracked_team"), NOBODY),
        }
        for name, value in settings.items():
            cursor[name] = value
        return cls(
            RingBuffers(
                cursor=cursor,
                tracks=np.zeros(0, ring_buffers.TRACK),
                order=np.zeros(0, np.int64),
                frames=np.zeros(RING, ring_buffers.FRAME),
                xy=np.zeros((RING, 0, 2), np.float32),
                playing=np.zeros((RING, 0), np.bool_),
                cost=np.zeros(HELD),
                came_from=np.zeros((RING, HELD), np.int16),
                detections=np.zeros(ring_buffers.MAX_DETECTIONS, ring_buffers.DETECTION),
            )
        )

    def read(self, name: str) -> int:
        """One of the cursor's counters."""
        return int(self.buffers.cursor[name].item())

    @property
    def oldest(self) -> int:
        """The first frame that is still kept."""
        return max(self.read("filled") - RING, 0)

    def time_of(self, frame: int) -> int:
        """The time of a frame that is still kept."""
        return int(self.buffers.frames["t_ms"].item(frame & MASK))

    def first_of(self, frame: int) -> int:
        """The first frame of the unbroken stretch that a frame is in."""
        return int(self.buffers.frames["first"].item(frame & MASK))

    def is_alone(self, frame: int) -> bool:
        """Whether fewer than two teams have players on court in a frame that is still kept."""
        kinds = self.buffers.tracks["kind"][self.buffers.playing[frame & MASK]]
        return len(set(kinds.tolist())) < 2

    def use_templates(self, table: TemplateTable) -> None:
        """Get ready to advance with a table. Alignments with other templates are dropped."""
        if (checksum := zlib.crc32(table.parts.data)) != self.templates_crc:
            self.attacking = self.attacking._replace(following=Following.blank(table))
            self.templates_crc = checksum

    def admit_teams(self, teams: list[str]) -> None:
        """Let teams play, in this order, until there are two."""
        self.teams = list(dict.fromkeys(self.teams + teams))[:2]
        kinds = {BALL: ring_buffers.BALL_KIND} | {
            team: kind for kind, team in enumerate(self.teams)
        }
        self.buffers.tracks["kind"] = [
            kinds.get(team, ring_buffers.IGNORED) for team, _ in self.tracks
        ]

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
        old = self.buffers
        unseen = np.zeros(count, ring_buffers.TRACK)
        unseen["seen_ms"] = unseen["outlier_ms"] = unseen["placed"] = NEVER
        self.buffers = old._replace(
            tracks=np.concatenate([old.tracks, unseen], dtype=ring_buffers.TRACK),
            order=np.array(sorted(range(len(self.tracks)), key=self.tracks.__getitem__), np.int64),
            xy=np.pad(old.xy, ((0, 0), (0, count), (0, 0)), constant_values=np.nan),
            playing=np.pad(old.playing, ((0, 0), (0, count))),
            cost=np.pad(old.cost, (0, count), constant_values=np.inf),
            came_from=np.pad(old.came_from, ((0, 0), (0, count))),
        )
        self.admit_teams([])

    def advance(
        self, table: TemplateTable, t_ms: Ints, xy: Floats, slots: Ints, index: int, wake_ms: int
    ) -> tuple[int, list[Detection], int]:
        """Take frames from `index` on, until something must be acted on or `wake_ms` is reached.

        Returns the next index, the detections, and the time up to which the match is decoded.
        """
        index, found, now_ms = scan(
            self.buffers, self.attacking, table, t_ms, xy, slots, index, wake_ms
        )
        rows = self.buffers.detections[:found].tolist() if found else ()
        return index, list(map(Detection._make, rows)), now_ms

    def finish(self, table: TemplateTable) -> list[Detection]:
        """Decide what is still open."""
        nothing = np.zeros(0, np.int64)
        return self.advance(table, nothing, np.zeros((0, 0, 2), np.float32), nothing, 0, 0)[1]

    def between(self, start_ms: int, end_ms: int) -> Window:
        """The decoded frames in a span of time, as far as they are still kept."""
        frames, kept = self.buffers.frames, range(self.oldest, self.read("decoded"))
        first = bisect_left(kept, start_ms, key=self.time_of)
        stop = bisect_right(kept, end_ms, first, key=self.time_of)
        frame = np.arange(kept.start + first, kept.start + stop)
        rows = frame & MASK
        xy, slot = self.buffers.xy[rows], frames["ball"][rows]
        ball = np.full((len(rows), 2), np.nan, np.float32)
        chosen = np.flatnonzero(slot != NOBODY)
        ball[chosen] = xy[chosen, slot[chosen]]
        holder = frames["state"][rows].astype(np.int64) - HELD
        return Window(frame, frames["t_ms"][rows], xy, ball, holder)
