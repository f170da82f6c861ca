"""Decide, tick by tick, which play is under way and which has just been run.

The live analyzer calls `follow` for every tick of an attack. `replay` does the same over a corpus,
so that the runs of which a model tells are those that it would have found live.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from backcourt_models.arrays import Flags, Floats, Ints, kernel, step
from backcourt_models.tactics.alignment import EVIDENCE, ORIGINS, ROWS, advance, best_cell
from backcourt_models.tactics.corpus import SHARED, Corpus, Hits
from backcourt_models.tactics.samples import ABSENT
from backcourt_models.tactics.template import IMPOSSIBLE, TemplateTable

WAIT_TICKS = 2
"""A run is over once its evidence has not grown for this long, or for one tick at its last step."""
BALL_TICKS = 8
"""The ball counts as tracked until it has not been seen for this long."""
KEEP = 0.6
"""A call is dropped once its evidence is under this share of the most that it has had."""
OVERRULE = 1.15
"""Another play replaces a call once it has this many times the call's evidence."""
LEAST_PROGRESS = 0.5
"""A shot may cut a play short after this share of its steps, if the evidence is already enough."""

NONE = -1
PLAYED, CALLED = 1, 2
"""The bits of what `follow` returns: a run is in `played`, or `call` has changed."""

PATH = np.dtype(
    [("variant", "i8"), ("step", "i8"), ("start", "i8"), ("end", "i8"), ("evidence", "f8")]
)
"""One alignment, as far as it has come. Its ticks count from the start of the attack."""
CALL, ENDING, PLAY = range(3)
"""The paths that are kept: the call, the run that may be ending, and the last that was reported."""
PROGRESS = np.dtype([("tick", "i8"), ("ball_tick", "i8"), ("peak", "f8")])
"""The latest tick, the last one with a ball, and the most evidence that the call has had."""


class Following(NamedTuple):
    """All that is known of the plays in one attack."""

    state: Floats
    paths: NDArray[Any]
    progress: NDArray[Any]

    @classmethod
    def blank(cls, table: TemplateTable) -> Following:
        state = np.zeros((ROWS, len(table.entries)), np.float32)
        following = cls(state, np.zeros(3, PATH), np.zeros(1, PROGRESS))
        restart(following)
        return following


@step
def restart(following: Following) -> None:
    """Forget everything: the next tick is the first of an attack."""
    following.state.fill(IMPOSSIBLE)
    following.progress[0]["tick"], following.progress[0]["ball_tick"] = -1, -1 - BALL_TICKS
    for index in range(len(following.paths)):
        following.paths[index]["variant"] = NONE


@step
def has_ball(following: Following) -> bool:
    """Whether the ball is being tracked, which decides the thresholds that apply."""
    return bool(following.progress[0]["tick"] - following.progress[0]["ball_tick"] < BALL_TICKS)


@step
def _set(path: Any, table: TemplateTable, following: Following, variant: int, cell: int) -> None:
    tick = following.progress[0].tick
    path.variant, path.step, path.end = variant, cell - table.spans[variant, 0], tick
    path.start = following.state[ORIGINS + tick % 3, cell]
    path.evidence = following.state[EVIDENCE + tick % 3, cell]


@step
def _copy(source: Any, target: Any) -> None:
    target.variant, target.step, target.evidence = source.variant, source.step, source.evidence
    target.start, target.end = source.start, source.end


@step
def _is_news(following: Following, variant: int, cell: int) -> bool:
    """Whether a path is apart from the last reported run, or explains it better as another play."""
    played, tick = following.paths[PLAY], following.progress[0].tick
    start = following.state[ORIGINS + tick % 3, cell]
    if played.variant == NONE or played.end - start <= SHARED * min(
        tick - start, played.end - played.start
    ):
        return True
    better = following.state[EVIDENCE + tick % 3, cell] > played.evidence
    if better and variant == played.variant:  # that run was reported a little before its end
        played.evidence = following.state[EVIDENCE + tick % 3, cell]
    return bool(better and variant != played.variant)


@step
def _any_reaches(evidence: Floats, thresholds: Floats) -> bool:
    """Whether any cell has enough evidence. At most ticks none has, which this finds quickly."""
    reaches = False
    for cell in range(np.uint64(len(evidence))):
        reaches |= evidence[cell] >= thresholds[cell]
    return reaches


