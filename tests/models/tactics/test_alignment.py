"""The streaming kernel against subsequence time warping as a textbook would write it."""

from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from backcourt_models.tactics.alignment import OFF_TEMPO, align, scan
from backcourt_models.tactics.samples import ABSENT, MIRROR, PLAYERS
from backcourt_models.tactics.template import IMPOSSIBLE, SLACK, Template, lay_out

seeds = st.integers(0, 10**6)


def with_squares(numbers):
    return np.dstack([numbers, (numbers**2).sum(axis=2)]).astype(np.float32)


def random_samples(rng, ticks):
    return with_squares(rng.normal(size=(ticks, 1 + PLAYERS, 4)))


def random_template(rng, steps, parts=3):
    weights = rng.uniform(1, 4, (steps, 1 + parts))
    return Template.of(rng.normal(size=(steps, 1 + parts, 4)), weights, 0.4 * weights)


def scanned(templates, samples):
    return scan(lay_out(templates), samples, np.arange(len(samples)) == 0)


def reference(template, samples):
    """The evidence of the best run that ends at each tick, on the template's own flank."""
    slack = int(SLACK * template.steps)

    def gain(step, tick):
        apart = ((template.means[step, :, None] - samples[tick, :, :4]) ** 2).sum(axis=2)
        nearest = np.append(apart[0, 0], apart[1:, 1:].min(axis=1))
        gains = template.weights[step] / (1 + nearest) - template.costs[step]
        return gains.sum() if samples[tick, 0, 0] != ABSENT else gains[1:].sum()

    @cache
    def best(step, tick):
        if step < 0 or tick < 0:
            return -np.inf
        own = gain(step, tick)
        return max(
            own if step <= slack else -np.inf,
            best(step - 1, tick - 1) + own,
            best(step - 2, tick - 1) + gain(step - 1, tick) + own - OFF_TEMPO,
            best(step - 1, tick - 2) + (gain(step, tick - 1) + own) / 2 - OFF_TEMPO,
        )

    last_steps = range(template.steps - 1 - slack, template.steps)
    return np.array([max(best(step, tick) for step in last_steps) for tick in range(len(samples))])


@given(seeds, st.integers(4, 14), st.booleans(), st.sets(st.integers(1, PLAYERS), max_size=2))
def test_the_evidence_is_that_of_the_definition(seed, steps, has_ball, unseen):
    rng = np.random.default_rng(seed)
    template, samples = random_template(rng, steps), random_samples(rng, 20)
    samples[:, [*unseen] if has_ball else [0, *unseen]] = with_squares(np.full((20, 1, 4), ABSENT))
    expected = np.maximum(reference(template, samples), reference(template.mirrored(), samples))
    evidence = scanned([random_template(rng, 9, parts=5), template], samples)[0][1]
    possible = np.isfinite(expected)
    assert evidence[possible] == pytest.approx(expected[possible], abs=0.01)
    assert (evidence[~possible] < IMPOSSIBLE / 2).all()


@given(seeds)
def test_neither_the_flank_nor_who_is_who_changes_the_evidence(seed):
    rng = np.random.default_rng(seed)
    template, samples = random_template(rng, 8), random_samples(rng, 24)
    swapped = samples * MIRROR
    swapped[:, 1:] = [rng.permutation(players) for players in swapped[:, 1:]]
    (evidence, _, flank), (again, _, other) = (scanned([template], s) for s in (samples, swapped))
    assert again[0, 8:] == pytest.approx(evidence[0, 8:], abs=0.01)
    assert (flank[0, 8:] != other[0, 8:]).all()


@pytest.mark.parametrize("tempo", [0.6, 1, 1.7])
def test_a_run_is_found_at_any_tempo_with_its_players(tempo):
    rng = np.random.default_rng(0)
    paths = np.linspace(*3 * rng.normal(size=(2, 4, 4)), 20)
    template = Template.of(paths, np.full((20, 4), 3.0), np.full((20, 4), 1.5))
    numbers, rows, ticks = (
        4 * rng.normal(size=(70, 1 + PLAYERS, 4)),
        [0, 5, 2, 6],
        round(20 / tempo),
    )
    numbers[15 : 15 + ticks, rows] = np.linspace(paths[0], paths[-1], ticks)

    found = align(template, with_squares(numbers))

    assert (found.rows.tolist(), found.mirrored) == (rows, False)
    assert found.ticks[found.ticks >= 0][[0, -1]] == pytest.approx([15, 14 + ticks], abs=1)


def test_no_run_reaches_back_into_the_attack_before():
    rng = np.random.default_rng(1)
    template, samples = random_template(rng, 6), random_samples(rng, 40)
    together = scan(template.table, samples, np.arange(40) % 20 == 0)
    alone = scanned([template], samples[20:])
    assert together[0][0, 24:] == pytest.approx(alone[0][0, 4:])
    assert (together[1][0, 24:] == 20 + alone[1][0, 4:]).all()
