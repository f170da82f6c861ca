"""Raise the thresholds of a taught play that has been set against too little ordinary play.

A practice holds no ordinary play, and so cannot show how much of a play that already is. Made-up
idle play stands in for it.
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
from backcourt_offline.training.growth import Group

KNOWN_TICKS = 1500, 6000
"""Up to the first number of ticks outside any run, a corpus shows nothing of ordinary play. From
the second, which is most of a match, it shows enough."""
SAFE_SHARE = 0.6
"""While ordinary play is unknown, a run needs this share of the examples' lead over it."""
LIVELIER = 0.4
"""It must then also beat the best of idle play by this share, because a match is livelier."""
MOST_CAUTIOUS = 0.8
"""Neither asks for more than this share of a perfect run's evidence, so an example stays a run."""

TICKS = 20_000
"""Idle play lasts about as long as two matches' attacking."""
SWAY_M, SWAY_TICKS = 0.8, 3.5
"""Players usually stray this far from their spots, and keep a direction for about this long."""
MOOD_TICKS, LIVELIEST = 10.0, 3.0
"""For about this long a player strays more or less than usual, by at most this factor."""
HOLD_TICKS = 6
"""The ball changes hands this often, and goes to the backs most."""


def with_caution(template: Template, group: Group, ordinary_ticks: int, sport: Sport) -> Template:
    """A group's template, with thresholds that are safe after so much ordinary play."""
    doubt = float(np.interp(ordinary_ticks, KNOWN_TICKS, (1, 0)))
    runs, level = group.hits.evidence[group.hits.among(group.fit.runs)], group.ordinary.level
    usual = np.median(runs) if len(runs) > 1 else group.fit.information.sum() / 2
    safe, least = float(level + SAFE_SHARE * (usual - level)), group.threshold.least
    factor = 1 + doubt * (safe / least - 1) if 0 < least < safe else 1

    def raised(threshold: Threshold, idle: Corpus) -> Threshold:
        best_idle = float(idle.search([template])[0].evidence[0])
        perfect = float((template.weights - template.costs)[:, 0 if idle.has_ball else 1 :].sum())
        cautious = max(factor * threshold.least, (1 + doubt * LIVELIER) * best_idle)
        floor = max(best_idle, min(cautious, MOST_CAUTIOUS * perfect))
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
