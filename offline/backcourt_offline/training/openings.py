"""Learn how each tactic unfolds, and from moves that were left out, when to call it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_expit

from backcourt_models.arrays import Doubles, Flags, Floats, Ints, kernel
from backcourt_models.calling import CALL, NO_CALL, blank_evidence, decide, weigh
from backcourt_models.glance import NUMBERS, PARTS, glances_of, mirrored
from backcourt_models.model import TacticModel
from backcourt_models.move import MOVE_FRAMES, Move
from backcourt_models.move_codec import unpack_move
from backcourt_models.openings import (
    PHASE_FRAMES,
    PHASES,
    TICK_MS,
    Chains,
    Manner,
    Openings,
    Script,
    chains_of,
    curves_of,
)
from backcourt_models.rules import ReachRule, closest_views
from backcourt_models.shape import ShapeDistance, traces_of
from backcourt_models.silhouette import NOISE
from backcourt_models.sport import Sport


class Aim(NamedTuple):
    """What calls are wanted in a sport."""

    weights: dict[str, float]
    """How much each part of a glance counts. Its numbers overlap, so none counts over 1."""
    ordinary: int
    """Curves for play in general, on each flank. The more, the less of a tactic is news."""
    memory: float
    earliest_ms: int
    """How long before the release a call may be made."""
    lead_ms: int
    """How long before the release it should stand."""
    nuisance: float
    """What a wrong call costs, where a right one in time is worth 1."""
    exposure: float
    """Wrong calls in whole attacks for each in their last 5.5 s, which training sees."""


AIMS = {
    "handball": Aim(
        weights={"ball": 0.8, "flight": 0.3, "carrier": 0.2, "range": 0.3, "runs": 0.2},
        ordinary=32,
        memory=0.98,
        earliest_ms=3250,  # any earlier, and many plays still look like circulation
        lead_ms=2000,
        nuisance=0.1,
        exposure=10.0,
    ),
    # These tactics are ways to finish, which shade into other play: most calls cannot come true.
    "basketball": Aim(
        weights={"ball": 1.0, "flight": 0.5, "carrier": 0.3, "range": 0.3, "runs": 0.1},
        ordinary=4,
        memory=0.9,
        earliest_ms=1500,
        lead_ms=1000,
        nuisance=0.003,
        exposure=2.0,
    ),
}

FOLDS = 5
MAX_MOVES = 3000
"""Drawn from a larger set, with a few more of each rare tactic. Curves gain nothing beyond it."""
FEWEST = 20
"""Those few: the moves of a tactic that are always used, if it has them."""
PRIOR_MOVES = 8
"""A phase's variance is drawn towards that of all phases, as if by this many more moves."""
LEAST_VARIANCE = 0.1
"""Added to every variance, as a share of the usual one in that part of a glance."""
ROUNDS = 8
"""Of giving each glance to a curve of ordinary play, and fitting the curves again."""
THRESHOLDS = np.geomspace(1, 100, 61)
NEARLY_BEST = 0.01
"""Thresholds within this share of the tactics' moves of the best one count as equally good."""
ODDS_DOUBT = 2.0
"""The standard deviation of either term of the log-odds, before any call is seen."""


class _Run(NamedTuple):
    """A move as its tactic sees it."""

    move: Move
    label: int
    frames: Ints
    """The frame at each phase, allowing for its tempo."""
    flipped: bool


