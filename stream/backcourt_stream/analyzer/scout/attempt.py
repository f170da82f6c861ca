"""One shot, the scout's entry for it, and what clients have been told of the two."""

from dataclasses import dataclass

from msgspec.structs import replace

from backcourt_models.messages import Message, OutcomeSource, Recognition, Retraction, Shot
from backcourt_models.move import Move
from backcourt_models.records import Outcome, ScoutEvent


@dataclass
class ScoutedShot:
    """A scout's shot event, and how far the search for its shot has come."""

    event: ScoutEvent
    shot_ms: int | None = None
    """The time of the attempt that it is paired with."""
    tried_ms: int | None = None
    """When its shot was overdue, if the tracking was searched for it then."""
    searched: bool = False
    """Whether the tracking has been searched for the last time."""
    ball_tracked: bool = False
    """Whether the ball was seen throughout that search, so that a goal would have shown."""
    corrected_player: bool = False

    def is_open(self, since_ms: int) -> bool:
        """Whether its pairing may still change, given that pairs before `since_ms` are final."""
        if self.shot_ms is None:
            return not self.searched or self.event.t_ms > since_ms
        return self.shot_ms > since_ms and not self.corrected_player


@dataclass
class Attempt:
    """One shot in the positions."""

    shot: Shot
    """As detected. Only a checkpoint of version 1 gives it an outcome, which is an analyst's."""
    recognitions: tuple[Recognition, ...]
    move: Move | None
    near: tuple[str, ...]
    """Team-mates so close to the ball that the scout knows better which of them threw it."""
    stands_alone: bool = True
    """Whether it counts without a scout's event: detected, in play, and not deleted."""
    recovered: bool = False
    """Whether it was found by searching for a scout's event."""
    miss: Outcome | None = None
    """How it missed by its flight. It counts only if a scout has said no more than that it did."""
    flight_judged: bool = False
    """Whether the flight has been looked at. `miss` stays None if it was not seen."""
    shown: Shot | None = None
    """What clients have."""
    shown_recognitions: tuple[Recognition, ...] = ()
    issues: int = 0
    """How often it was sent anew. A retracted id is never used again."""

    def update(self, entry: ScoutedShot | None, now_ms: int) -> list[Message]:
        """The messages that bring clients up to date, given the entry that it is paired with."""
        shown = self.shown
        if entry is None and not self.stands_alone:
            self.shown = None
            return [] if shown is None else [Retraction.after(shown, now_ms)]
        shot = self._with_outcome(entry.event if entry else None)
        shot = shot if entry is None else self._as_scouted(shot, entry)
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

    def _with_outcome(self, event: ScoutEvent | None) -> Shot:
        """An analyst outranks the scout, and the flight only says how a scouted miss missed."""
        missed = event is not None and event.missed
        claims: dict[OutcomeSource, Outcome | None] = {
            "analyst": self.shot.outcome,
            "scout": event.outcome if event else None,
            "flight": self.miss if missed else None,
        }
        for source, outcome in claims.items():
            if outcome is not None:
                return replace(
                    self.shot, outcome=outcome, outcome_source=source, missed=outcome != "goal"
                )
        return replace(self.shot, missed=missed)

    def _as_scouted(self, shot: Shot, entry: ScoutedShot) -> Shot:
        event = entry.event
        believed = event.player in self.near or entry.corrected_player
        return replace(
            shot,
            event=event.id,
            player=(event.player if believed else None) or shot.player,
            situation="seven-metre" if event.seven_metre else shot.situation,
        )


def _revised[Revisable: (Shot, Recognition)](shown: Revisable, current: Revisable) -> Revisable:
    """The next revision of a message, or the same one if nothing differs."""
    current = replace(current, id=shown.id, revision=shown.revision)
    return shown if current == shown else replace(current, revision=shown.revision + 1)
