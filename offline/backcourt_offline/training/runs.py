"""Go between the ticks of a corpus and the matches: examples into it, and runs out of it."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from backcourt_models.attack import TICK_MS, AttackTracks
from backcourt_models.move_codec import PackedMove, pack_move
from backcourt_models.tactics.assignment import Assignment, flank_of
from backcourt_models.tactics.continuation import Example, PlayRun, comes_from
from backcourt_models.tactics.corpus import Corpus, Hits, hits_at
from backcourt_models.tactics.model import TacticModel
from backcourt_models.tactics.recogniser import replay
from backcourt_models.tactics.silhouette import NOISE
from backcourt_models.tactics.spelling import name_key
from backcourt_offline.analysis import Cut, moves_among
from backcourt_offline.training.examples import ExampleError
from backcourt_stream.library.examples import SHORTEST_MS


class AttackIndex:
    """Where each of some attacks lies in their corpus."""

    def __init__(self, attacks: Sequence[AttackTracks], chosen: Sequence[int]) -> None:
        self._attacks, self._chosen = attacks, chosen
        self._offsets = np.cumsum([0, *(len(attacks[index].holder) for index in chosen)])

    def examples(self, examples: Sequence[Example], corpus: Corpus) -> dict[str, Hits]:
        """Each play's examples. Raises ExampleError for one that lies in no attack."""
        by_match = defaultdict(list)
        for index, offset in zip(self._chosen, self._offsets.tolist(), strict=False):
            by_match[self._attacks[index].match].append((self._attacks[index], offset))
        spans: dict[str, dict[tuple[int, int], None]] = defaultdict(dict)
        spellings: dict[str, str] = {}
        for example in examples:

            def shared(place: tuple[AttackTracks, int], example: Example = example) -> int:
                return min(place[0].end_ms, example.end_ms) - max(place[0].t_ms, example.start_ms)

            best = max(by_match[example.match], key=shared, default=None)
            start = end = 0
            if best is not None and shared(best) > 0:
                attack, offset = best
                first, stop = corpus.attack_at(offset)
                start, end = (
                    min(max(offset + round((t_ms - attack.t_ms) / TICK_MS), first), stop - 1)
                    for t_ms in (example.start_ms, example.end_ms)
                )
            if (end - start + 1) * TICK_MS < max(
                SHORTEST_MS, (example.end_ms - example.start_ms) / 2
            ):
                raise ExampleError(
                    example,
                    "no team that is trained on is seen to attack in most of that time",
                )
            spans[spellings.setdefault(name_key(example.name), example.name)][start, end] = None
        return {name: hits_at(*zip(*own, strict=True)) for name, own in sorted(spans.items())}

    def runs(self, hits: Hits, moves: Sequence[PackedMove]) -> tuple[PlayRun, ...]:
        """The runs at some hits in order of time, each with the shot that came from it."""
        shots = {(move.match, move.t_ms): index for index, move in enumerate(moves)}
        places = (self._offsets.searchsorted(hits.end, "right") - 1).tolist()
        runs = []
        for number, place in enumerate(places):
            attack, offset = self._attacks[self._chosen[place]], int(self._offsets[place])
            start_ms, end_ms = (
                attack.t_ms + TICK_MS * (int(t[number]) - offset) for t in (hits.start, hits.end)
            )
            next_ms = (
                attack.t_ms + TICK_MS * (int(hits.start[number + 1]) - offset)
                if number + 1 < len(places)
                else np.inf
            )
            shot_ms, passes = _shot_after(attack, start_ms, end_ms, next_ms)
            shot = None if shot_ms is None else shots.get((attack.match, shot_ms))
            shot = None if shot is None or moves[shot].situation == "seven-metre" else shot
            runs.append(
                PlayRun(
                    match=attack.match,
                    t_ms=end_ms,
                    start_ms=start_ms,
                    team=attack.team,
                    opponent=attack.opponent,
                    situation=attack.situation or "unknown",
                    formation=attack.formation,
                    flank=flank_of(bool(hits.mirrored[number])),
                    attack=self._chosen[place],
                    shot=shot,
                    passes=passes,
                    outcome=None if shot is None else moves[shot].outcome,
                    finisher=None if shot is None else moves[shot].finisher,
                )
            )
        return tuple(runs)


def plays_behind(cuts: Sequence[Cut], model: TacticModel) -> dict[tuple[str, int], Assignment]:
    """The play that each shot in some attacks came from, by the shot's match and time."""
    attacks = sorted(
        (cut for cut in cuts if isinstance(cut, AttackTracks)),
        key=lambda a: (a.team, a.match, a.t_ms),
    )
    moves = list(map(pack_move, moves_among(cuts)))
    plays = {(move.match, move.t_ms): Assignment(NOISE, reason="unfamiliar") for move in moves}
    if attacks:
        found = replay(model.offence.table, Corpus.of_attacks(attacks, model.sport))
        runs = AttackIndex(attacks, range(len(attacks))).runs(found.runs, moves)
        for run, label, ball, evidence in zip(
            runs,
            found.templates.tolist(),
            found.has_ball.tolist(),
            found.runs.evidence.tolist(),
            strict=True,
        ):
            if run.shot is not None:
                confidence = model.offence.templates[label].threshold(ball).confidence(evidence)
                plays[run.match, moves[run.shot].t_ms] = Assignment(label, confidence, run.flank)
    return plays


def _shot_after(
    attack: AttackTracks, start_ms: int, end_ms: int, next_ms: float
) -> tuple[int | None, int]:
    """The time of the shot that came from a run before the next began, and the passes before it."""
    later = attack.shots_ms[bisect_left(attack.shots_ms, (start_ms + end_ms) // 2) :]
    if not later or later[0] > next_ms:
        return None, 0
    holders = attack.holders[attack.tick_at(end_ms) : attack.tick_at(later[0]) + 1]
    passes = max(len(list(groupby(holders[holders >= 0].tolist()))) - 1, 0)
    return (later[0], passes) if comes_from(later[0] - end_ms, passes) else (None, 0)
