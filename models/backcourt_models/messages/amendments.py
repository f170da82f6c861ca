"""What people have said about a match."""

from msgspec import Struct

from backcourt_models.messages.base import BaseMessage
from backcourt_models.records import Correction


class Naming(Struct, frozen=True):
    """What a cluster counts as. After a merge, `tactic` is not the cluster's `own_id`."""

    tactic: str
    name: str
    public_name: str
    dismissed: bool
    own_id: str
    own_names: tuple[str, str] | None = None
    edits: int = 0


class ShotCorrection(BaseMessage, frozen=True, kw_only=True, tag="shot_correction"):
    """An analyst's correction. The feed does not pass it on, but revises what it changes."""

    record: Correction
    cluster: str | None
    """The cluster that the record's `tactic` stood for when it was made."""
    naming: Naming | None


class TacticNames(BaseMessage, frozen=True, kw_only=True, tag="tactic_names"):
    """A change of model. The feed does not pass it on, but revises what has another name now."""

    before: dict[str, Naming]
    """The names in the model that was in use, by cluster."""
    after: dict[str, Naming]
