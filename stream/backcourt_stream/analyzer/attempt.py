"""One shot, the scout's entry for it, and what clients have been told of the two."""

from dataclasses import dataclass
from typing import TypeVar

from msgspec.structs import replace

from backcourt_models.messages import Message, Recognition, Retraction, Shot
from backcourt_models.move import Move
from backcourt_models.records import Outcome, ScoutEvent

Revisable = TypeVar("Revisable", Shot, Recognition)


@dataclass
class Entry:
    """One shot event."""

    event: ScoutEvent
    shot_ms: int | None = None
    """The attempt that it is paired with."""
    tried_ms: int | None = None
    """When it was due, if a plain throw has been looked for then."""
    searched: bool = False
    """Whether the past has been searched for its shot, for the last time."""
    corrected_player: bool = False

    def is_open(self, since_ms: int) -> bool:
        """Whether its pairing may still change, as pairs from `since_ms` on may."""
        if self.shot_ms is None:
            return not self.searched or self.event.t_ms > since_ms
        return self.shot_ms > since_ms and not self.corrected_player


@dataclass
class Attempt:
    """One shot in the positions."""

    shot: Shot
    """As detected. It has an outcome only if an analyst gave it one."""
    recognitions: tuple[Recognition, ...]
    move: Move | None
    near: tuple[str, ...]
    """Team-mates so close to the ball that the scout knows better which of them threw it."""
    stands_alone: bool = True
    """Whether it counts without a scout's event: detected, in play, and not deleted."""
    recovered: bool = False
    """Whether it was found by searching for a scout's event."""
    miss: Outcome | None = None
    """How it missed by its flight, if a scout has said no more than that it did."""
    shown: Shot | None = None
    """What clients have."""
    shown_recognitions: tuple[Recognition, ...] = ()
    issues: int = 0
    """How often it was sent anew. A retracted id is never used again."""

    def update(self, entry: Entry | None, now_ms: int) -> list[Message]:
        """The messages that bring clients up to date, given the entry that it is paired with."""
        shown = self.shown
        if entry is None and not self.stands_alone:
            self.shown = None
            if shown is None:
                return []
            return [
                Retraction(id=f"{shown.id}:retraction", match=shown.match, t_ms=now_ms, of=shown.id)
            ]
        shot = self.shot if entry is None else self._as_scouted(entry)
        if shown is None:
            shot_id = f"{shot.id}.{self.issues}" if self.issues else shot.id
            self.issues += 1
            self.shown = replace(shot, id=shot_id)
            self.shown_recognitions = tuple(
                replace(r, id=f"{shot_id}:{r.side}", shot=shot_id) for r in self.recognitions
            )
            return [self.shown, *self.shown_recognitions]
        before: tuple[Message, ...] = (shown, *self.shown_recognitions)
        self.shown = _revised(shown, shot)
        self.shown_recognitions = tuple(
            _revised(old, replace(new, shot=shown.id))
            for old, new in zip(self.shown_recognitions, self.recognitions, strict=True)
        )
        after: tuple[Message, ...] = (self.shown, *self.shown_recognitions)
        return [new for old, new in zip(before, after, strict=True) if new is not old]

    def _as_scouted(self, entry: Entry) -> Shot:
        shot, event = self.shot, entry.event
        believed = event.player is not None and (
            event.player in self.near or entry.corrected_player
        )
        return replace(
            shot,
            player=event.player if believed else shot.player,
            outcome=shot.outcome or event.outcome or (self.miss if event.missed else None),
            situation="seven-metre" if event.seven_metre else shot.situation,
        )


def _revised(shown: Revisable, current: Revisable) -> Revisable:
    """The next revision of a message, or the same one if nothing differs."""
    current = replace(current, id=shown.id, revision=shown.revision)
    return shown if current == shown else replace(current, revision=shown.revision + 1)
