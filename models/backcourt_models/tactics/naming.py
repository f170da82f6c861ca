"""A coach's say over the tactics. Each change returns a new model and leaves the old one alone."""

import unicodedata
from collections.abc import Collection, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from backcourt_models.errors import InputError
from backcourt_models.messages import Naming, Side
from backcourt_models.tactics.catalogue import Tactic
from backcourt_models.tactics.model import SIDES, TacticModel
from backcourt_models.tactics.spelling import is_automatic, name_key, unmarked

MAX_NAME = 80
"""Characters: more than a bench screen or an overlay can show."""


def automatic_names(side: Side, number: int) -> tuple[str, str]:
    """A tactic's id, and its name until a coach gives it one."""
    return f"{side[0].upper()}{number}", f"{side.title()} {number}"


def is_named(tactic: Tactic) -> bool:
    """Whether someone has named the tactic."""
    return tactic.name not in {automatic_names(side, int(tactic.id[1:]))[1] for side in SIDES}


def rename(model: TacticModel, tactic_id: str, name: str) -> TacticModel:
    """Give one tactic the club's name. If another has that name, they count as one from now on.

    An empty name brings the automatic one back. Raises InputError for a bad id or name.
    """
    side, label = _find(model, tactic_id)
    own = automatic_names(side, int(model.catalogue(side).tactics[label].id[1:]))[1]
    name = checked_name(name) or own
    taken = {name_key(tactic.name) for tactic in model.catalogue(side).tactics}
    if is_automatic(name) and name_key(name) not in {*taken, name_key(own)}:
        raise InputError(f"the name {name!r} is kept for a tactic that training may yet find")
    tactic = model.catalogue(side).tactics[label]
    if name_key(name) == name_key(tactic.name):
        return _changed(model, side, [label], name=name)
    own_names = tactic.own_names or (tactic.name, tactic.public_name)
    is_merge = name_key(name) in taken
    return _changed(model, side, [label], name=name, own_names=own_names if is_merge else None)


def rename_merged(model: TacticModel, tactic_id: str, name: str) -> TacticModel:
    """Rename a tactic and all that count as one with it. Raises InputError for a name in use."""
    side, label = _find(model, tactic_id)
    labels, tactics = _namesakes(model, side, label), model.catalogue(side).tactics
    name = rename(model, tactic_id, name).catalogue(side).tactics[label].name
    for place, other in enumerate(tactics):
        if place not in labels and name_key(other.name) == name_key(name):
            raise InputError(
                f"{other.id} is already called {other.name!r}: merge the two to count them as one"
            )
    return _changed(model, side, labels, name=name)


def merge(model: TacticModel, tactic_id: str, into: str) -> TacticModel:
    """Have a tactic count as another, under that one's names. `split` brings its own back."""
    (side, label), (other_side, other_label) = _find(model, tactic_id), _find(model, into)
    other = model.catalogue(other_side).tactics[other_label]
    if other_side != side or other.dismissed:
        raise InputError("a tactic merges only with one of its own side that is in use")
    for each in _namesakes(model, side, label):
        model = rename(model, model.catalogue(side).tactics[each].id, other.name)
    return set_public_name(model, into, other.public_name)


def merged_with(model: TacticModel, tactic_id: str) -> list[str]:
    """Return the ids of the other tactics that count as one with a tactic."""
    side, label = _find(model, tactic_id)
    tactics = model.catalogue(side).tactics
    return [tactics[other].id for other in _namesakes(model, side, label) if other != label]


def split(model: TacticModel, tactic_id: str) -> TacticModel:
    """Take merged tactics apart. Each gets its own names back, or if those are in use, new ones."""
    side, label = _find(model, tactic_id)
    tactics, labels = list(model.catalogue(side).tactics), _namesakes(model, side, label)
    taken = {name_key(t.name) for place, t in enumerate(tactics) if place not in labels}
    automatic = {i: automatic_names(side, int(tactics[i].id[1:]))[1] for i in labels}
    for place in labels:
        tactic = tactics[place]
        name, public_name = tactic.own_names or (tactic.name, tactic.public_name)
        if name_key(name) in taken or name in automatic.values():
            name = automatic[place]
        taken.add(name_key(name))
        tactics[place] = _edited(tactic, name=name, public_name=public_name, own_names=None)
    return model.with_tactics(side, tactics)


