"""The default method: taught and discovered templates, and their runs as they are found live."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from backcourt_models.arrays import Doubles, Flags, Ints
from backcourt_models.cores import on_all_cores
from backcourt_models.messages import Side
from backcourt_models.sport import Sport
from backcourt_models.tactics.catalogue import ChanceTest
from backcourt_models.tactics.corpus import Corpus, Hits, joined
from backcourt_models.tactics.fitting import Fit, fit
from backcourt_models.tactics.parts import finishes_left
from backcourt_models.tactics.recogniser import replay
from backcourt_models.tactics.silhouette import MIN_MOVE_SILHOUETTE, NOISE
from backcourt_models.tactics.template import MOST_SURE, Template, Threshold, lay_out
from backcourt_offline.training.caution import with_caution
from backcourt_offline.training.discovery import discover
from backcourt_offline.training.growth import CORE, Group, core_of, surveyed
from backcourt_offline.training.seeds import SEEDS_AT_ONCE
from backcourt_offline.training.selection import (
    Separation,
    claimed_by,
    for_each,
    is_beyond_doubt,
    select,
    separations,
)
from backcourt_offline.training.sweep import Progress
from backcourt_offline.training.teaching import teach

BATCH_TICKS = 80_000
"""Groups are sought in about six matches' attacks at a time, so that the time that training
takes grows only with the number of attacks. A play needs four runs within one batch."""
FALSE_CALLS = 0.3
"""A play is called at the evidence that ordinary play reaches this often for each of its runs."""
EARLIEST_CALL = 0.05
"""A call takes at least this share of the template's information."""
USUAL_CALLS = 10
"""A play's share of calls that come true is drawn towards that of all plays, as if by this many."""


class _Tactic(NamedTuple):
    template: Template
    name: str | None
    separation: Separation
    core: float
    """The evidence from which a stretch is surely one of its runs."""


class Found(NamedTuple):
    """The tactics of one side, commonest first, and their runs in order of time."""

    templates: list[Template]
    names: list[str | None]
    """For each tactic, the name that it was taught under."""
    runs: Hits
    labels: Ints
    silhouettes: Doubles
    chance_tests: list[ChanceTest]


def find_tactics(
    corpus: Corpus, sport: Sport, side: Side, examples: Mapping[str, Hits], progress: Progress
) -> Found:
    """Teach the plays that have examples, and discover others beside them."""
    batches = _batches(corpus, joined(list(examples.values())))
    tactics: list[_Tactic] = []
    tests: list[ChanceTest] = []
    for done, ticks in enumerate(batches):
        progress("searching", done, len(batches))
        batch = corpus.part(ticks)
        known = _taken_by(tactics, batch)
        own = {name: hits.within(ticks) for name, hits in examples.items() if not done}
        discovered, tested, habits = discover(batch, side, known, others_known=bool(own or tactics))
        groups = select(batch, discovered, known, are_plays=side == "offence")
        if own:
            groups = select(batch, teach(batch, own, groups, habits), known, are_plays=True)
        if (
            side == "offence"
            and not tactics
            and not any(is_beyond_doubt(each, groups, batch) for each in groups)
        ):
            groups = []
        tactics += _finished(batch, sport, side, groups, known)
        tests += tested
    progress("searching", len(batches), len(batches))
    return _with_runs(tactics, corpus, batches, examples, tests)


def taught_tactics(
    corpus: Corpus, sport: Sport, examples: Mapping[str, Hits], known: Flags, *, grows: bool
) -> Found:
    """Teach plays without discovering any, which takes seconds. `known` marks other plays' runs.

    Unless it `grows`, a template learns only from its examples, and from runs with more evidence
    than any stretch that is known to be none.
    """

    def with_care(group: Group) -> Group:
        own, name = group.examples, group.name
        for is_first in (True, False):
            best_miss = group.hits.apart_from(group.hits.outside(known)).evidence[:1]
            sure = group.hits.evidence > (np.inf if is_first else np.append(best_miss, np.inf)[0])
            runs = joined([own, core_of(group, group.hits.select(sure)).apart_from(own)])
            fitted = fit(corpus, group.fit.template, runs, "fit") if runs.size > 1 else None
            group = surveyed(corpus, fitted or group.fit, runs, known)
        return group._replace(name=name, examples=own)

    groups = teach(corpus, examples, [], known | (not grows))
    if grows:
        groups = select(corpus, groups, known, are_plays=True)
    else:
        groups = list(map(with_care, groups))
    tactics = _finished(corpus, sport, "offence", groups, known)
    return _with_runs(tactics, corpus, [np.arange(len(corpus))], examples, [])


def _finished(
    batch: Corpus, sport: Sport, side: Side, groups: list[Group], known: Flags
) -> list[_Tactic]:
    """The groups as tactics: with their thresholds, and turned to finish on the left."""
    blind = batch.without_ball() if batch.has_ball else None
    templates = for_each(partial(_calibrated, batch, blind, side), groups, known)
    tactics = []
    in_runs = claimed_by(groups, np.zeros(len(batch), bool))
    ordinary_ticks = int((batch.settled & ~in_runs).sum())
    for group, template, apart in zip(groups, templates, separations(groups, known), strict=True):
        if group.name:
            template = with_caution(template, group, ordinary_ticks, sport)
        usual = np.median(np.append(group.runs.evidence, group.threshold.least))
        core = group.ordinary.level + CORE * (usual - group.ordinary.level)
        left = template if finishes_left(template, sport) else template.mirrored()
        tactics.append(_Tactic(left, group.name, apart, max(core, group.threshold.least)))
    return tactics