@step
def follow(table: TemplateTable, following: Following, sample: Floats) -> int:
    """Take the next tick's sample, and return PLAYED, CALLED, both or neither."""
    progress, call, ending = following.progress[0], following.paths[CALL], following.paths[ENDING]
    progress.tick += 1
    tick, called = progress.tick, call.variant
    if sample[0, 0] < ABSENT / 2:
        progress.ball_tick = tick
    advance(table, following.state, tick, sample, tick)
    evidence = following.state[EVIDENCE + tick % 3]
    thresholds = table.thresholds[int(has_ball(following))]

    needed = 0.0
    if called != NONE:
        cell = best_cell(following.state, tick, table.spans[called, 0], table.spans[called, 2])
        _set(call, table, following, called, cell)
        progress.peak = max(progress.peak, call.evidence)
        if call.evidence >= KEEP * progress.peak or ending.variant == called:
            needed = OVERRULE * (progress.peak if ending.variant == called else call.evidence)
        else:
            call.variant = NONE
    for variant in range(len(table.spans) if _any_reaches(evidence, thresholds) else 0):
        first, late, stop = table.spans[variant]
        cell = best_cell(following.state, tick, late, stop)
        enough = evidence[cell] >= thresholds[cell]
        best = ending.variant == NONE or evidence[cell] > ending.evidence
        if enough and best and _is_news(following, variant, cell):
            _set(ending, table, following, variant, cell)
        cell = best_cell(following.state, tick, first, late)
        enough = evidence[cell] >= max(thresholds[cell], needed)
        if enough and variant != called and _is_news(following, variant, cell):
            _set(call, table, following, variant, cell)
            needed = progress.peak = call.evidence

    if ending.variant != NONE:
        at_last_step = (
            table.spans[ending.variant, 0] + ending.step + 1 == table.spans[ending.variant, 2]
        )
        over = tick - ending.end >= (1 if at_last_step else WAIT_TICKS)
        # A play that begins as another does must not be taken for it while it is still going on.
        rival = call.variant != NONE and call.variant != ending.variant
        if over and not (rival and call.evidence > ending.evidence):
            return _report(following, called)
    return CALLED if call.variant != called else 0


@step
def _report(following: Following, called: int) -> int:
    """Report the run that is ending. A call of that play has come true, and any other goes."""
    ending, call = following.paths[ENDING], following.paths[CALL]
    _copy(ending, following.paths[PLAY])
    fulfilled = called == ending.variant
    ending.variant = call.variant = NONE
    return PLAYED + CALLED * (called != NONE and not fulfilled)


@step
def conclude(table: TemplateTable, following: Following, shot: bool) -> int:
    """Decide at once, because a shot or the attack's end has come. Returns as `follow` does."""
    call, ending = following.paths[CALL], following.paths[ENDING]
    called = call.variant
    if shot and called != NONE and (ending.variant == NONE or call.evidence > ending.evidence):
        first, _, stop = table.spans[called]
        least = table.thresholds[int(has_ball(following)), stop - 1]
        if call.evidence >= least and call.step >= LEAST_PROGRESS * (stop - first):
            _copy(call, ending)
    following.state.fill(IMPOSSIBLE)
    if ending.variant != NONE:
        return _report(following, called)
    call.variant = NONE
    return CALLED if called != NONE else 0


class Replay(NamedTuple):
    """What was said of the attacks in a corpus."""

    runs: Hits
    """In order of time."""
    templates: Ints
    """For each run, its template."""
    has_ball: Flags
    calls: Ints
    """Shape (templates, 2): how often each was called, and how often that came true."""


def replay(table: TemplateTable, corpus: Corpus) -> Replay:
    """Follow every attack of a corpus as the live analyzer would."""
    found, calls = _replay(
        table, Following.blank(table), corpus.samples, corpus.firsts, corpus.settled
    )
    evidence, (variants, starts, ends, balls) = found[:, 0], found[:, 1:].astype(np.int64).T
    runs = Hits(evidence.astype(np.float32), starts, ends, variants % 2 == 1)
    return Replay(runs, variants // 2, balls == 1, calls)


@kernel()
def _replay(
    table: TemplateTable, following: Following, samples: Floats, firsts: Flags, settled: Flags
) -> tuple[NDArray[np.float64], Ints]:
    found, count, first = np.empty((len(samples), 5)), 0, 0
    calls = np.zeros((len(table.spans) // 2, 2), np.int64)
    call, play = following.paths[CALL], following.paths[PLAY]
    for tick in range(len(samples)):
        if firsts[tick]:
            restart(following)
            first = tick
        last = tick + 1 == len(samples) or firsts[tick + 1]
        stops = last or (settled[tick] and not settled[tick + 1])
        for closing in range(1 + stops):
            called = call.variant
            news = (
                conclude(table, following, True)
                if closing
                else follow(table, following, samples[tick])
            )
            if news & CALLED and call.variant != NONE:
                calls[call.variant // 2, 0] += 1
            if news & PLAYED:
                calls[play.variant // 2, 1] += called == play.variant
                start, end = first + play.start, first + play.end
                if count and found[count - 1, 3] - start > SHARED * min(
                    end - start, found[count - 1, 3] - found[count - 1, 2]
                ):
                    count -= 1
                found[count, 0], found[count, 1] = play.evidence, play.variant
                found[count, 2], found[count, 3], found[count, 4] = start, end, has_ball(following)
                count += 1
    return found[:count], calls
