"""Make a play stricter where an analyst has said that what it found is no run of it."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from backcourt_models.attack import AttackTracks
from backcourt_models.tactics.continuation import Example
from backcourt_models.tactics.corpus import Corpus, Hits, joined
from backcourt_models.tactics.model import TacticModel
from backcourt_models.tactics.play_update import PlayUpdate, known_plays, with_update
from backcourt_models.tactics.template import Template, Threshold
from backcourt_offline.training.runs import AttackIndex
from backcourt_stream.library.examples import shows

MARKED_RUNS = 3.5
"""A mistake on a marked stretch counts as much as so many on those that nobody has looked at."""
TRAINED, TAUGHT_HERE = 100, 3
"""A template is trusted as if so many of its runs had been confirmed. A trained one is seldom
wrong, and only its mistakes get marked, whereas a new one's candidates are a fair sample."""
MOST_ATTACKS = 200
"""So many attacks with a play's runs show what a higher threshold would cost."""


def above_rejections(
    template: Template, corpus: Corpus, examples: Hits, rejections: Hits, trust: int = TRAINED
) -> Template:
    """Raise a template's thresholds to where it is expected to make the fewest mistakes."""

    def raised(threshold: Threshold, own: Corpus) -> Threshold:
        hits = own.search([template])[0]
        hits = hits.select(hits.evidence >= threshold.least)
        # These count the hits that are lost with a threshold just above each, or with none lost.
        right, wrong, lost_hits = (
            np.append(each[::-1].cumsum()[::-1], 0)
            for each in (hits.among(examples), hits.among(rejections), np.ones(hits.size))
        )
        share_right = (right + trust) / (right + wrong + trust)
        gain = MARKED_RUNS * (wrong - right) + (lost_hits - right - wrong) * (1 - 2 * share_right)
        gain[:-1][~hits.among(rejections)] = 0  # the best hit that is lost must be a rejected one
        if gain[kept := int(gain.argmax())] <= 0:
            return threshold
        lost = float(hits.evidence[kept])
        next_up = float(hits.evidence[kept - 1]) if kept else np.inf
        rise = min(lost + threshold.width, (lost + next_up) / 2) - threshold.least
        least, even, width, call = threshold
        return Threshold(least + rise, even + rise, width, call + rise)

    if not rejections.size:
        return template
    with_ball = raised(template.with_ball, corpus)
    without_ball = raised(template.without_ball, corpus.without_ball())
    return replace(template, with_ball=with_ball, without_ball=without_ball)


def with_rejections(
    model: TacticModel, rejections: Sequence[Example], attacks: Sequence[AttackTracks]
) -> TacticModel:
    """Return a model that heeds the rejections which some attacks show, or the same if it does."""
    by_match: dict[str, list[AttackTracks]] = {each.match: [] for each in rejections}
    for attack in attacks:
        by_match.get(attack.match, []).append(attack)
    shown = {each: a for each in rejections for a in by_match[each.match] if shows(a, each)}
    stricter, offence = {}, model.offence
    for label, (key, tactic, template) in enumerate(known_plays(model)):
        if not (own := [e for e in shown if e.rejects(replace(e, name=tactic.name))]):
            continue
        runs = [model.runs[i] for i in np.compress(np.equal(offence.labels, label), offence.moves)]
        some = [model.attacks[run.attack] for run in runs[-MOST_ATTACKS:]] + [shown[e] for e in own]
        distinct = {(attack.team, attack.match, attack.t_ms): attack for attack in some}
        some = [distinct[identity] for identity in sorted(distinct)]
        corpus, index = Corpus.of_attacks(some, model.sport), AttackIndex(some, range(len(some)))
        examples = [e for e in model.examples if any(shows(attack, e) for attack in some)]
        right, wrong = (joined([*index.examples(e, corpus).values()]) for e in (examples, own))
        stricter[key] = above_rejections(template, corpus, right, wrong)
    if not stricter:
        return model
    update = PlayUpdate(name="", sport=model.sport_name, stricter=stricter, rejections=list(shown))
    return with_update(model, update)
