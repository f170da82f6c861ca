"""An update changes one play of a model by what an analyst has marked, without a training."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from backcourt_models.attack import AttackTracks
from backcourt_models.tactics.catalogue import Tactic
from backcourt_models.tactics.continuation import Example, PlayRun
from backcourt_models.tactics.model import HASH_DIGITS, TacticModel
from backcourt_models.tactics.naming import automatic_names, rename_merged
from backcourt_models.tactics.silhouette import NOISE
from backcourt_models.tactics.spelling import name_key
from backcourt_models.tactics.template import Template

TAUGHT = "t"
"""Ends the key of a cluster that an update made, and that the play's next update makes anew."""


class KnownPlay(NamedTuple):
    """What an update must know of one of the model's plays."""

    key: str
    tactic: Tactic
    template: Template

    def is_called(self, name: str) -> bool:
        return name_key(self.tactic.name) == name_key(name)


class NewPlay(NamedTuple):
    """A template that was made from examples."""

    template: Template
    public_name: str
    description: str
    runs: list[tuple[PlayRun, float]]
    """Each with its silhouette. Their `attack` is an index into the update's attacks."""


class PlayUpdate(Struct, frozen=True, kw_only=True):
    """All that changes in a model. It names clusters by key, so it still fits after an edit."""

    name: str
    sport: str
    adopted: str | None = None
    """An unnamed cluster that the examples turned out to be runs of, and which takes the name."""
    replaced: Sequence[str] = ()
    """The clusters of the last update, whose ids and keys go to the new plays."""
    new: Sequence[NewPlay] = ()
    stricter: dict[str, Template] = {}
    """The templates whose thresholds the rejections have raised."""
    examples: Sequence[Example] = ()
    rejections: Sequence[Example] = ()
    withdrawn: Sequence[Example] = ()
    attacks: Sequence[AttackTracks] = ()


def known_plays(model: TacticModel | None) -> list[KnownPlay]:
    if model is None or not model.has_plays("offence"):
        return []
    own = model.keys["offence"], model.offence.tactics, model.offence.templates
    return [KnownPlay(*each) for each in zip(*own, strict=True)]


def is_only_taught(model: TacticModel | None) -> bool:
    """Whether a model was never trained, but has only had updates."""
    keys = [play.key for play in known_plays(model)]
    return bool(model and keys and not model.moves) and all(key.endswith(TAUGHT) for key in keys)


def with_update(model: TacticModel, update: PlayUpdate) -> TacticModel:
    """Return a model that has had an update. It is the same one if there was nothing new."""
    plays = {
        play.key: play._replace(template=update.stricter.get(play.key, play.template))
        for play in known_plays(model)
    }
    keys, old = list(plays), model.offence
    runs = [
        (model.runs[index], None if label == NOISE else keys[label], silhouette)
        for index, label, silhouette in zip(old.moves, old.labels, old.silhouettes, strict=True)
        if label == NOISE or keys[label] not in update.replaced
    ]
    attacks, moved = list(model.attacks), []
    places = {(each.match, each.t_ms, each.tracks): place for place, each in enumerate(attacks)}
    for each in update.attacks:
        moved.append(places.get((each.match, each.t_ms, each.tracks), len(attacks)))
        attacks += [each] * (moved[-1] == len(attacks))

    heirs, issued = [plays[key] for key in update.replaced if key in plays], old.ids_issued
    for new in update.new:
        if heirs:
            key, tactic, _ = heirs.pop(0)
        else:
            key, tactic = _new_tactic(update, new, list(plays.values()), issued := issued + 1)
        plays[key] = KnownPlay(key, replace(tactic, description=new.description), new.template)
        runs += [(replace(run, attack=moved[run.attack]), key, score) for run, score in new.runs]

    def is_rejected(run: PlayRun, key: str | None) -> bool:
        own = Example(run.match, run.start_ms, run.t_ms, plays[key].tactic.name if key else "")
        return any(each.rejects(own) for each in update.rejections)

    runs = [each for each in runs if not is_rejected(*each[:2])]
    said = [*update.examples, *update.rejections, *update.withdrawn]
    examples = [own for own in model.examples if not any(map(own.is_same_run, said))]
    taught = replace(
        model, attacks=tuple(attacks), examples=tuple(sorted([*examples, *update.examples]))
    )
    taught = _with_runs(taught, list(plays.values()), runs, issued)
    if update.adopted in taught.keys["offence"]:
        taught = rename_merged(taught, plays[update.adopted].tactic.id, update.name)
    is_same = (known_plays(taught), taught.examples) == (_pinned(model), model.examples)
    return model if is_same and len(runs) == len(old.moves) else taught.sharing_indexes(model)


def _new_tactic(
    update: PlayUpdate, new: NewPlay, others: Sequence[KnownPlay], number: int
) -> tuple[str, Tactic]:
    """A further way of running a known play goes on air under that play's public name."""
    namesakes = (play.tactic.public_name for play in others if play.is_called(update.name))
    tactic = Tactic(
        id=automatic_names("offence", number)[0],
        name=update.name,
        public_name=next(namesakes, new.public_name),
        description="",
        representative=0,
    )
    digest = hashlib.sha256(tactic.id.encode() + new.template.packed).hexdigest()
    return digest[: HASH_DIGITS - len(TAUGHT)] + TAUGHT, tactic


def _pinned(model: TacticModel) -> list[KnownPlay]:
    """A key depends on the model's runs, unless it is inherited."""
    plays = known_plays(model)
    return [play._replace(tactic=replace(play.tactic, inherited_key=play.key)) for play in plays]


def _with_runs(
    model: TacticModel,
    plays: Sequence[KnownPlay],
    runs: Sequence[tuple[PlayRun, str | None, float]],
    ids_issued: int,
) -> TacticModel:
    """Give a model these runs, and those of the plays that have any."""
    ranked = sorted(range(len(runs)), key=lambda index: (runs[index][2], -index))
    central = {runs[index][1]: index for index in ranked}
    plays = [play for play in plays if play.key in central]
    labels = {play.key: label for label, play in enumerate(plays)}
    offence = replace(
        model.offence,
        tactics=tuple(
            replace(tactic, inherited_key=key, representative=central[key])
            for key, tactic, _ in plays
        ),
        templates=tuple(play.template for play in plays),
        moves=tuple(range(len(runs))),
        labels=tuple(labels.get(key or "", NOISE) for _, key, _ in runs),
        silhouettes=tuple(score for *_, score in runs),
        ids_issued=ids_issued,
    )
    return replace(model, offence=offence, runs=tuple(run for run, *_ in runs), migrated_from=None)
