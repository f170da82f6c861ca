"""Made-up ordinary play, which sets a floor under the thresholds of a taught play.

A practice holds no ordinary play, and so cannot show how much of a play that already is.
"""

from functools import cache

import numpy as np
from msgspec.structs import replace
from scipy.ndimage import gaussian_filter1d

from backcourt_models.arrays import Doubles
from backcourt_models.sport import Sport
from backcourt_models.tactics.corpus import Corpus
from backcourt_models.tactics.samples import samples_of
from backcourt_models.tactics.template import Template, Threshold

TICKS = 20_000
"""About two matches' attacking."""
SWAY_M, SWAY_TICKS = 0.8, 3.5
"""Players usually stray this far from their spots, and keep a direction for about this long."""
MOOD_TICKS, LIVELIEST = 10.0, 3.0
"""For about this long a player strays more or less than usual, by at most this factor."""
HOLD_TICKS = 6
"""The ball changes hands this often, and goes to the backs most."""


def above_idle_play(template: Template, sport: Sport) -> Template:
    """Raise a template's thresholds to what players reach who only move about their spots."""

    def raised(threshold: Threshold, corpus: Corpus) -> Threshold:
        floor = float(corpus.search([template])[0].evidence[0])
        if floor <= threshold.least:
            return threshold
        return Threshold(
            floor, floor - threshold.width, threshold.width, max(threshold.call, floor)
        )

    idle = _idle_play(sport)
    return replace(
        template,
        with_ball=raised(template.with_ball, idle),
        without_ball=raised(template.without_ball, idle.without_ball()),
    )


@cache
def _idle_play(sport: Sport) -> Corpus:
    rng, (right, depth) = np.random.default_rng(0), np.transpose(sport.attack_spots)

    def noise(axes: int, ticks: float) -> Doubles:
        smooth = gaussian_filter1d(rng.normal(size=(TICKS, sport.players, axes)), ticks, axis=0)
        return np.asarray(smooth / smooth.std())

    players = np.full((TICKS, sport.players, 2), np.nan)
    players[:, : sport.outfield] = np.column_stack([sport.length - depth, sport.width / 2 - right])
    players += SWAY_M * noise(2, SWAY_TICKS) * np.exp(noise(1, MOOD_TICKS)).clip(max=LIVELIEST)
    holders = rng.choice(sport.outfield, TICKS, p=depth / depth.sum()).repeat(HOLD_TICKS)
    ball = players[np.arange(TICKS), holders[:TICKS]]
    places = np.concatenate([ball[:, None], players], axis=1).astype(np.float32)
    samples = samples_of(places, sport, "offence")
    return Corpus(samples, np.arange(TICKS) == 0, np.ones(TICKS, bool), sport.outfield)
