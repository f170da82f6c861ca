"""The default distance: how unlike two moves are, whatever their flank, tempo and line-up.

A move becomes a *trace*: a few channels over time, none of which depends on the players' order.
Reading a trace at fixed instants, at one tempo and on one flank, gives a *view*, a plain vector.
A move is as far from another as its closest view is from the other's first, unchanged, view.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Literal

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from backcourt_models.arrays import Floats, Ints, kernel
from backcourt_models.messages import Side
from backcourt_models.move import FRAME_MS, MOVE_FRAMES, Move
from backcourt_models.sport import Sport

Feature = Literal["ball", "shooter", "range", "pace", "possession", "runs", "places"]

ROWS, COLUMNS = 4, 6
"""The grid on which a team is blurred: square cells, from the end line out."""
BLUR_CELLS = 0.62
"""A player's standard deviation on the grid: enough to pass smoothly from cell to cell."""
RUNNING_MS = 3.0
"""In `runs` a player counts by his speed up to this, so that idle players hardly count."""
STRIDE_FRAMES = 4
"""Speed is measured over this many frames either side, which evens out the tracking's jitter."""

_GRID = slice(7, 7 + ROWS * COLUMNS)
CHANNELS: dict[Feature, slice] = {
    "ball": slice(0, 2),
    "shooter": slice(2, 4),
    "range": slice(4, 5),
    "pace": slice(5, 6),
    "possession": slice(6, 7),
    "runs": _GRID,
    "places": _GRID,
}
"""Where a trace holds each feature. The grid is `runs` for an offence, `places` for a defence."""

TRACE_AGO_S = np.arange(MOVE_FRAMES - 2, -1, -2) * FRAME_MS / 1000
"""Seconds before the release of each row of a trace: every second frame."""
STEP_S = 0.35
INSTANTS_AGO_S = np.arange(13, -1, -1) * STEP_S
"""Seconds before the release at which a view reads a trace. A slow play fills the whole move."""


class Emphasis(Struct, frozen=True):
    """How much one feature counts."""

    feature: Feature
    weight: float
    """The metres that one unit of the feature is worth."""
    memory_s: float
    """Going back this far from the release, an instant counts 1/e as much, along a bell curve."""


class ShapeDistance(Struct, frozen=True, dict=True, tag="shape"):
    """The root of the features' weighted mean squared gaps, at the best tempo and flank."""

    emphases: tuple[Emphasis, ...]
    tempos: tuple[float, ...]
    """Durations that are tried, as multiples of the move's own. The first is 1."""

    def __post_init__(self) -> None:
        if not self.emphases or min(emphasis.memory_s for emphasis in self.emphases) <= 0:
            raise ValueError("a distance needs features, each with a memory")
        if (self.emphases[0].feature, *self.tempos[:1]) != ("ball", 1):
            raise ValueError("a distance starts with the ball, and with a tempo of 1")

    @cached_property
    def channels(self) -> Ints:
        """The channels of a trace that count."""
        return np.concatenate([np.r_[CHANNELS[each.feature]] for each in self.emphases])

    @cached_property
    def scales(self) -> Floats:
        """What a view multiplies by, as (instants, channels). A view is that table, flattened."""
        columns = []
        for each in self.emphases:
            fading = np.exp(-((INSTANTS_AGO_S / each.memory_s) ** 2))
            scale = each.weight * np.sqrt(fading / fading.sum())
            columns += [scale] * len(np.r_[CHANNELS[each.feature]])
        return np.stack(columns, axis=1).astype(np.float32)

    def views(self, traces: Floats) -> Floats:
        """Shape (moves, views, numbers): every tempo as it was run, then every tempo mirrored."""
        channels, scales = self._both_flanks
        read = self._readers @ traces.take(channels, axis=2).transpose(0, 2, 1, 3)
        read = read.reshape(len(traces), 2, len(self.tempos), -1)
        read *= scales
        return np.asarray(read.reshape(len(traces), -1, self.scales.size), np.float32)

    def plain_views(self, traces: Floats) -> Floats:
        """Shape (moves, numbers): each move's first view alone."""
        read = self._readers[: len(INSTANTS_AGO_S)] @ traces[..., self.channels]
        read *= self.scales
        return np.asarray(read.reshape(len(traces), -1), np.float32)

    def flipped(self, views: Floats) -> Floats:
        """Views or centres on the other flank."""
        tables = views.reshape(-1, *self.scales.shape)
        whole = np.zeros((*tables.shape[:2], _GRID.stop), np.float32)
        whole[..., self.channels] = tables
        return mirrored(whole)[..., self.channels].reshape(views.shape)

    def ball_path(self, view: Floats) -> Floats:
        """Shape (instants, 2): where a view or a centre has the ball, in metres from the target."""
        return (view.reshape(self.scales.shape) / self.scales)[:, CHANNELS["ball"]]

    def finishing_left(self, centre: Floats) -> Floats:
        """A centre or its mirror image, whichever is shot from the attackers' left."""
        return centre if self.ball_path(centre)[-1, 1] >= 0 else self.flipped(centre)

    def is_mirrored(self, view: int) -> bool:
        """Whether the view of this number shows the other flank."""
        return view >= len(self.tempos)

    @cached_property
    def _both_flanks(self) -> tuple[Ints, Floats]:
        """The channels and scales of a view as it was run, and those that mirror it."""
        scales = np.stack([self.scales, self.scales * _SIGNS[self.channels]])
        return np.stack([self.channels, _MIRROR[self.channels]]), scales.reshape(2, 1, -1)

    @cached_property
    def _readers(self) -> Floats:
        """For each tempo and instant, a triangular window over a trace's rows."""
        ago = np.outer(self.tempos, INSTANTS_AGO_S).clip(max=TRACE_AGO_S[0]).reshape(-1, 1)
        windows = (1 - abs(ago - TRACE_AGO_S) / STEP_S).clip(min=0)
        return np.asarray(windows / windows.sum(axis=1, keepdims=True), np.float32)


