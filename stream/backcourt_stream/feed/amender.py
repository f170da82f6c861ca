"""Turns people's corrections and names into the revisions and retractions that clients follow."""

from collections.abc import Iterable
from functools import cached_property

from msgspec import Struct, field
from msgspec.structs import replace

from backcourt_models.messages import (
    Forecast,
    MatchState,
    Message,
    Play,
    Possession,
    Recognition,
    Retraction,
    Shot,
    ShotCorrection,
    TacticNames,
    TeamEvent,
)
from backcourt_models.revisions import AmendedMessages

Amendable = Shot | Recognition | Play | Possession | Forecast | MatchState | TeamEvent | Retraction
"""The messages that a correction or a new name can change, and those retracted during play."""
MAX_CORRECTIONS = 2000
"""For one match, which has about a hundred shots."""


class Amender(Struct, dict=True):
    """Stands between the analyzer and the clients of one match, from its first amendment on."""

    source: AmendedMessages = field(default_factory=AmendedMessages)
    waiting: list[ShotCorrection] = field(default_factory=list)
    """Corrections from an earlier session of the match, whose shots are still to come."""
    _sent: dict[str, int] = field(default_factory=dict)
    """The latest revision of each id that clients have had."""

    @classmethod
    def after(cls, holding: Iterable[Message], withdrawn: Iterable[Message]) -> Amender:
        """Begin with messages that clients have had just as the analyzer sent them."""
        amender, withdrawn = cls(), list(withdrawn)
        for message in (*holding, *withdrawn, *(Retraction.after(m, m.t_ms) for m in withdrawn)):
            if isinstance(message, Amendable):
                amender.source.add(message)
                amender._sent[message.id] = message.revision
        return amender

    @property
    def corrections(self) -> list[ShotCorrection]:
        return [*self.waiting, *self.source.corrections]

    def add(self, message: Message, now_ms: int) -> list[Message] | None:
        """Return what clients need to hear of a message, or None if it is a repeat."""
        before = self._shown
        if isinstance(message, ShotCorrection | TacticNames):
            # A worker that has restarted sends it again, perhaps after the one that undid it.
            is_full = len(self.corrections) >= MAX_CORRECTIONS
            if message.id in self._sent or (is_full and isinstance(message, ShotCorrection)):
                return None
            self._sent[message.id] = 0
        if not self.source.add(message):
            return None
        is_over = isinstance(message, MatchState) and message.phase == "ended"
        for due in [each for each in self.waiting if is_over or each.t_ms <= now_ms]:
            self.waiting.remove(due)
            self.source.add(due)
        del self._shown
        after = self._shown
        changes: list[Message] = [
            Retraction.after(old, message.t_ms if isinstance(message, Retraction) else now_ms)
            for id, old in before.items()
            if id not in after and not isinstance(old, Recognition)
        ]
        changes += (new for id, new in after.items() if new != before.get(id))
        changes.sort(key=lambda change: isinstance(change, MatchState))
        return [self._next_revision(change) for change in changes]

    def holding(self) -> list[Message]:
        """Return the amendable messages as clients have them."""
        return [replace(m, revision=self._sent[id]) for id, m in self._shown.items()]

    def as_analyzed(self, sent: Iterable[Message]) -> list[Message]:
        """Take the amendments out of all that clients were sent."""
        analyzed = self.source.analyzed
        own, gone = list(analyzed.values()), list(analyzed.withdrawn())
        # The earlier scoreboards are kept for their clocks, and the analyzer's last replaces them.
        rest = [m for m in sent if isinstance(m, MatchState) or not isinstance(m, Amendable)]
        own = [
            replace(m, revision=self._sent[m.id] + 1) if isinstance(m, MatchState) else m
            for m in own
        ]
        return [*rest, *own, *gone, *(Retraction.after(m, m.t_ms) for m in gone)]

    @cached_property
    def _shown(self) -> dict[str, Message]:
        return {message.id: message for message in self.source.holding()}

    def _next_revision(self, message: Message) -> Message:
        self._sent[message.id] = max(message.revision, self._sent.get(message.id, -1) + 1)
        return replace(message, revision=self._sent[message.id])