def set_public_name(model: TacticModel, tactic_id: str, public_name: str) -> TacticModel:
    """Set what a broadcast shows for a tactic, and for those that count as one with it."""
    if not (public_name := checked_name(public_name)):
        raise InputError("a public name cannot be empty")
    side, label = _find(model, tactic_id)
    return _changed(model, side, _namesakes(model, side, label), public_name=public_name)


def dismiss(model: TacticModel, tactic_id: str, dismissed: bool = True) -> TacticModel:
    """Have a tactic's moves called noise, or take that back. Its namesakes go with it."""
    side, label = _find(model, tactic_id)
    return _changed(model, side, _namesakes(model, side, label), dismissed=dismissed)


def with_names(model: TacticModel, names: Mapping[str, Naming]) -> TacticModel:
    """Return a model with the names that its clusters have been given since, where they have."""
    for side in SIDES:
        tactics = [
            replace(tactic, **{field: getattr(now, field) for field in Wording._fields})
            if (now := names.get(key))
            else tactic
            for key, tactic in zip(model.keys[side], model.catalogue(side).tactics, strict=True)
        ]
        model = model.with_tactics(side, tactics)
    return model


def later_names(model: TacticModel, names: Mapping[str, Naming]) -> dict[str, Naming]:
    """Return those of the names that people gave after this copy of the model was made."""
    return {
        key: replace(names[key], name=unmarked(names[key].name))
        for key, own in model.names.items()
        if key in names and names[key].edits > own.edits
    }


class Wording(NamedTuple):
    """The fields of a tactic that people edit."""

    name: str
    public_name: str
    dismissed: bool
    own_names: tuple[str, str] | None
    edits: int


Edits = dict[str, tuple[Wording, Wording]]
"""What a tactic had and what it was given instead, by its cluster's key."""


def edits_between(before: TacticModel, after: TacticModel) -> Edits:
    """Return what people have changed in the tactics that two models share."""
    old, new = _wordings(before), _wordings(after)
    return {key: (old[key], new[key]) for key in old if old[key] != new.get(key, old[key])}


def with_edits(model: TacticModel, edits: Edits) -> TacticModel:
    """Repeat edits in a related model, wherever it still has what they replaced."""
    for side in SIDES:
        tactics = list(model.catalogue(side).tactics)
        for label, key in enumerate(model.keys[side]):
            if key not in edits:
                continue
            for field, old, new in zip(Wording._fields, *edits[key], strict=True):
                if getattr(tactics[label], field) == old:
                    tactics[label] = replace(tactics[label], **{field: new})
        model = model.with_tactics(side, tactics)
    return model


def _wordings(model: TacticModel) -> dict[str, Wording]:
    return {
        key: Wording(*(getattr(tactic, field) for field in Wording._fields))
        for side in SIDES
        for key, tactic in zip(model.keys[side], model.catalogue(side).tactics, strict=True)
    }


def _find(model: TacticModel, tactic_id: str) -> tuple[Side, int]:
    places = {
        tactic.id: (side, label)
        for side in SIDES
        for label, tactic in enumerate(model.catalogue(side).tactics)
    }
    if found := places.get(tactic_id.strip().upper()):
        return found
    known = ", ".join(list(places)[:40]) + ", …" * (len(places) > 40)
    raise InputError(f"the model has no tactic {tactic_id[:40]!r}: it has {known or 'none'}")


def _namesakes(model: TacticModel, side: Side, label: int) -> list[int]:
    keys = [name_key(tactic.name) for tactic in model.catalogue(side).tactics]
    return [other for other, key in enumerate(keys) if key == keys[label]]


def _changed(
    model: TacticModel, side: Side, labels: Collection[int], **fields: object
) -> TacticModel:
    tactics = enumerate(model.catalogue(side).tactics)
    return model.with_tactics(
        side, [_edited(t, **fields) if i in labels else t for i, t in tactics]
    )


def _edited(tactic: Tactic, **fields: object) -> Tactic:
    changed = replace(tactic, **fields)
    return tactic if changed == tactic else replace(changed, edits=tactic.edits + 1)


def checked_name(name: str) -> str:
    """A name with its spaces tidied. Raises InputError if it cannot be shown."""
    name = " ".join(name.split())
    if len(name) > MAX_NAME:
        raise InputError(f"a name has at most {MAX_NAME} characters, and this one has {len(name)}")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise InputError(f"the name {name!r} has a character that cannot be shown")
    return name
