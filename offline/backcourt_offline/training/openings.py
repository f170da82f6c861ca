"""Learn how each tactic unfolds, and from attacks that were left out, when to call it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from backcourt_models.arrays import Doubles, Floats, Ints
from backcourt_models.glance import NUMBERS, PARTS, glances_at, glances_of, mirrored
from backcourt_models.model import TacticModel
from backcourt_models.move import MOVE_FRAMES, Move
from backcourt_models.move_codec import PackedMove, unpack_move
from backcourt_models.openings import (
    PHASE_FRAMES,
    PHASES,
    TICK_MS,
    Manner,
    Openings,
    Script,
    chains_of,
)
from backcourt_models.rules import ReachRule, closest_views
from backcourt_models.shape import ShapeDistance, traces_of
from backcourt_models.silhouette import NOISE
from backcourt_models.sport import Sport
from backcourt_offline.training.curves import ordinary_play, phases_of, scatter_of
from backcourt_offline.training.threshold import Trial, calibrate


class Aim(NamedTuple):
    """What calls are wanted in a sport. See `Manner` too."""

    weights: dict[str, float]
    """How much each part of a glance counts. One glance is much like the last, so under 1."""
    ridge: float
    """See `scatter_of`."""
    ordinary: int
    """Curves for play in general, on each flank. The more, the less of a tactic is news."""
    memory: float
    toll: float
    credit: float
    earliest_ms: int
    """How long before the release a call may be made."""
    lead_ms: int
    """How long before the release it should stand."""
    nuisance: float
    """What a wrong call costs, where a right one in time is worth 1."""
    build_up_ms: int
    """A build-up of this length shows the passing that calls mistake for a play."""


AIMS = {
    "handball": Aim(
        weights=dict.fromkeys(PARTS, 0.4),
        ridge=0.1,
        ordinary=24,
        memory=0.98,
        toll=0.0,
        credit=0.0,
        earliest_ms=3750,  # any earlier, and a move has too few glances to go by
        lead_ms=2000,
        nuisance=0.1,
        build_up_ms=10_000,
    ),
    # These tactics are ways to finish, which shade into other play: most calls cannot come true.
    # Their last second looks like any drive or pass, so a call is made early or hardly at all.
    "basketball": Aim(
        weights={"ball": 0.8, "flight": 0.35, "carrier": 0.5, "range": 0.6, "runs": 0.2},
        ridge=0.2,
        ordinary=1,
        memory=0.8,
        toll=1.0,
        credit=2.0,
        earliest_ms=1500,
        lead_ms=1000,
        nuisance=0.02,
        build_up_ms=1000,
    ),
}

FOLDS = 5
MAX_MOVES = 3000
"""Drawn from a larger set, with a few more of each rare tactic. Curves gain nothing beyond it."""
FEWEST = 20
"""Those few: the moves of a tactic that are always used, if it has them."""
FEWEST_BUILD_UPS = 20
"""Of the aim's length. With hardly any, four calls in five are wrong and nothing warns of it."""
MAX_BUILD_UP_BYTES = 6_000_000
"""What a model keeps of its moves' build-ups: that of about ten handball matches."""


class _Run(NamedTuple):
    """A move as its tactic sees it."""

    move: Move
    label: int
    frames: Ints
    """The frame at each phase, allowing for its tempo."""
    flipped: bool


def with_few_build_ups(moves: Sequence[PackedMove], team: str | None) -> tuple[PackedMove, ...]:
    """Leave a sample of the team's moves their build-ups, which would double a season's model."""
    order = np.random.default_rng(0).permutation(len(moves))
    sizes = np.array([len(move.build_up) * (team in (None, move.team)) for move in moves], int)
    kept = np.zeros(len(moves), bool)
    kept[order] = (sizes[order] > 0) & (sizes[order].cumsum() <= MAX_BUILD_UP_BYTES)
    return tuple(
        m if keep else replace(m, build_up=b"") for m, keep in zip(moves, kept, strict=True)
    )