def _batches(corpus: Corpus, examples: Hits) -> list[Ints]:
    """The ticks of whole attacks, in equal batches. The first holds all of the examples."""
    attack, count = corpus.firsts.cumsum() - 1, max(round(len(corpus) / BATCH_TICKS), 1)
    batch = np.flatnonzero(corpus.firsts) * count // len(corpus)
    first = np.bincount(batch[attack[examples.start]], minlength=1).argmax()
    batch[attack[examples.start]] = first
    return [
        np.flatnonzero(batch[attack] == each) for each in dict.fromkeys([first, *np.unique(batch)])
    ]


def _taken_by(tactics: Sequence[_Tactic], batch: Corpus) -> Flags:
    """The ticks that are surely runs of tactics from earlier batches."""
    taken = np.zeros(len(batch), bool)
    for first in range(0, len(tactics), SEEDS_AT_ONCE):
        some = tactics[first : first + SEEDS_AT_ONCE]
        for tactic, hits in zip(some, batch.search([each.template for each in some]), strict=True):
            hits.select(hits.evidence >= tactic.core).mark(taken)
    return taken


def _calibrated(
    corpus: Corpus, blind: Corpus | None, side: Side, group: Group, others: Flags
) -> Template:
    """A group's template with its thresholds. `blind` is the corpus without its ball."""

    def with_call(own: Corpus, threshold: Threshold, information: float) -> Threshold:
        if side == "defence":
            return threshold
        taken = others.copy()
        joined([group.runs, group.examples]).mark(taken)
        alarms = own.search([group.fit.template], partial=True)[0].outside(taken).evidence
        reached = float(
            np.append(alarms, threshold.least)[min(int(FALSE_CALLS * group.runs.size), len(alarms))]
        )
        return threshold._replace(call=max(reached, EARLIEST_CALL * information))

    template, information, gained = group.fit
    with_ball = without_ball = with_call(corpus, group.threshold, float(information.sum()))
    if blind is not None:
        players = information * (np.arange(len(information)) > 0)
        gained = gained._replace(
            evidence=gained.evidence * players.sum() / information.sum().clip(min=1)
        )
        threshold = surveyed(blind, Fit(template, players, gained), group.runs, others).threshold
        without_ball = with_call(blind, threshold, float(players.sum()))
    return replace(template, with_ball=with_ball, without_ball=without_ball)


def _with_runs(
    tactics: list[_Tactic],
    corpus: Corpus,
    batches: list[Ints],
    examples: Mapping[str, Hits],
    tests: list[ChanceTest],
) -> Found:
    """Follow all attacks with the finished templates. Every example is a run of its play."""
    table = lay_out([tactic.template for tactic in tactics])
    replays = list(on_all_cores(lambda ticks: replay(table, corpus.part(ticks)), batches))
    runs = joined(
        [
            each.runs._replace(start=ticks[each.runs.start], end=ticks[each.runs.end])
            for each, ticks in zip(replays, batches, strict=True)
        ]
    )
    labels = np.concatenate([each.templates for each in replays])
    names = [tactic.name for tactic in tactics]
    for name, own in examples.items():
        right = np.array([names[label] == name for label in labels], bool)
        kept = right | ~runs.among(own)
        missed = own.apart_from(runs.select(right))
        missed = missed._replace(
            evidence=np.full(missed.size, tactics[names.index(name)].core, np.float32)
        )
        runs, labels = (
            joined([runs.select(kept), missed]),
            np.append(labels[kept], [names.index(name)] * missed.size).astype(np.int64),
        )

    scores = np.zeros(runs.size)
    for label, tactic in enumerate(tactics):
        scores[labels == label] = tactic.separation.silhouettes(runs.evidence[labels == label])
    passing = (scores >= MIN_MOVE_SILHOUETTE) | np.array(
        [names[label] is not None for label in labels], bool
    )
    counts = np.bincount(labels[passing], minlength=len(tactics))
    order = [label for label in np.argsort(-counts, kind="stable").tolist() if counts[label]]
    new_labels = np.full(len(tactics), NOISE)
    new_labels[order] = range(len(order))

    made, true = np.sum([each.calls for each in replays], axis=0).T
    usual = (true.sum() + 1) / (made.sum() + 2)
    sure = ((true + USUAL_CALLS * usual) / (made + USUAL_CALLS)).clip(max=MOST_SURE).round(3)
    in_time = runs.end.argsort(kind="stable")
    return Found(
        [replace(tactics[label].template, call_confidence=float(sure[label])) for label in order],
        [names[label] for label in order],
        runs.select(in_time),
        np.where(passing, new_labels[labels], NOISE)[in_time],
        np.where(passing, scores, 0)[in_time],
        tests,
    )
