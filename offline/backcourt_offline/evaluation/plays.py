"""Score `play` messages against labelled runs, and say which play each tactic stands for."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from backcourt_models.messages import Play
from backcourt_models.tactics.catalogue import Tactic
from backcourt_models.tactics.naming import is_named
from backcourt_models.tactics.spelling import name_key

Scores = dict[str, float | None]
"""Shares are from 0 to 1. A score is None where there was nothing to count."""
Meanings = Mapping[str, str]
"""For a tactic's id, the `name_key` of the play that it stands for."""


class LabelledRun(NamedTuple):
    """One run of a play, from a table or a simulated truth."""

    name: str
    start_ms: int
    end_ms: int
    completed: bool = True
    finisher: str | None = None
    """The player who ended the run with a shot, where that is known."""
    taught: bool = False

    @property
    def counts(self) -> bool:
        """Whether a model is expected to find it: it was neither broken off nor taught."""
        return self.completed and not self.taught


def run_at(start_ms: int, end_ms: int, runs: Iterable[LabelledRun]) -> LabelledRun | None:
    """The run that overlaps a span most, of those that share half of the shorter of the two."""
    shared = {
        run: overlap
        for run in runs
        if 2 * (overlap := min(end_ms, run.end_ms) - max(start_ms, run.start_ms))
        >= min(end_ms - start_ms, run.end_ms - run.start_ms)
    }
    return max(shared, key=shared.__getitem__, default=None)


def meanings_of(tactics: Iterable[Tactic], seen: Iterable[tuple[str, str]]) -> Meanings:
    """A named tactic stands for its name, and any other for the play that it was seen in most.

    If that play has a named tactic, the other stands for nothing: a coach would not see the name.
    """
    named = {tactic.id: name_key(tactic.name) for tactic in tactics if is_named(tactic)}
    votes: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for tactic, play in seen:
        votes[tactic][name_key(play)] += 1
    commonest = {tactic: plays.most_common(1)[0][0] for tactic, plays in votes.items()}
    return {
        tactic: play for tactic, play in commonest.items() if play not in named.values()
    } | named


def is_right(tactic: str | None, play: str | None, meanings: Meanings) -> bool:
    """Whether there is a play, and the tactic stands for it."""
    return tactic is not None and play is not None and meanings.get(tactic) == name_key(play)


def score_plays(
    matches: Sequence[tuple[Sequence[Play], Sequence[LabelledRun]]], meanings: Meanings
) -> Scores:
    """Score each match's standing `play` messages against its runs."""
    judged: list[Play] = []
    found: set[tuple[str, LabelledRun]] = set()
    right = on_runs = 0
    for plays, runs in matches:
        for play in plays:
            run = run_at(play.t_ms, play.end_ms, runs)
            same = run is not None and is_right(play.tactic, run.name, meanings)
            if run and (run.taught or (same and not run.completed)):
                continue
            judged.append(play)
            if run and run.completed:
                right, on_runs = right + same, on_runs + 1
                found.update([(play.match, run)] * same)
    names = [name_key(run.name) for _, runs in matches for run in runs if run.counts]
    return {
        "runs": len(names),
        "recall": share(len(found), len(names)),
        "precision": share(right, len(judged)),
        "confidence": mean(play.confidence for play in judged),
        "purity": share(right, on_runs),
        "plays": len(set(names)),
        "plays_found": len({name_key(run.name) for _, run in found}),
        "tactics": len({play.tactic for play in judged}),
    }


def share(part: float, whole: float) -> float | None:
    """None if the whole is nothing."""
    return part / whole if whole else None


def mean(values: Iterable[float]) -> float | None:
    """None if there are no values."""
    listed = list(values)
    return share(sum(listed), len(listed))