def learn_openings(model: TacticModel) -> Openings | None:
    """None for a model without tactics in attack, or of the paper's method."""
    catalogue, sport, aim = model.offence, model.sport, AIMS[model.sport_name]
    distance, rule = catalogue.distance, catalogue.rule
    if not (catalogue.tactics and isinstance(distance, ShapeDistance)):
        return None
    assert isinstance(rule, ReachRule), "the catalogue has checked"

    def run_of(index: int, label: int) -> _Run:
        """The filter drops some moves that recognition takes, and calls must foresee those too."""
        move = unpack_move(model.moves[index])
        views = distance.views(traces_of([move], sport, "offence"))[0]
        label = rule.assign(views).label if label == NOISE else label
        view = int(closest_views(views, rule.centres[[label]])[1][0])
        ago = (MOVE_FRAMES - 1 - PHASE_FRAMES) * distance.tempos[view % len(distance.tempos)]
        frames = (MOVE_FRAMES - 1 - np.rint(ago).astype(np.int64)).clip(min=0)
        return _Run(move, label, frames, distance.is_mirrored(view))

    runs = [run_of(catalogue.moves[i], catalogue.labels[i]) for i in _sample(catalogue.labels)]
    labels = np.array([run.label for run in runs])
    as_run = np.stack([glances_of(run.move, sport, PHASE_FRAMES) for run in runs])
    aligned = np.stack([glances_of(run.move, sport, run.frames) for run in runs])
    flipped = np.array([run.flipped for run in runs])
    aligned[flipped] = mirrored(aligned[flipped])
    members = [aligned[labels == label] for label in range(len(catalogue.tactics))]

    weights = np.zeros(NUMBERS, np.float32)
    for part, weight in aim.weights.items():
        weights[PARTS[part]] = weight
    usual, least = _usual_variance(members)
    ordinary = _ordinary(as_run.reshape(-1, NUMBERS), weights, least, aim.ordinary)
    manner = Manner(1.0, aim.memory, max(PHASES - 1 - aim.earliest_ms // TICK_MS, 0))

    # Each tactic is spread over the folds, so that none is ever left without moves.
    folds = np.argsort(np.argsort(labels, kind="stable")) % FOLDS
    chains, leads = np.empty((2, len(runs), len(THRESHOLDS), PHASES))
    calls = np.zeros(len(THRESHOLDS), CALL)
    for fold in range(FOLDS):
        kept = [aligned[(labels == label) & (folds != fold)] for label in range(len(members))]
        fitted = chains_of(_phases(kept, usual, least), ordinary, weights, manner)
        out = folds == fold
        chains[out], leads[out] = _rehearse(as_run[out], fitted, *blank_evidence(fitted), calls)
    threshold, odds = _calibrate(chains, leads, labels, aim)

    scripts = (
        _script(run_of(tactic.representative, label), runs, sport)
        for label, tactic in enumerate(catalogue.tactics)
    )
    return Openings(
        phases=_phases(members, usual, least).astype("<f4").tobytes(),
        ordinary=ordinary.astype("<f4").tobytes(),
        weights=tuple(weights.astype(float).round(3).tolist()),
        manner=manner._replace(threshold=threshold),
        odds=odds,
        scripts=tuple(scripts),
    )


def _sample(labels: Sequence[int]) -> list[int]:
    order = np.random.default_rng(0).permutation(len(labels))
    shuffled = np.array(labels)[order]
    firsts = [order[shuffled == label][:FEWEST] for label in range(max(labels) + 1)]
    return list(np.unique(np.concatenate([order[:MAX_MOVES], *firsts])).tolist())


def _usual_variance(members: list[Floats]) -> tuple[Floats, Floats]:
    """The variance of each number within a phase, and what is added to every variance."""
    squares = sum(len(each) * each.var(axis=0).mean(axis=0) for each in members)
    usual = np.asarray(squares / sum(len(each) - 1 for each in members), np.float32)
    usual = (usual + mirrored(usual, signed=False)) / 2
    least = np.empty_like(usual)
    for part in PARTS.values():
        least[part] = LEAST_VARIANCE * usual[part].mean() + 1e-4  # identical moves have none
    return usual, least


def _moments(glances: Floats, usual: Floats, least: Floats) -> Floats:
    """The mean and the variance along the first axis."""
    squares = len(glances) * glances.var(axis=0) + PRIOR_MOVES * usual
    variance = squares / (len(glances) - 1 + PRIOR_MOVES) + least
    return np.stack([glances.mean(axis=0), variance], axis=-2)


def _phases(members: list[Floats], usual: Floats, least: Floats) -> Floats:
    return np.stack([_moments(each, usual, least) for each in members], axis=1)


def _ordinary(glances: Floats, weights: Floats, least: Floats, count: int) -> Floats:
    """Moments of curves that, with their mirror images, cover all glances."""
    usual, other_flank = glances.var(axis=0), mirrored(glances)
    seeds = np.random.default_rng(0).choice(glances, count)
    moments = np.stack([_moments(seed[None], usual, least) for seed in seeds])
    for _ in range(ROUNDS):
        shapes, peaks = curves_of(moments, weights)
        means, costs = shapes.transpose(1, 0, 2)
        fits = glances @ (2 * means * costs).T - glances**2 @ costs.T
        curve, flank = np.divmod((fits + peaks - (means**2 * costs).sum(axis=1)).argmax(axis=1), 2)
        turned = np.where(flank[:, None], other_flank, glances)
        moments = np.stack([_moments(turned[curve == k], usual, least) for k in np.unique(curve)])
    return moments


@kernel()
def _rehearse(
    moves: Floats, chains: Chains, evidence: Floats, standings: Floats, calls: Any
) -> tuple[Doubles, Doubles]:
    """Shape (moves, thresholds, ticks): the chain that is called after each tick, and its lead."""
    called = np.empty((len(moves), len(calls), PHASES))
    leads = np.empty((len(moves), len(calls), PHASES))
    for move in range(len(moves)):
        evidence.fill(0)
        standings.fill(0)
        for call in calls:
            call.chain = NO_CALL
        for tick in range(PHASES):
            weigh(moves[move, tick], True, chains, evidence, standings)
            for index, call in enumerate(calls):
                manner = Manner(THRESHOLDS[index], chains.manner.memory, chains.manner.first_phase)
                decide(standings, manner, True, call)
                called[move, index, tick], leads[move, index, tick] = call.chain, call.lead
    return called, leads


def _calibrate(
    chains: Doubles, leads: Doubles, labels: Ints, aim: Aim
) -> tuple[float, tuple[float, float]]:
    """The threshold at which calls are worth most, and the odds of those calls."""
    right = (chains != NO_CALL) & (chains // 2 == labels[:, None, None])
    made = (chains != NO_CALL) & (np.diff(chains, prepend=NO_CALL) != 0)
    in_time = PHASES - 2 - aim.lead_ms // TICK_MS  # live, a glance is about a tick old
    wrong_calls = aim.exposure * (made & ~right).sum(axis=(0, 2))
    worth = right[..., in_time].sum(axis=0) - aim.nuisance * wrong_calls
    good = np.flatnonzero(worth >= worth.max() - NEARLY_BEST * (labels != NOISE).sum())
    best = good[len(good) // 2]
    threshold, calls = float(THRESHOLDS[best]), made[:, best]
    odds = _odds(leads[:, best][calls] / threshold, right[:, best][calls], aim.exposure)
    return round(threshold, 3), odds


def _odds(leads: Doubles, right: Flags, exposure: float) -> tuple[float, float]:
    """A logistic regression of being right on the lead."""

    def cost(terms: Doubles) -> float:
        odds = terms[0] + terms[1] * leads
        fit = log_expit(odds[right]).sum() + exposure * log_expit(-odds[~right]).sum()
        return float(((terms / ODDS_DOUBT) ** 2).sum() / 2 - fit)

    constant, factor = minimize(cost, np.zeros(2), bounds=[(None, None), (0, None)]).x
    return round(float(constant), 2), round(float(factor), 2)


def _script(central: _Run, runs: list[_Run], sport: Sport) -> Script:
    def on_the_left(places: Floats, run: _Run) -> Doubles:
        return np.asarray(places * (1, -1) + (0, sport.width) if run.flipped else places, float)

    move = central.move
    others = [slot for slot, player in enumerate(move.attackers) if player and slot != move.shooter]
    tracks = np.concatenate([move.ball[None], move.attack[[move.shooter, *others]]])
    own = (run for run in runs if run.label == central.label)
    shots = [on_the_left(run.move.attack[run.move.shooter, -1], run) for run in own]
    x, y = np.median(shots, axis=0).round(1).tolist()
    return Script(on_the_left(tracks[:, central.frames], central).astype("<f4").tobytes(), (x, y))
