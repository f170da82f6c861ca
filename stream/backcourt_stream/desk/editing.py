"""A coach's edits in the playbook, where tactics that count as one are edited as one."""

from msgspec import Struct

from backcourt_models import naming
from backcourt_models.catalogue import name_key
from backcourt_models.errors import InputError
from backcourt_models.messages import Side
from backcourt_models.model import SIDES, TacticModel
from backcourt_models.playbook import Entry, playbook


class Edit(Struct, forbid_unknown_fields=True):
    """What is given changes, and the rest stays."""

    name: str | None = None
    public_name: str | None = None
    dismissed: bool | None = None
    merge_into: str | None = None
    """The id of the tactic whose names this one takes."""
    split: bool = False
    """Undoes merges. The first tactic keeps the name."""


def edited(model: TacticModel, tactic_id: str, edit: Edit) -> TacticModel:
    """Return the model after an edit. Raises InputError for a bad id or name."""
    side, entry = entry_of(model, tactic_id)
    name, public_name = edit.name, edit.public_name
    if edit.merge_into is not None:
        other_side, other = entry_of(model, edit.merge_into)
        if other_side != side or other.dismissed:
            raise InputError("a tactic merges only with one of its own side that is in use")
        name, public_name = other.name, other.public_name
    if name is not None:
        for each in entry.ids:
            model = naming.rename(model, each, name)
    if public_name is not None:
        model = naming.set_public_name(model, entry.id, public_name)
    if edit.dismissed is not None:
        model = naming.dismiss(model, entry.id, edit.dismissed)
    if edit.split:
        # A name that is another part's automatic one would hold the two together.
        automatic = {name_key(naming.automatic_names(side, int(id[1:]))[1]) for id in entry.ids}
        for each in entry.ids[name_key(entry.name) not in automatic :]:
            model = naming.rename(model, each, "")
    return model


def entry_of(model: TacticModel, tactic_id: str) -> tuple[Side, Entry]:
    """The playbook's entry that holds a tactic. Raises InputError if there is none."""
    for side in SIDES:
        for entry in playbook(model, side):
            if tactic_id in entry.ids:
                return side, entry
    raise InputError(f"the model has no tactic {tactic_id[:40]!r}")
