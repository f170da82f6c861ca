"""Fit a template to some runs: their average, and how much each of its parts says."""

from typing import Literal, NamedTuple

import numpy as np

from backcourt_models.arrays import Floats, kernel
from backcourt_models.tactics.alignment import Alignment, align
from backcourt_models.tactics.corpus import Corpus, Hits
from backcourt_models.tactics.samples import ABSENT, MIRROR, is_seen
from backcourt_models.tactics.template import IMPOSSIBLE, Template

USUAL_LIKENESS = 0.55
"""How alike a part and its player are in a real run, until the runs themselves show it."""
USUAL_RUNS = 5
"""That guess counts as much as this many runs."""
LIKENESS_VARIANCE = 0.05
"""How much the likeness varies between runs. It keeps a rare place from counting without limit."""
MOST_RUNS = 40
"""More runs than this change a template too little to be worth aligning."""
MARGIN_TICKS = 6
"""A run is sought this far around where it was, and a template grows by at most this at an end."""
SHORTEST_STEPS, LONGEST_STEPS = 16, 56
"""Plays last 4 to 14 s."""
FEWEST_FOR_EXTENT = 4
"""Fewer runs than this cannot show where a play begins and ends."""
FADED = 0.2
"""A play ends where its steps say less than this share of what its upper quartile of steps says."""
RETURN_TICKS, RETURNING = 8, 0.55
"""After a play its players return to their places, alike every time. Up to this many last steps
are taken for that where they say less than this share, so that a run is reported at its end."""

Placed = tuple[int, Alignment]
"""An alignment, and the tick of the corpus from which it counts."""
Extent = Literal["keep", "fit", "trim"]
"""Whether a new template keeps its steps, reaches as far as its runs resemble each other, or does
so and leaves out the players' return."""


class Fit(NamedTuple):
    """A template, and the runs that it was fitted to."""

    template: Template
    information: Floats
    """For each part, the evidence by which a run is expected to exceed an ordinary tick."""
    runs: Hits
    """Their evidence is what each gains from being one of those that were averaged."""

    def held_out(self, hits: Hits) -> Hits:
        """The template's hits, with the evidence that each would have as a new run."""
        gained = hits.overlaps(self.runs) @ self.runs.evidence
        return hits._replace(evidence=(hits.evidence - gained).astype(np.float32)).ranked()


def from_stretch(corpus: Corpus, start: int, end: int) -> tuple[Template, Floats]:
    """The template of a single run, and its information. Those who move most take the parts."""
    samples = corpus.samples[start : end + 1]
    players = samples[:, 1:]
    activity = (is_seen(players) * (0.05 + np.hypot(players[..., 2], players[..., 3]))).sum(axis=0)
    means = samples[:, [0, *(1 + np.argsort(-activity, kind="stable")[: corpus.parts])], :4]
    return _weighted(means, _ordinary_likeness(corpus.background, means.copy()), 0.0, 0)


def fit(corpus: Corpus, template: Template, runs: Hits, extent: Extent) -> Fit | None:
    """Average the runs, each aligned with an earlier template. None if none can be aligned."""
    from scipy.ndimage import gaussian_filter1d  # slow to import, and opening a model needs no fit

    runs, alignments = _aligned(corpus, template, runs.select(slice(MOST_RUNS)))
    if not runs.size:
        return None
    stacked, core = _stacked(corpus, alignments)
    means, likeness, held_out = _averaged(stacked)

    seen = is_seen(stacked)
    counts = gaussian_filter1d(seen.sum(axis=0).astype(float), 1.5, axis=0)
    usual = gaussian_filter1d(held_out.sum(axis=0), 1.5, axis=0) / counts.clip(min=1e-6)
    ordinary = _ordinary_likeness(corpus.background, means)
    kept = core
    if extent != "keep" and len(stacked) >= FEWEST_FOR_EXTENT:
        weights = _weighted(means, ordinary, usual, len(stacked) - 1)[0].weights
        says = (weights * (usual - ordinary[0]) * seen.mean(axis=0)).sum(axis=1)
        says /= max(np.quantile(says[core], 0.75), 1e-6)
        kept = _best_span(says - FADED)
        if extent == "trim":
            tail = says[kept][SHORTEST_STEPS:][-RETURN_TICKS:]
            lost = np.concatenate([[0], np.cumsum(RETURNING - tail[::-1])])
            kept = slice(kept.start, kept.stop - int(lost.argmax()))
    new, information = _weighted(means[kept], ordinary[:, kept], usual[kept], len(stacked) - 1)
    gained = ((likeness - held_out)[:, kept] * new.weights).sum(axis=(1, 2))
    return Fit(new, information, runs._replace(evidence=gained))


def halves(corpus: Corpus, template: Template, runs: Hits) -> list[Hits]:
    """Divide some runs along the way in which they differ most: their first principal component."""
    runs, alignments = _aligned(corpus, template, runs.select(slice(2 * MOST_RUNS)))
    stacked, _ = _stacked(corpus, alignments)
    means, likeness, _ = _averaged(stacked)
    errors = ((stacked - means) * np.sqrt(likeness)[..., None]).reshape(len(stacked), -1)
    side = np.linalg.svd(errors - errors.mean(axis=0), full_matrices=False)[0][:, 0] > 0
    return [runs.select(side == side[0]), runs.select(side != side[0])]


def _aligned(corpus: Corpus, template: Template, runs: Hits) -> tuple[Hits, list[Placed]]:
    """Those of some runs that can be aligned with a template, and their alignments."""
    alignments = {}
    for index, (start, end) in enumerate(zip(runs.start.tolist(), runs.end.tolist(), strict=True)):
        first, stop = corpus.attack_at(end)
        first, stop = max(first, start - MARGIN_TICKS), min(stop, end + MARGIN_TICKS)
        alignment = align(template, corpus.samples[first:stop])
        if alignment.evidence > IMPOSSIBLE / 2:
            alignments[index] = first, alignment
    return runs.select(np.array(list(alignments), np.int64)), list(alignments.values())