def learn_openings(model: TacticModel) -> Openings | None:
    """None for a model without tactics in attack, with too few build-ups, or of the paper."""
    catalogue, sport, aim = model.offence, model.sport, AIMS[model.sport_name]
    distance, rule = catalogue.distance, catalogue.rule
    if not (catalogue.tactics and isinstance(distance, ShapeDistance)):
        return None
    assert isinstance(rule, ReachRule), "the catalogue has checked"

    labelled = dict(zip(catalogue.moves, catalogue.labels, strict=True))

    def run_of(index: int) -> _Run:
        """The filter drops some moves that recognition takes, and calls must foresee those too."""
        move = unpack_move(model.moves[index])
        views = distance.views(traces_of([move], sport, "offence"))[0]
        label = labelled.get(index, NOISE)
        label = rule.assign(views).label if label == NOISE and index in labelled else label
        view = int(closest_views(views, rule.centres[[label]])[1][0])
        ago = (MOVE_FRAMES - 1 - PHASE_FRAMES) * distance.tempos[view % len(distance.tempos)]
        frames = (MOVE_FRAMES - 1 - np.rint(ago).astype(np.int64)).clip(min=0)
        return _Run(move, label, frames, distance.is_mirrored(view))

    # A move without its build-up shows the right calls and hides the wrong ones.
    whole = {index for index, move in enumerate(model.moves) if move.build_up}
    chosen = sorted(whole.union(catalogue.moves[place] for place in _sample(catalogue.labels)))
    runs = [run_of(index) for index in chosen]
    if sum(len(run.move.build_up) * TICK_MS >= aim.build_up_ms for run in runs) < FEWEST_BUILD_UPS:
        return None
    tried = [place for place, index in enumerate(chosen) if index in whole]
    labels, tactics = np.array([run.label for run in runs]), range(len(catalogue.tactics))

    aligned = np.stack([glances_of(run.move, sport, run.frames) for run in runs])
    flipped = np.array([run.flipped for run in runs])
    aligned[flipped] = mirrored(aligned[flipped])
    scatter = scatter_of([aligned[labels == label] for label in tactics], aim.ridge)
    aligned = aligned @ scatter.whitening
    attacks = {place: _attack(runs[place].move, sport) @ scatter.whitening for place in tried}

    weights = np.zeros(NUMBERS, np.float32)
    for part, weight in aim.weights.items():
        weights[PARTS[part]] = weight
    ordinary = ordinary_play(np.concatenate([*attacks.values()]), weights, scatter, aim.ordinary)
    first_phase = max(PHASES - 1 - aim.earliest_ms // TICK_MS, 0)
    manner = Manner(1.0, aim.memory, first_phase, aim.toll, aim.credit)

    def trials() -> Iterator[Trial]:
        # Each tactic is spread over the folds, so that none is ever left without moves.
        folds = np.argsort(np.argsort(labels, kind="stable")) % FOLDS
        for fold in range(FOLDS):
            kept = [aligned[(labels == label) & (folds != fold)] for label in tactics]
            phases = phases_of(kept, scatter)
            chains = chains_of(phases, ordinary, scatter.whitening, weights, manner)
            yield from (Trial(attacks[i], labels[i], chains) for i in tried if folds[i] == fold)

    threshold, odds, lead_odds = calibrate(trials(), len(tactics), aim.lead_ms, aim.nuisance)
    phases = phases_of([aligned[labels == label] for label in tactics], scatter)
    return Openings(
        phases=phases.astype("<f4").tobytes(),
        ordinary=ordinary.astype("<f4").tobytes(),
        whitening=scatter.whitening.astype("<f4").tobytes(),
        weights=tuple(weights.astype(float).round(3).tolist()),
        manner=manner._replace(threshold=threshold),
        odds=odds,
        lead_odds=lead_odds,
        scripts=tuple(_script(run_of(t.representative), runs, sport) for t in catalogue.tactics),
    )


def _attack(move: Move, sport: Sport) -> Floats:
    """The glances from the start of a move's build-up to its release."""
    return np.concatenate([glances_at(move.build_up, sport), glances_of(move, sport, PHASE_FRAMES)])


def _sample(labels: Sequence[int]) -> list[int]:
    order = np.random.default_rng(0).permutation(len(labels))
    shuffled = np.array(labels)[order]
    firsts = [order[shuffled == label][:FEWEST] for label in range(max(labels) + 1)]
    return list(np.unique(np.concatenate([order[:MAX_MOVES], *firsts])).tolist())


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
