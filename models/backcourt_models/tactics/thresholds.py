"""Find the evidence that tells a template's runs from ordinary play and from coincidences."""

from typing import NamedTuple

import numpy as np

from backcourt_models.arrays import Flags, Floats
from backcourt_models.tactics.corpus import Hits
from backcourt_models.tactics.template import Threshold

BLOCK_TICKS = 40
"""The best stretch in a usual 10 s of attacking sets the level of ordinary play."""
LEAST_SPREADS, SURE_SPREADS, WEAK_SHARE = 3.0, 5.5, 0.65
"""A run stands out from ordinary play by SURE_SPREADS. Where a play's usual run hardly does, this
share of that run's lead is enough, down to LEAST_SPREADS."""
LEAST_SHARES = 0.38, 0.48
"""A run also has a share of the usual run's lead, so that half of a striking play is no run. The
share is that of the poorest run to be expected, within these limits."""
LEAST_OF_USUAL = 0.22
"""It has this share of the usual run's evidence too, however far below zero ordinary play is."""
POOREST_RUN = 5.0
"""No run is expected more than this many of the runs' median deviations below the usual one."""
COINCIDENCES = 0.1
"""Real plays have more poor runs than a bell curve has. A threshold therefore reaches down to them
for as long as it lets in at most this many coincidences for each run."""
TAIL_HITS = 25
"""The best coincidences, of which this many show how quickly they become rarer."""
RUN_SPREAD = 0.22
"""Runs differ by about this share of their lead over ordinary play, until they show otherwise."""
GUESS_RUNS = 5
"""That guess counts as much as this many runs."""
GAP_TO_RUNS = 0.35
"""In clips or a practice, one play may fill most blocks. Its runs then show as a gap of this share
of the template's information between the usual block and a poor one."""
USUAL_BLOCKS = 10
USUAL_LEVEL, USUAL_SPREAD = -0.12, 0.06
"""With little ordinary play, as from a short practice, its level and spread are taken as these
shares of a template's information. The guess counts as much as USUAL_BLOCKS blocks."""


class Ordinary(NamedTuple):
    """The evidence that ordinary play gives for a template."""

    level: float
    spread: float

    def standardised(self, evidence: Floats) -> Floats:
        return (evidence - self.level) / self.spread


def ordinary_play(ticks: Flags, hits: Hits, information: float, runs: int = 0) -> Ordinary:
    """Read it off the lower ranks of a template's hits in some ticks, below those of its `runs`.

    A plain template is near everything and a striking one near nothing, so each has its own.
    """
    evidence = hits.evidence[ticks[(hits.start + hits.end) // 2]][runs:]
    blocks = min(max(ticks.sum() / BLOCK_TICKS - runs, 0), len(evidence))
    ranks = np.multiply(blocks, (0.16, 0.5, 0.84)).astype(int)
    high, level, low = evidence[ranks] if blocks >= 1 else (0, 0, 0)
    if level > 0 and level - low > GAP_TO_RUNS * information:
        above = int(np.count_nonzero(evidence > (level + low) / 2))
        return ordinary_play(ticks, hits, information, runs + above)
    # Unknown runs widen the upper side, and the scraps between other plays' runs the lower.
    spread = min(high - level, level - low)
    trust = blocks / (blocks + USUAL_BLOCKS)
    return Ordinary(
        float(trust * level + (1 - trust) * USUAL_LEVEL * information),
        float(max(trust * spread + (1 - trust) * USUAL_SPREAD * information, 1.0)),
    )


def threshold_for(hits: Hits, is_run: Flags, ordinary: Ordinary, seen: float) -> Threshold:
    """Find the evidence at which runs become likelier than coincidences.

    The runs' evidence is taken as a bell curve, and that of the other hits as an exponential tail.
    The hits are from the share `seen` of all attacks, and the rest hold coincidences too.
    """
    runs, others = hits.evidence[is_run], hits.evidence[~is_run][: TAIL_HITS + 1]
    middle = float(np.median(runs)) if len(runs) > 1 else np.inf
    lead = middle - ordinary.level
    margin = np.clip(
        WEAK_SHARE * lead, *np.multiply((LEAST_SPREADS, SURE_SPREADS), ordinary.spread)
    )
    if len(runs) < 2:
        return _at(ordinary.level + float(margin), ordinary)
    guess = (RUN_SPREAD * lead) ** 2
    variance = (((runs - middle) ** 2).sum() + GUESS_RUNS * guess) / (len(runs) + GUESS_RUNS)
    poorest = middle - POOREST_RUN * float(np.median(abs(runs - middle)))
    share = np.clip(poorest - ordinary.level, *np.multiply(LEAST_SHARES, lead))
    # A few runs resemble each other more than new ones will.
    least = ordinary.level + float(max(margin, share * len(runs) / (len(runs) + 1)))
    least = max(least, LEAST_OF_USUAL * middle)
    if len(others) <= TAIL_HITS or lead <= 0:
        return _at(least, ordinary)
    foot = float(others[-1])
    decay = max((float(np.median(others)) - foot) / np.log(2), ordinary.spread / 4)
    grid = np.linspace(min(foot, middle), middle, 200)
    odds = np.log(len(runs) / np.sqrt(2 * np.pi * variance)) - (grid - middle) ** 2 / variance / 2
    odds -= np.log(TAIL_HITS / seen / decay) - (grid - foot) / decay
    even = float(grid[min(int(np.searchsorted(odds, 0)), len(grid) - 1)])
    rare = foot + float(decay * np.log(TAIL_HITS / seen / (COINCIDENCES * len(runs))))
    even = min(even, max(rare, poorest))
    return Threshold(max(least, even), even, float(1 / (1 / decay + (middle - even) / variance)))


def _at(least: float, ordinary: Ordinary) -> Threshold:
    """A threshold for which there are too few runs or coincidences to compare them."""
    return Threshold(least, least - ordinary.spread, ordinary.spread)
