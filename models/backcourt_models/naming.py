"""A coach's say over the tactics. Each change returns a new model and leaves the old one alone."""

import re
import unicodedata
from collections.abc import Collection

from msgspec.structs import replace

from backcourt_models.catalogue import Tactic, name_key
from backcourt_models.errors import InputError
from backcourt_models.messages import Side
from backcourt_models.model import SIDES, TacticModel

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
    name = _checked(name) or own
    taken = {name_key(tactic.name) for tactic in model.catalogue(side).tactics}
    if re.fullmatch(rf"{side} \d+", name_key(name)) and name_key(name) not in {
        *taken,
        name_key(own),
    }:
        raise InputError(f"the name {name!r} is kept for a tactic that training may yet find")
    return _changed(model, side, [label], name=name)


def set_public_name(model: TacticModel, tactic_id: str, public_name: str) -> TacticModel:
    """Set what a broadcast shows for a tactic, and for those that count as one with it."""
    if not (public_name := _checked(public_name)):
        raise InputError("a public name cannot be empty")
    side, label = _find(model, tactic_id)
    return _changed(model, side, _namesakes(model, side, label), public_name=public_name)


def dismiss(model: TacticModel, tactic_id: str, dismissed: bool = True) -> TacticModel:
    """Have a tactic's moves called noise, or take that back. Its namesakes go with it."""
    side, label = _find(model, tactic_id)
    return _changed(model, side, _namesakes(model, side, label), dismissed=dismissed)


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
    model: TacticModel, side: Side, labels: Collection[int], **fields: str | bool
) -> TacticModel:
    tactics = enumerate(model.catalogue(side).tactics)
    return model.with_tactics(
        side, [replace(t, **fields) if i in labels else t for i, t in tactics]
    )


def _checked(name: str) -> str:
    name = " ".join(name.split())
    if len(name) > MAX_NAME:
        raise InputError(f"a name has at most {MAX_NAME} characters, and this one has {len(name)}")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise InputError(f"the name {name!r} has a character that cannot be shown")
    return name
