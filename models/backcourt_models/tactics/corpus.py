"""The corpus: the samples of many attacks laid end to end, and the search for runs in them."""

from collections.abc import Sequence
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np

from backcourt_models.arrays import Flags, Floats, Ints, kernel
from backcourt_models.attack import MOVE_TICKS, TICK_MS, AttackTracks, places_of
from backcourt_models.cores import on_all_cores
from backcourt_models.messages import Side
from backcourt_models.move import Move
from backcourt_models.sport import Sport
from backcourt_models.tactics.alignment import scan
from backcourt_models.tactics.samples import (
    ABSENT,
    MIRROR,
    in_metres,
    is_seen,
    samples_of,
    velocities,
)
from backcourt_models.tactics.template import IMPOSSIBLE, Template, lay_out

UP_COURT_M = 2.0
"""A team is in attack while its players are on average this far into the other half."""
FARTHEST_M = 17.0
"""And while nobody is further from the end line than this, as a substitute on his way in is."""
ARRIVING_SPEED = 0.8
"""In m/s. Until its players first approach the goal more slowly on average, a team is arriving."""
LEAVING_SPEED = 0.5
"""In m/s. Once they move away from it faster than this for good, the team is leaving."""
BACKGROUND_TICKS = 256
"""This many ticks, on both flanks, show what ordinary play looks like."""
PIECE_TICKS = 6_000
"""A search shares pieces of this size among the cores."""
SHARED = 0.3
"""Two stretches are the same run if they share more than this share of the shorter one."""


class Hits(NamedTuple):
    """Stretches that resemble a template, best first. Each array has an element for each."""

    evidence: Floats
    start: Ints
    end: Ints
    """The last tick of the stretch."""
    mirrored: Flags

    @property
    def size(self) -> int:
        return len(self.evidence)

    def select(self, which: Flags | Ints | slice) -> Hits:
        return Hits(self.evidence[which], self.start[which], self.end[which], self.mirrored[which])

    def ranked(self) -> Hits:
        return self.select(np.argsort(-self.evidence, kind="stable"))

    def overlaps(self, others: Hits) -> Flags:
        """Shape (hits, others): which of the two are the same run."""
        start, end = self.start[:, None], self.end[:, None]
        shared = np.minimum(end, others.end) - np.maximum(start, others.start)
        return np.asarray(shared > SHARED * np.minimum(end - start, others.end - others.start))

    def among(self, others: Hits) -> Flags:
        """For each hit, whether it is one of some others."""
        return np.asarray(self.overlaps(others).any(axis=1))

    def apart_from(self, others: Hits) -> Hits:
        """The hits that are none of some others."""
        return self.select(~self.among(others))

    def within(self, ticks: Ints) -> Hits:
        """The same hits in the part of their corpus that has these ticks."""
        return self._replace(start=ticks.searchsorted(self.start), end=ticks.searchsorted(self.end))

    def outside(self, taken: Flags) -> Hits:
        """The hits that lie mostly outside the ticks that are taken."""
        before = np.concatenate([[0], np.cumsum(taken)])
        return self.select(
            before[self.end] - before[self.start] <= SHARED * (self.end - self.start)
        )

    def mark(self, taken: Flags) -> None:
        """Set the ticks of the hits in a mask."""
        for start, end in zip(self.start.tolist(), self.end.tolist(), strict=True):
            taken[start : end + 1] = True


def hits_at(starts: Sequence[int] | Ints, ends: Sequence[int] | Ints) -> Hits:
    """Stretches whose evidence is not known yet."""
    first, last = np.array(starts, np.int64), np.array(ends, np.int64)
    return Hits(np.zeros(len(first), np.float32), first, last, np.zeros(len(first), bool))


def joined(parts: Sequence[Hits]) -> Hits:
    """Several sets of hits as one, in the order given."""
    return Hits(*map(np.concatenate, zip(hits_at([], []), *parts, strict=True)))


