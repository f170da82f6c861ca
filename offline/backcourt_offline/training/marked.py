"""What people have said in the library, as examples and rejections for a training."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from backcourt_models.amendments import SAME_SHOT_MS, in_force
from backcourt_models.attack import AttackTracks
from backcourt_models.messages import ShotCorrection
from backcourt_models.tactics.continuation import CREDIT_MS, Example
from backcourt_models.tactics.corpus import Corpus, Hits, joined
from backcourt_models.tactics.model import TacticModel
from backcourt_models.tactics.play_update import known_plays
from backcourt_models.tactics.recogniser import replay
from backcourt_models.tactics.spelling import is_automatic
from backcourt_offline.training.runs import AttackIndex
from backcourt_stream.library.amendments import all_corrections, tactic_names
from backcourt_stream.library.backlog import own_model
from backcourt_stream.library.examples import (
    Marked,
    length_fault,
    mark,
    marked,
    shows,
    tie_to_clusters,
)
from backcourt_stream.library.library import Library

FOLLOW_THROUGH_MS = 1500
"""A play's template may end this long after its shot."""


def marked_in(
    library: Library, current: TacticModel | None, attacks: Sequence[AttackTracks]
) -> Marked:
    """Return what is marked in some attacks, with the shots whose tactic was corrected there."""
    with library.reading() as db:
        names = tactic_names(db) | (current.names if current else {})
        said, corrections = marked(db, names), list(all_corrections(db))
    by_match: dict[str, list[AttackTracks]] = {}
    for attack in attacks:
        by_match.setdefault(attack.match, []).append(attack)

    latest = {
        each.record.shot: each
        for match in {each.match for each in corrections}
        for each in in_force(own for own in corrections if own.match == match)
        if each.record.side == "offence" or each.record.action == "remove"
    }
    corrected = [each for each in latest.values() if each.record.side == "offence"]
    if corrected and (judge := current or own_model(library)):
        on_the_page = [stretch for own in said for stretch in own]
        for each in sorted(corrected, key=lambda each: (each.match, each.t_ms)):
            naming = names.get(each.cluster or "", each.naming)
            name = naming.name if naming and not naming.dismissed else None
            for stretch, is_run in _meant_by(each, name, judge, by_match.get(each.match, [])):
                if not (length_fault(stretch) or any(map(stretch.is_same_run, on_the_page))):
                    (said.examples if is_run else said.rejections).append(stretch)

    def counts(stretch: Example) -> bool:
        """An automatic name means nothing to a model that is trained from nothing."""
        is_shown = any(shows(attack, stretch) for attack in by_match.get(stretch.match, ()))
        return is_shown and (current is not None or not is_automatic(stretch.name))

    examples, rejections = (list(filter(counts, own)) for own in said[:2])
    return Marked(examples, rejections, said.withdrawn)


def keep_examples(library: Library, examples: Iterable[Example], model: TacticModel) -> None:
    """Put examples into the library as if they had been marked on the page."""
    for example in examples:  # one write each, since live messages wait for it
        with library.writing() as db:
            mark(db, example, "example")
    with library.writing() as db:
        tie_to_clusters(db, model.names)


def without_examples(model: TacticModel, said: Marked) -> TacticModel:
    """Return a model without the examples that were taken back, or the same one if it has none."""

    def stands(example: Example) -> bool:
        is_withdrawn = any(map(example.is_same_run, said.withdrawn))
        is_rejected = any(each.rejects(example) for each in said.rejections)
        return any(map(example.is_same_run, said.examples)) or not (is_withdrawn or is_rejected)

    kept = tuple(filter(stands, model.examples))
    return model if kept == model.examples else replace(model, examples=kept)


def _meant_by(
    correction: ShotCorrection, name: str | None, model: TacticModel, attacks: list[AttackTracks]
) -> Iterator[tuple[Example, bool]]:
    """Yield the stretches that a corrected shot speaks of, each with whether it is a run.

    The play that the model saw before the shot is rejected. The stretch before the shot that is
    most like the right play is an example of that.
    """
    t_ms, plays = correction.t_ms, known_plays(model)
    own = [a for a in attacks if any(abs(shot - t_ms) <= SAME_SHOT_MS for shot in a.shots_ms)][:1]
    if not (own and plays):
        return
    corpus, index = Corpus.of_attacks(own, model.sport), AttackIndex(own, [0])

    def before_shot(hits: Hits) -> Iterator[tuple[int, Example]]:
        for place, run in enumerate(index.runs(hits, ())):
            if t_ms - CREDIT_MS <= run.t_ms <= t_ms + FOLLOW_THROUGH_MS:
                yield place, Example(run.match, run.start_ms, run.t_ms, name or "")

    found = replay(model.offence.table, corpus)
    for place, stretch in list(before_shot(found.runs))[-1:]:
        if name is None:
            yield stretch, False
        elif not (seen := plays[found.templates[place]]).is_called(name):
            yield replace(stretch, name=seen.tactic.name), False
    if templates := [play.template for play in plays if name and play.is_called(name)]:
        for _, stretch in list(before_shot(joined(corpus.search(templates)).ranked()))[:1]:
            yield stretch, True