def _stacked(corpus: Corpus, alignments: list[Placed]) -> tuple[Floats, slice]:
    """The runs at their mean tempo, with a margin at each end, and the steps between the margins.

    The shape is (runs, steps, 1 + parts, 4).
    """
    steps = len(alignments[0][1].ticks)
    wide, times = np.arange(-MARGIN_TICKS, steps + MARGIN_TICKS), []
    for first, alignment in alignments:
        taken = np.flatnonzero(alignment.ticks >= 0)
        ticks = first + alignment.ticks[taken]
        # Beyond its ends, a run is taken to go on half-way between its own tempo and the usual.
        pace = np.sqrt((ticks[-1] - ticks[0]) / max(taken[-1] - taken[0], 1))
        beyond = np.minimum(wide - taken[0], 0) + np.maximum(wide - taken[-1], 0)
        times.append(np.interp(wide, taken, ticks) + pace * beyond)
    usual = np.mean([own - own[0] for own in times], axis=0)
    grid = np.arange(0, usual[-1] + 0.01)
    core = slice(*np.searchsorted(grid, usual[[MARGIN_TICKS, -1 - MARGIN_TICKS]] + (-0.5, 0.5)))

    stacked = np.full((len(times), len(grid), 1 + corpus.parts, 4), ABSENT, np.float32)
    for run, own, (first, alignment) in zip(stacked, times, alignments, strict=True):
        ticks = np.interp(grid, usual, own).round().astype(int)
        start, stop = corpus.attack_at(first)
        usable = (start <= ticks) & (ticks < stop)
        in_play = corpus.settled[ticks.clip(start, stop - 1)]
        in_play[core] |= not in_play[core].any()
        samples = corpus.samples[ticks[usable & in_play]][:, alignment.rows, :4]
        run[usable & in_play] = samples * MIRROR[:4] if alignment.mirrored else samples
    return stacked, core


def _averaged(stacked: Floats) -> tuple[Floats, Floats, Floats]:
    """The runs' mean, in which strays count little, and each run's likeness to it.

    The last array has each run's likeness to the mean of the others.
    """
    seen = is_seen(stacked)
    likeness = seen.astype(np.float32)
    for _ in range(3):
        shares = likeness[..., None]
        total, count = (stacked * shares).sum(axis=0), shares.sum(axis=0)
        means = np.where(count > 0, total / count.clip(min=1e-9), np.float32(ABSENT))
        likeness = seen.astype(np.float32) / (1 + ((stacked - means) ** 2).sum(axis=3))
    others = (total - stacked * shares) / (count - shares).clip(min=1e-6)
    held_out = seen / (1 + ((stacked - others) ** 2).sum(axis=3))
    return means, likeness, np.where(seen.sum(axis=0) > 1, held_out, USUAL_LIKENESS * seen)


def _best_span(values: Floats) -> slice:
    """The stretch of a play's length that has the greatest sum."""
    sums = np.concatenate([[0], np.cumsum(values)])
    lengths, worth = np.arange(len(sums)) - np.arange(len(sums))[:, None], sums - sums[:, None]
    allowed = (min(SHORTEST_STEPS, len(values)) <= lengths) & (lengths <= LONGEST_STEPS)
    return slice(*divmod(int(np.where(allowed, worth, -np.inf).argmax()), len(sums)))


def _weighted(
    means: Floats, ordinary: Floats, observed: Floats | float, runs: int
) -> tuple[Template, Floats]:
    """Weigh each part at each step by how well its likeness tells runs from ordinary play.

    This is Fisher's linear discriminant. A player who wanders, or who stands where someone always
    stands, gets next to no weight, and the cost lies half-way between the two likenesses.
    """
    level, variance = ordinary
    guess = np.maximum(USUAL_LIKENESS, level)
    lead = ((observed * runs + guess * USUAL_RUNS) / (runs + USUAL_RUNS) - level).clip(min=0)
    weights = is_seen(means) * lead / (variance + LIKENESS_VARIANCE)
    return Template.of(means, weights, weights * (level + lead / 2)), (weights * lead).sum(axis=0)


@kernel(fastmath=True)
def _ordinary_likeness(background: Floats, means: Floats) -> Floats:
    """Shape (2, steps, 1 + parts): the mean and the variance of each likeness in ordinary play."""
    moments = np.zeros((2, len(means), means.shape[1]), np.float32)
    nearest = np.empty(background.shape[2], np.float32)
    for step in range(len(means)):
        for part in range(means.shape[1]):
            a, b, c, d = means[step, part]
            nearest.fill(-IMPOSSIBLE)
            for row in range(1, len(background)) if part else range(1):
                x, y, u, v = (
                    background[row, 0],
                    background[row, 1],
                    background[row, 2],
                    background[row, 3],
                )
                for i in range(len(nearest)):
                    apart = (x[i] - a) ** 2 + (y[i] - b) ** 2 + (u[i] - c) ** 2 + (v[i] - d) ** 2
                    nearest[i] = min(nearest[i], apart)
            count = total = squares = np.float32(0)
            for i in range(len(nearest)):
                likeness = np.float32(1) / (np.float32(1) + nearest[i])
                count += np.float32(nearest[i] < np.float32(ABSENT**2))
                total, squares = total + likeness, squares + likeness * likeness
            mean = total / (count or 1)
            moments[0, step, part] = mean
            moments[1, step, part] = abs(squares / (count or 1) - mean * mean)
    return moments
