"""The paper's distance between moves (Schwenkreis 2022, section 3).

Two tracks are as far apart as their largest same-instant gap. Two moves are as far apart as the
mean over their tracks, the ball's gap counting a third. Gaps are found in exact integers.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from backcourt_models.arrays import Doubles, Floats, Ints, kernel, on_cache_line
from backcourt_models.cores import on_all_cores
from backcourt_models.messages import Side
from backcourt_models.move import MOVE_FRAMES, Move
from backcourt_models.move_codec import ABSENT, PER_METRE, Decimetres, decimetres
from backcourt_models.sport import Sport

BALL_WEIGHT = 1 / 3
"""The ball's gaps are about three times a player's (section 3.2)."""

LANES = 32
"""Moves compared at once: two 512-bit registers, so that one's latency hides behind the other."""

Places = NDArray[np.int32]
"""Each element is a place: x and y in int16 decimetres, side by side."""

_NOWHERE = int(np.full(2, ABSENT, np.int16).view(np.int32)[0])


def paper_tracks(move: Move, sport: Sport, side: Side) -> Decimetres:
    """The tracks that describe a side: its outfield, then the ball if it attacks."""
    if side == "defence":
        return decimetres(move.defence[: sport.outfield])
    return decimetres(np.concatenate([move.attack[: sport.outfield], move.ball[None]]))


class PaperIndex:
    """Moves laid out for measuring. Distances are metres, infinite where no track is shared."""

    def __init__(self, moves: Sequence[Move], sport: Sport, side: Side) -> None:
        self._sport, self._side, self._count = sport, side, len(moves)
        weights = [1.0] * sport.outfield + [BALL_WEIGHT] * (side == "offence")
        self._weights = np.array(weights) / PER_METRE
        shape = (-(-len(moves) // LANES), len(weights), MOVE_FRAMES, LANES)
        self._blocks = on_cache_line(np.broadcast_to(np.int32(_NOWHERE), shape))
        for index, move in enumerate(moves):
            self._blocks[index // LANES, :, :, index % LANES] = self._places(move)

    def distances_to(self, move: Move) -> Floats:
        """The distance from a move to each of the indexed ones."""
        distances = np.empty((1, self._count), np.float32)
        _measure(self._places(move)[None], self._blocks, self._weights, distances, 0)
        return distances.ravel()

    def nearest(self, move: Move, count: int) -> tuple[Ints, Floats]:
        """The indices and distances of the closest moves that share a track, closest first."""
        distances = self.distances_to(move)
        last = min(count, len(distances)) - 1
        close = np.flatnonzero(distances <= np.partition(distances, last)[last])
        close = close[distances[close].argsort(kind="stable")[:count]]
        close = close[np.isfinite(distances[close])]
        return close, distances[close]

    def pairwise(self) -> Floats:
        """The square matrix of distances among the indexed moves, computed on all cores."""
        matrix = np.empty((self._count, self._count), np.float32)

        def fill(block: int) -> None:
            first = block * LANES
            rows = matrix[first : first + LANES]
            moves = np.ascontiguousarray(self._blocks[block].transpose(2, 0, 1)[: len(rows)])
            _measure(moves, self._blocks, self._weights, rows, block)
            matrix[first + LANES :, first : first + LANES] = rows[:, first + LANES :].T

        list(on_all_cores(fill, range(len(self._blocks))))
        return matrix

    def _places(self, move: Move) -> Places:
        return paper_tracks(move, self._sport, self._side).view(np.int32)[..., 0]


@intrinsic  # type: ignore[untyped-decorator]
def _widest_gaps(_typing: Any, track: Any, others: Any, squares: Any) -> Any:
    """squares[lane] = the largest squared distance between track[frame] and others[frame, lane].

    numba widens all integers to 64 bits, which rules out the instruction that gives dx² + dy² for
    a register of int16 (pmaddwd on x86). So this one loop is written in LLVM's portable vectors.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        int32 = ir.IntType(32)
        places = ir.VectorType(int32, LANES)
        narrow, wide = (ir.VectorType(ir.IntType(bits), 2 * LANES) for bits in (16, 32))
        mine, theirs, result = (
            context.make_array(kind)(context, builder, value).data
            for kind, value in zip(signature.args, arguments, strict=True)
        )
        theirs = builder.bitcast(theirs, narrow.as_pointer())

        def pick(vector: Any, lanes: Sequence[int]) -> Any:
            return builder.shuffle_vector(vector, vector, ir.Constant(places, list(lanes)))

        widest = cgutils.alloca_once_value(builder, places(None))
        with cgutils.for_range(builder, int32(MOVE_FRAMES)) as frame:
            place = builder.load(builder.gep(mine, [frame.index]))
            repeated = pick(builder.insert_element(places(None), place, int32(0)), [0] * LANES)
            row = builder.load(builder.gep(theirs, [frame.index]), align=4)
            step = builder.sext(builder.sub(row, builder.bitcast(repeated, narrow)), wide)
            square = builder.mul(step, step)
            gap = builder.add(*(pick(square, range(axis, 2 * LANES, 2)) for axis in (0, 1)))
            so_far = builder.load(widest)
            wider = builder.icmp_signed(">", gap, so_far)
            builder.store(builder.select(wider, gap, so_far), widest)
        builder.store(builder.load(widest), builder.bitcast(result, places.as_pointer()), align=4)

    return types.void(track, others, squares), generate


@kernel()
def _measure(moves: Places, blocks: Places, weights: Doubles, out: Floats, first: int) -> None:
    """Fill out[move, other] for the others in blocks[first:].

    `moves` is (moves, tracks, frames) and `blocks` is (blocks, tracks, frames, LANES). One track
    of one block stays in the first-level cache while all the moves pass over it.
    """
    squares = np.empty(LANES, np.int32)
    total = np.empty((len(moves), LANES), np.float32)
    shared = np.empty((len(moves), LANES), np.float32)
    for block in range(first, len(blocks)):
        total[:] = 0
        shared[:] = 0
        for track in range(len(weights)):
            others = blocks[block, track]
            weight = np.float32(weights[track])
            for move in range(len(moves)):
                if moves[move, track, 0] == _NOWHERE:
                    continue
                _widest_gaps(moves[move, track], others, squares)
                for lane in range(LANES):
                    present = others[0, lane] != _NOWHERE
                    gap = weight * np.sqrt(np.float32(squares[lane]))
                    total[move, lane] += gap if present else np.float32(0)
                    shared[move, lane] += np.float32(present)
        for move in range(len(moves)):
            row = out[move, block * LANES : (block + 1) * LANES]
            for lane in range(len(row)):
                mean = total[move, lane] / shared[move, lane]
                row[lane] = mean if shared[move, lane] else np.inf