class Corpus:
    """Ticks are numbered through all of the attacks."""

    def __init__(self, samples: Floats, firsts: Flags, settled: Flags, parts: int) -> None:
        self.samples = samples
        self.firsts = firsts
        """Marks the first tick of each attack."""
        self.settled = settled
        """Marks the ticks at which the team is in position and the ball is in play."""
        self.parts = parts
        """How many players a template has."""
        self.share = 1.0
        """How much of all that is trained on this corpus is."""
        self._bounds = np.append(np.flatnonzero(firsts), len(firsts))

    @classmethod
    def of_attacks(cls, attacks: Sequence[AttackTracks], sport: Sport) -> Corpus:
        """The offence in some attacks. Pieces of one attack that follow each other are joined."""
        numbers = np.cumsum([not _continues(attacks, index) for index in range(len(attacks))])
        wholes = [
            [attack for _, attack in pieces]
            for _, pieces in groupby(zip(numbers, attacks, strict=True), lambda each: each[0])
        ]
        ticks = sum(len(attack.holder) for attack in attacks)
        samples = np.empty(
            (ticks, *samples_of(attacks[0].places, sport, "offence").shape[1:]), "f4"
        )
        firsts, settled, start = np.zeros(ticks, bool), np.zeros(ticks, bool), 0
        for pieces in wholes:
            own = samples_of(np.concatenate([each.places for each in pieces]), sport, "offence")
            span = slice(start, start + len(own))
            samples[span], firsts[start], settled[span] = own, True, _settled(own, pieces, sport)
            start = span.stop
        return cls(samples, firsts, settled, sport.outfield)

    @classmethod
    def of_moves(cls, moves: Sequence[Move], sport: Sport, side: Side) -> Corpus:
        """One side of some moves. Move k begins at tick k * MOVE_TICKS."""
        samples = np.concatenate([samples_of(places_of(move), sport, side) for move in moves])
        firsts = np.arange(len(samples)) % MOVE_TICKS == 0
        return cls(samples, firsts, np.ones(len(samples), bool), sport.outfield)

    def __len__(self) -> int:
        return len(self.samples)

    def part(self, ticks: Ints) -> Corpus:
        """The corpus of some whole attacks."""
        part = Corpus(self.samples[ticks], self.firsts[ticks], self.settled[ticks], self.parts)
        part.share = self.share * len(part) / len(self)
        return part

    def without_ball(self) -> Corpus:
        blind = self.part(np.arange(len(self)))
        blind.samples[:, 0] = *[ABSENT] * 4, 4 * ABSENT**2
        return blind

    def attack_at(self, tick: int) -> tuple[int, int]:
        """The first tick of the attack that holds a tick, and one past its last."""
        index = int(self._bounds.searchsorted(tick, "right"))
        return int(self._bounds[index - 1]), int(self._bounds[index])

    @cached_property
    def background(self) -> Floats:
        """Samples of ordinary play, with the shape (rows, 4, samples)."""
        ticks = np.flatnonzero(self.settled) if self.settled.any() else np.arange(len(self))
        some = self.samples[ticks[np.linspace(0, len(ticks) - 1, BACKGROUND_TICKS).astype(int)]]
        return np.concatenate([some, some * MIRROR])[..., :4].transpose(1, 2, 0).copy()

    @cached_property
    def has_ball(self) -> bool:
        return bool(is_seen(self.samples[:, 0]).any())

    def search(
        self, templates: Sequence[Template], *, rough_in: Flags | None = None, partial: bool = False
    ) -> list[Hits]:
        """For each template, the stretches that resemble it more than any that overlap them.

        A rough search looks only at every second one of the ticks that are marked, and at each
        template's outline. A partial one lets a stretch end at any step of the template.
        """
        stride, ticks = 1, np.arange(len(self))
        if rough_in is not None:
            stride, ticks = 2, 2 * np.flatnonzero(rough_in[::2])
        table = lay_out(templates, rough=stride > 1)
        if partial:
            table.spans[:, 1] = table.spans[:, 0]
        firsts = np.diff(ticks, prepend=-2 * stride) > stride
        firsts |= self.firsts[ticks] | self.firsts[ticks + 1 - stride]
        starts = np.flatnonzero(firsts)
        cuts = starts[np.unique(starts // PIECE_TICKS, return_index=True)[1]][1:]

        def search_piece(ticks: Ints, firsts: Flags) -> list[Hits]:
            own = []
            for evidence, starts, mirrored in zip(
                *scan(table, self.samples.take(ticks, axis=0), firsts), strict=True
            ):
                ends = _peaks(evidence, starts)
                own.append(
                    Hits(stride * evidence[ends], ticks[starts[ends]], ticks[ends], mirrored[ends])
                )
            return own

        pieces = zip(np.split(ticks, cuts), np.split(firsts, cuts), strict=True)
        found = (on_all_cores if len(cuts) else map)(lambda piece: search_piece(*piece), pieces)
        return [joined(hits).ranked() for hits in zip(*found, strict=True)]


def _continues(attacks: Sequence[AttackTracks], index: int) -> bool:
    before, own = attacks[index - 1], attacks[index]
    return (before.match, before.team, before.end_ms + TICK_MS) == (own.match, own.team, own.t_ms)


def _settled(samples: Floats, pieces: Sequence[AttackTracks], sport: Sport) -> Flags:
    """Leave out the team's arrivals and retreats, and from a shot until it has the ball again."""
    present = is_seen(samples[:, 1:]).sum(axis=1)
    along = in_metres(samples, sport)[:, 1:, 0]
    depths = np.nansum(along, axis=1) / present.clip(min=1)
    speeds = np.nansum(velocities(samples)[..., 0], axis=1) / present.clip(min=1)
    speeds[:2] = speeds[min(2, len(speeds) - 1)]  # the first two lack the ticks before them
    settled: Flags = (depths > sport.length / 2 + UP_COURT_M) & (2 * present > present.max())
    settled &= ~(along < sport.length - FARTHEST_M).any(axis=1)
    for start, stop in np.flatnonzero(np.diff(settled, prepend=False, append=False)).reshape(-1, 2):
        arrived = np.logical_or.accumulate(speeds[start:stop] < ARRIVING_SPEED)
        staying = np.logical_or.accumulate(speeds[start:stop][::-1] > -LEAVING_SPEED)[::-1]
        settled[start:stop] = arrived & staying
    held = np.concatenate([piece.holders for piece in pieces]) >= 0
    for t_ms in (t_ms for piece in pieces for t_ms in piece.shots_ms):
        after = max((t_ms - pieces[0].t_ms) // TICK_MS + 1, 0)
        settled[after:] &= np.logical_or.accumulate(held[after:])
    return settled


@kernel()
def _peaks(evidence: Floats, starts: Ints) -> Ints:
    """The last ticks of the best runs: none shares its middle with a better one next to it."""
    ends, count = np.empty(len(evidence), np.int64), 0
    for tick in range(len(evidence)):
        if evidence[tick] < IMPOSSIBLE / 2:
            continue
        inner = starts[tick] + SHARED * (tick - starts[tick])
        kept = count
        while kept and inner < ends[kept - 1] and evidence[ends[kept - 1]] < evidence[tick]:
            kept -= 1
        if not kept or inner >= ends[kept - 1]:
            ends[kept], count = tick, kept + 1
    return ends[:count]
