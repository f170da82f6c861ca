"""A coach's edits in the playbook, where tactics that count as one are edited as one."""

from msgspec import Struct

from backcourt_models.errors import InputError
from backcourt_models.messages import Side
from backcourt_models.tactics import naming
from backcourt_models.tactics.model import SIDES, TacticModel
from backcourt_models.tactics.playbook import PlaybookEntry, playbook


class Edit(Struct, forbid_unknown_fields=True):
    """A change to a tactic. A field that is not given stays as it is."""

    name: str | None = None
    public_name: str | None = None
    dismissed: bool | None = None
    merge_into: str | None = None
    """The id of the tactic whose names this one takes."""
    split: bool = False
    """Undoes merges. Each tactic gets its own names back."""


def edited(model: TacticModel, tactic_id: str, edit: Edit) -> TacticModel:
    """Return the model after an edit. Raises InputError for a bad id or name."""
    if edit.merge_into is not None:
        model = naming.merge(model, tactic_id, edit.merge_into)
    if edit.name is not None:
        model = naming.rename_merged(model, tactic_id, edit.name)
    if edit.public_name is not None:
        model = naming.set_public_name(model, tactic_id, edit.public_name)
    if edit.dismissed is not None:
        model = naming.dismiss(model, tactic_id, edit.dismissed)
    return naming.split(model, tactic_id) if edit.split else model


def entry_of(model: TacticModel, tactic_id: str) -> tuple[Side, PlaybookEntry]:
    """The playbook's entry that holds a tactic. Raises InputError if there is none."""
    for side in SIDES:
        for entry in playbook(model, side):
            if tactic_id in entry.ids:
                return side, entry
    raise InputError(f"the model has no tactic {tactic_id[:40]!r}")
