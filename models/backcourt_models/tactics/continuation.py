"""Which shot, turnover or seven-metre comes from a play, and the record of a play's run."""

from msgspec import Struct

from backcourt_models.messages import Flank, Situation
from backcourt_models.records import Outcome
from backcourt_models.tactics.spelling import name_key

CREDIT_PASSES = 4
CREDIT_MS = 8000
"""A team takes what its opening gives within about three passes. A run may be reported a pass
before its end, so what comes within this many passes and this time is credited to the play."""


def comes_from(elapsed_ms: int, passes: int) -> bool:
    """Whether something is credited to the team's last play, which ended so long before it."""
    return elapsed_ms <= CREDIT_MS and passes <= CREDIT_PASSES


class PlayRun(Struct, frozen=True, kw_only=True):
    """One run of a play in the training attacks. It has the facts that a shot's move has."""

    match: str
    t_ms: int
    """Its end."""
    start_ms: int
    team: str
    opponent: str | None
    situation: Situation
    formation: str | None
    flank: Flank
    attack: int
    """The attack in which it ends, as an index into the model's."""
    shot: int | None
    """The shot that came from it, as an index into the model's moves."""
    passes: int
    """The passes between its end and that shot."""
    outcome: Outcome | None
    finisher: str | None


class Example(Struct, frozen=True, order=True):
    """A stretch of an attack that a coach has named as a run of a play, or has rejected as one."""

    match: str
    start_ms: int
    end_ms: int
    name: str

    def is_same_run(self, other: Example) -> bool:
        """Whether two stretches share more than half of the shorter one."""
        shared_ms = min(self.end_ms, other.end_ms) - max(self.start_ms, other.start_ms)
        shorter_ms = min(self.end_ms - self.start_ms, other.end_ms - other.start_ms)
        return self.match == other.match and 2 * shared_ms > shorter_ms

    def rejects(self, run: Example) -> bool:
        """Whether this rejection is of a run. One without a name is of every play."""
        return self.is_same_run(run) and name_key(self.name) in ("", name_key(run.name))
