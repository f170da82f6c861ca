"""How well a model names the offence of moves that it was not trained on.

Every figure is a share unless it says otherwise, and is None where there is nothing to count.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence

import numpy as np
from msgspec import Struct
from scipy.spatial.distance import cdist

from backcourt_models.arrays import Doubles
from backcourt_models.messages import Flank
from backcourt_models.model import TacticModel
from backcourt_models.move import FRAME_MS, Move

MoveKey = tuple[str, int]
"""A move's `match` and `t_ms`."""

BUILD_UP = slice(-1 - 3000 // FRAME_MS, -1000 // FRAME_MS)
"""The frames from 3 s to 1 s before the release."""
SAME_SPOT = 10
"""Moves released nearest the same spot, whose build-up a tactic's is compared with."""


class PlayScores(Struct, frozen=True, kw_only=True):
    """Recognition where the true plays are known. A tactic stands for its commonest play."""

    moves: int
    coverage: float | None
    """Of all moves, those given a tactic."""
    recall: float | None
    """Of the runs of a play, those given a tactic that stands for it."""
    precision: float | None
    """Of the moves given a tactic, those that are the play that it stands for."""
    tactics_per_play: float | None
    """Tactics that were recognised, over the plays that they stand for."""
    free_play_as_noise: float | None
    flank: float | None
    """Of the rightly named moves that were given a flank, those with the true one."""
    confidence: float | None
    """The mean over the moves given a tactic, which should be near `precision`."""


class FinishScores(Struct, frozen=True, kw_only=True):
    """Recognition where only the kind of each finish is known, as in real basketball."""

    moves: int
    coverage: float | None
    purity: float | None
    """For each move with a tactic and a finish, the others in its tactic that finish alike."""
    build_up_ratio: float | None
    """The ball's build-up distance within tactics, over that among shots from the same spot."""
    tactics: int
    """How many were recognised at least once."""
    largest_share: float | None
    """The commonest tactic's share of the recognitions."""
    nearest_same_finish: float | None
    """Where a move and its nearest training move both have a finish, how often it is the same."""


def score_plays(
    model: TacticModel,
    moves: Sequence[Move],
    plays: Sequence[str | None],
    flanks: Sequence[Flank | None] | None = None,
) -> PlayScores:
    """Score against each move's true play, which is None for free play."""
    verdicts = [model.recognise(move, "offence") for move in moves]
    rows = list(zip(verdicts, plays, flanks or [None] * len(moves), strict=True))
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for verdict, play, _ in rows:
        if verdict.tactic:
            counts[verdict.tactic].update([play] if play else [])
    meaning = {tactic: seen.most_common(1)[0][0] for tactic, seen in counts.items() if seen}
    right = [(v, flank) for v, play, flank in rows if play and meaning.get(v.tactic or "") == play]
    named = [verdict for verdict in verdicts if verdict.tactic]
    return PlayScores(
        moves=len(moves),
        coverage=_ratio(len(named), len(moves)),
        recall=_ratio(len(right), sum(play is not None for play in plays)),
        precision=_ratio(len(right), len(named)),
        tactics_per_play=_ratio(len(counts), len(set(meaning.values()))),
        free_play_as_noise=_mean(v.tactic is None for v, play, _ in rows if play is None),
        flank=_mean(v.flank == flank for v, flank in right if v.flank and flank),
        confidence=_mean(verdict.confidence for verdict in named),
    )


def score_finishes(
    model: TacticModel, moves: Sequence[Move], finishes: Mapping[MoveKey, Hashable]
) -> FinishScores:
    """Score against finishes, given for the training moves too. Equal values are the same finish.

    Moves without a finish are left out of `finishes`, and count for coverage and build-up only.
    """
    verdicts = [model.recognise(move, "offence") for move in moves]
    own = [finishes.get((move.match, move.t_ms)) for move in moves]
    members = defaultdict(list)
    for index, verdict in enumerate(verdicts):
        if verdict.tactic:
            members[verdict.tactic].append(index)
    named = sum(map(len, members.values()))
    purities: list[float] = []
    for indices in members.values():
        kinds = Counter(own[index] for index in indices if own[index] is not None)
        if (others := kinds.total() - 1) > 0:
            purities += [(kinds[kind] - 1) / others for kind in kinds.elements()]
    nearest = [
        finishes.get((verdict.nearest[0].match, verdict.nearest[0].t_ms))
        if verdict.nearest
        else None
        for verdict in verdicts
    ]
    return FinishScores(
        moves=len(moves),
        coverage=_ratio(named, len(moves)),
        purity=_mean(purities),
        build_up_ratio=_build_up_ratio(moves, list(members.values()), model.sport.width),
        tactics=len(members),
        largest_share=_ratio(max(map(len, members.values()), default=0), named),
        nearest_same_finish=_mean(
            a == b for a, b in zip(own, nearest, strict=True) if a is not None and b is not None
        ),
    )


def _build_up_ratio(moves: Sequence[Move], tactics: list[list[int]], width: float) -> float | None:
    """Spots, like paths, are compared as the closer mirror image: the harder baseline to beat."""
    balls = np.array([move.ball for move in moves], np.float64) - (0, width / 2) if moves else None
    within = by_spot = 0.0
    for indices in tactics:
        if balls is None or len(indices) < 2:
            continue
        paths = _either_flank(balls[indices, BUILD_UP], balls[:, BUILD_UP])
        spots = _either_flank(balls[indices, -1:], balls[:, -1:])
        spots[range(len(indices)), indices] = np.inf
        closest = spots.argsort(axis=1, kind="stable")[:, : min(SAME_SPOT, len(moves) - 1)]
        within += paths[:, indices].sum() / (len(indices) - 1)
        by_spot += np.take_along_axis(paths, closest, axis=1).mean(axis=1).sum()
    return _ratio(within, by_spot)


def _either_flank(paths: Doubles, others: Doubles) -> Doubles:
    """Root-mean-square distances between paths, each the closer of the two mirror images."""
    flat = others.reshape(len(others), -1)
    both = [cdist((paths * (1, sign)).reshape(len(paths), -1), flat) for sign in (1, -1)]
    return np.asarray(np.minimum(*both) / np.sqrt(paths.shape[1]))


def _ratio(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None


def _mean(values: Iterable[float]) -> float | None:
    listed = list(values)
    return _ratio(sum(listed), len(listed))
