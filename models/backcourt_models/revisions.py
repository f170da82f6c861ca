"""Keep the latest revision of each message, and apply retractions, corrections and names."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct, field

from backcourt_models.amendments import amended, with_new_names
from backcourt_models.messages import (
    MatchState,
    Message,
    Naming,
    Network,
    Recognition,
    Retraction,
    ShotCorrection,
    TacticNames,
)


class _Latest[Value](NamedTuple):
    revision: int
    value: Value
    needs: tuple[str, ...] | None
    """The ids whose retraction takes it away. None for a retraction, which is no fact itself."""
    permanent: bool
    """Whether it is revised throughout the match, and so is not old however early it came."""


class Revisions[Value](Struct, kw_only=True):
    """Keeps a value for the latest revision of each message, such as the message or its JSON.

    It is a Struct so that it can be part of a checkpoint.
    """

    _latest: dict[str, _Latest[Value]] = field(default_factory=dict)
    _retracted: set[str] = field(default_factory=set)

    def revise(self, message: Message, value: Value) -> bool:
        """Apply a message. Return False, having changed nothing, if it is a repeat or outdated."""
        known = self._latest.get(message.id)
        if known and message.revision <= known.revision:
            return False
        needs = (message.id, message.shot) if isinstance(message, Recognition) else (message.id,)
        self._latest[message.id] = _Latest(
            message.revision,
            value,
            None if isinstance(message, Retraction) else needs,
            permanent=isinstance(message, MatchState | Network),
        )
        self._retracted.discard(message.id)
        if isinstance(message, Retraction) and message.of in self._latest:
            self._retracted.add(message.of)
        return True

    def values(self) -> Iterator[Value]:
        """Yield the values of the messages that still hold, in the order of their first arrival."""
        for latest in self._latest.values():
            if latest.needs and self._retracted.isdisjoint(latest.needs):
                yield latest.value

    def withdrawn(self) -> Iterator[Value]:
        """Yield the values of the messages that have been retracted."""
        for latest in self._latest.values():
            if latest.needs and not self._retracted.isdisjoint(latest.needs):
                yield latest.value

    def holds(self, id: str) -> bool:
        """Whether a message has come, and has not been retracted."""
        return id in self._latest and id not in self._retracted

    def clear(self) -> None:
        self._latest, self._retracted = {}, set()

    def keep_at_most(self, count: int) -> None:
        """Forget the oldest messages, but the scoreboard and the pass networks last of all."""
        while len(self._latest) > count:
            passing = (id for id, latest in self._latest.items() if not latest.permanent)
            oldest = next(passing, next(iter(self._latest)))
            del self._latest[oldest]
            self._retracted.discard(oldest)


class AmendedMessages(Struct):
    """A match's messages as the analyzer sent them, and what people have said about them."""

    analyzed: Revisions[Message] = field(default_factory=Revisions)
    corrections: list[ShotCorrection] = field(default_factory=list)
    names: dict[str, Naming] = field(default_factory=dict)

    def add(self, message: Message) -> bool:
        """Apply a message, and say whether it was news."""
        if isinstance(message, ShotCorrection):
            self.corrections.append(message)
        elif isinstance(message, TacticNames):
            self.names = with_new_names(message.before | self.names, message.after)
        else:
            return self.analyzed.revise(message, message)
        return True

    def holding(self) -> list[Message]:
        """Return what still holds, as people have amended it, in the order of its first arrival."""
        analyzed = self.analyzed
        return amended(analyzed.values(), analyzed.withdrawn(), self.corrections, self.names)