def traces_of(moves: Sequence[Move], sport: Sport, side: Side) -> Floats:
    """Shape (moves, rows, channels). Places are metres from the target, with left positive."""
    traces = np.zeros((len(moves), len(TRACE_AGO_S), _GRID.stop), np.float32)
    attacking = side == "offence"
    for move, trace in zip(moves, traces, strict=True):
        team = move.attack if attacking else move.defence[: sport.outfield]
        ball, shooter, team = (
            np.array(tracks, np.float32, order="C")
            for tracks in (move.ball, move.attack[move.shooter], team)
        )
        others = (move.holder >= 0) & (move.holder != move.shooter)
        _trace_ball(ball, shooter, others, *sport.target, trace)
        _trace_team(team, attacking, sport.length, sport.width / COLUMNS, trace)
    return traces


_MIRROR = np.r_[: _GRID.start, np.r_[_GRID].reshape(ROWS, COLUMNS)[:, ::-1].ravel()]
_SIGNS = np.where(np.isin(_MIRROR, (1, 3)), -1, 1).astype(np.float32)


def mirrored(traces: Floats) -> Floats:
    """The same moves on the other flank."""
    return traces[..., _MIRROR] * _SIGNS


def gaps(views: Floats, others: Floats) -> Floats:
    """Shape (moves, others): the distance from each move's views to each plain view or centre."""
    result = np.empty((len(views), len(others)), np.float32)
    origin = others.mean(axis=0)  # small numbers lose less to rounding in |a|² − 2ab + |b|²
    others = others - origin
    sizes = np.einsum("on,on->o", others, others)
    for first in range(0, len(views), 128):
        block = views[first : first + 128] - origin
        squares = (block.reshape(-1, len(origin)) @ others.T).reshape(*block.shape[:2], -1)
        squares -= np.einsum("mvn,mvn->mv", block, block)[..., None] / 2
        result[first : first + 128] = sizes - 2 * squares.max(axis=1)
    return np.sqrt(result.clip(min=0, out=result), out=result)


@kernel()
def _speed(track: Floats, frame: int) -> float:
    first, last = max(frame - STRIDE_FRAMES, 0), min(frame + STRIDE_FRAMES, MOVE_FRAMES - 1)
    metres = np.hypot(track[last, 0] - track[first, 0], track[last, 1] - track[first, 1])
    return float(metres * 1000 / (FRAME_MS * (last - first)))


@kernel()
def _trace_ball(
    ball: Floats, shooter: Floats, others: NDArray[np.bool_], x: float, y: float, trace: Floats
) -> None:
    """Fill in ball, shooter, range, pace, and whether the last pass has been thrown."""
    last_pass = MOVE_FRAMES - 1
    while last_pass >= 0 and not others[last_pass]:
        last_pass -= 1
    for row in range(len(trace)):
        frame = 2 * row + 1
        trace[row, 0], trace[row, 1] = ball[frame, 0] - x, ball[frame, 1] - y
        trace[row, 2], trace[row, 3] = shooter[frame, 0] - x, shooter[frame, 1] - y
        trace[row, 4] = np.hypot(trace[row, 2], trace[row, 3])
        trace[row, 5] = _speed(shooter, frame)
        trace[row, 6] = frame > last_pass


@kernel()
def _trace_team(team: Floats, by_speed: bool, end_line: float, cell: float, trace: Floats) -> None:
    """Blur every player onto the grid. One more or fewer changes only the cells around him."""
    for track in team:
        if np.isnan(track[0, 0]):
            continue
        for row in range(len(trace)):
            frame = 2 * row + 1
            depth, width = (end_line - track[frame, 0]) / cell, track[frame, 1] / cell
            mass = min(_speed(track, frame) / RUNNING_MS, 1.0) if by_speed else 1.0
            blur(depth, width, mass, trace[row, 7:])


_SHARPNESS = -0.5 / BLUR_CELLS**2
_CURVATURE = float(np.exp(2 * _SHARPNESS))


@kernel(_nrt=False, fastmath={"afn", "contract"})
def blur(depth: float, width: float, mass: float, grid: Floats) -> None:
    """Add a player to a flattened grid. His place is in cells, from the end line and the right."""
    # Along a bell curve the ratio of neighbours changes by a constant: three exponentials will do.
    along, across = depth - 0.75, width - 0.5
    first = mass * np.exp(_SHARPNESS * (along**2 + across**2))
    outward = np.exp(_SHARPNESS * (1 - 2 * along))
    leftward = np.exp(_SHARPNESS * (1 - 2 * across))
    for line in range(ROWS):
        value, ratio = first, leftward
        for column in range(COLUMNS):
            grid[line * COLUMNS + column] += value
            value, ratio = value * ratio, ratio * _CURVATURE
        first, outward = first * outward, outward * _CURVATURE
