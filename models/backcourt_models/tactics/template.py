"""The template: how a tactic is run, step by step, and how much evidence it takes to name it.

A template has a *part* for the ball and for each player, and a *step* for each tick of a run at the
usual tempo. At every step, each part is compared with whichever player resembles it most.
"""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from backcourt_models.arrays import Floats, Ints, on_cache_line
from backcourt_models.tactics.samples import MIRROR, PLAYERS

SLACK = 0.2
"""A run may lack this share of a template's steps at its start, and again at its end."""
FEWEST_STEPS, MOST_STEPS = 4, 128
MOST_SURE = 0.995
"""A few hundred training attacks cannot vouch for a higher confidence."""
IMPOSSIBLE = -1e6
"""The evidence of an alignment that does not exist."""
VECTOR_CELLS = 16
"""A table is padded to a multiple of this, so that no cell is left for a slow scalar loop."""
FIRST_CELL = VECTOR_CELLS
"""Each cell looks back at the two before it, so a table begins with some that are never used."""
OUTLINE_PLAYERS = 3
"""At a usual step, three players have five sixths of all players' weight."""

SQUARE, WEIGHT = 4, 5
"""After the four numbers of its mean, a part has these two in a table."""


class Threshold(NamedTuple):
    """What a template's evidence means."""

    least: float
    """The least evidence of a run."""
    even: float
    """The evidence that is as likely to be a coincidence as a run."""
    width: float
    """The further evidence with which the odds of a run grow by a factor of e."""
    call: float = math.inf
    """The evidence at which a run that is still under way is called."""

    def confidence(self, evidence: float) -> float:
        """The chance that a stretch with this evidence is a run of the tactic."""
        return min((1 + math.tanh((evidence - self.even) / self.width / 2)) / 2, MOST_SURE)


UNCALIBRATED = Threshold(math.inf, 0.0, 1.0)


class Template(Struct, frozen=True, dict=True):
    """One way of running a tactic, on the left flank. Arrays are little-endian float32."""

    parts: int
    """How many players it has. The ball is one more part, and comes first."""
    packed: bytes
    """For each step and part: the four numbers of its mean sample, its weight, and its cost."""
    with_ball: Threshold = UNCALIBRATED
    without_ball: Threshold = UNCALIBRATED
    call_confidence: float = 0.0
    """The chance that a call is followed by the whole play."""

    def __post_init__(self) -> None:
        steps, rest = divmod(len(self.packed), (1 + max(self.parts, 0)) * 6 * 4)
        if rest or not (0 < self.parts <= PLAYERS and FEWEST_STEPS <= steps <= MOST_STEPS):
            raise ValueError("a template does not have every part at every step")
        if not min(self.with_ball.width, self.without_ball.width) > 0:
            raise ValueError("a template's threshold has no width")

    @classmethod
    def of(cls, means: Floats, weights: Floats, costs: Floats) -> Template:
        """Make a template that has no thresholds yet."""
        table = np.dstack([means[..., :4], weights, costs]).astype("<f4")
        return cls(means.shape[1] - 1, table.tobytes())

    @cached_property
    def numbers(self) -> Floats:
        """What is packed, with the shape (steps, 1 + parts, 6)."""
        return np.frombuffer(self.packed, "<f4").reshape(-1, 1 + self.parts, 6)

    @property
    def steps(self) -> int:
        return len(self.numbers)

    @property
    def means(self) -> Floats:
        return self.numbers[..., :4]

    @property
    def weights(self) -> Floats:
        """The evidence that a part gives at a step for a perfect likeness."""
        return self.numbers[..., 4]

    @property
    def costs(self) -> Floats:
        """The evidence that a part takes away at a step, so that ordinary play loses evidence."""
        return self.numbers[..., 5]

    @property
    def outline(self) -> Floats:
        """Every second step of `numbers`, with the ball and the players who weigh most in it."""
        players = 1 + np.argsort(-self.weights[::2, 1:], axis=1, kind="stable")[:, :OUTLINE_PLAYERS]
        parts = np.pad(players, ((0, 0), (1, 0)))
        return np.take_along_axis(self.numbers[::2], parts[..., None], axis=1)

    @cached_property
    def table(self) -> TemplateTable:
        """The template laid out alone."""
        return lay_out([self])

    def mirrored(self) -> Template:
        """The same template on the other flank."""
        numbers = self.numbers * np.array([*MIRROR[:4], 1, 1])
        return replace(self, packed=numbers.astype("<f4").tobytes())

    def threshold(self, has_ball: bool) -> Threshold:
        return self.with_ball if has_ball else self.without_ball


class TemplateTable(NamedTuple):
    """Templates laid out for the kernels, with one *cell* for each step on each flank.

    Variant 2k is template k as it is stored, and variant 2k + 1 is its mirror image. A step's two
    cells share one *column* of numbers. From FIRST_CELL on come the cells of all the columns as
    they are stored, and then those of their mirror images.
    """

    parts: Floats
    """Shape (1 + parts, 6, columns). A part's first four numbers are its mean times -2."""
    costs: Floats
    """Shape (2, columns): the ball's cost, and that of all players together."""
    entries: Floats
    """For each cell, 0 if a run may start there, and otherwise IMPOSSIBLE."""
    spans: Ints
    """For each variant: its first cell, the first at which a run may end, and one past its last."""
    thresholds: Floats
    """Shape (2, cells), without the ball and then with it: `Threshold.least` in the cells at which
    a run may end, and `Threshold.call` in those before."""


def lay_out(templates: Sequence[Template], *, rough: bool = False) -> TemplateTable:
    """Put templates into one table, or for a rough search their outlines."""
    kept = [each.outline if rough else each.numbers for each in templates]
    columns = -(-sum(1 + len(numbers) for numbers in kept) // VECTOR_CELLS) * VECTOR_CELLS
    table = np.zeros((max((numbers.shape[1] for numbers in kept), default=2), 6, columns), "f4")
    table[1, 5] = -IMPOSSIBLE
    entries = np.full(FIRST_CELL + 2 * columns, IMPOSSIBLE, np.float32)
    thresholds = np.full((2, len(entries)), -IMPOSSIBLE, np.float32)
    spans, stop = [], 0
    for template, numbers in zip(templates, kept, strict=True):
        first, slack = stop + 1, int(SLACK * len(numbers))  # a dead cell parts it from the last
        stop = first + len(numbers)
        late = stop - 1 - slack
        table[: numbers.shape[1], :, first:stop] = numbers.transpose(1, 2, 0)
        for shift in (FIRST_CELL, FIRST_CELL + columns):
            spans.append((shift + first, shift + late, shift + stop))
            entries[shift + first : shift + first + 1 + slack] = 0
            for has_ball, own in enumerate(thresholds[:, shift:]):
                limits = template.threshold(bool(has_ball))
                own[first:late] = min(limits.call, -IMPOSSIBLE)
                own[late:stop] = min(limits.least, -IMPOSSIBLE)
    means, weights, costs = table[:, :4], table[:, 4:5], table[:, 5]
    squares = 1 + (means * means).sum(axis=1, keepdims=True)
    return TemplateTable(
        on_cache_line(np.concatenate([-2 * means, squares, weights], axis=1)),
        np.array([costs[0], costs[1:].sum(axis=0)]),
        entries,
        np.array(spans, np.int64).reshape(-1, 3),
        thresholds,
    )
