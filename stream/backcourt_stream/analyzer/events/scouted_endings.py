"""Pass on the turnovers and seven-metres that a scout logged where the tracking cannot show them.

That is where the ball is not seen, and in a match in which only one team is tracked. Elsewhere the
tracking is believed, so that a late or repeated entry does not count twice.
"""

from dataclasses import dataclass, field

import numpy as np
from msgspec.structs import replace

from backcourt_models.errors import RecordError
from backcourt_models.messages import Ending, Message, Retraction
from backcourt_models.records import ScoutEvent
from backcourt_stream.analyzer.events.possessions import SCOUT_ERROR_MS, Possessions
from backcourt_stream.analyzer.tracking.ring_buffers import NEVER
from backcourt_stream.analyzer.tracking.tracker import Tracker

ENDINGS: dict[str, Ending] = {"turnover": "turnover", "seven_metre_won": "seven-metre won"}
AROUND_MS = 6000
"""The ball must be seen for most of this time before and after an ending for it to be tracked."""
MAX_EVENTS = 1000
"""A match has about thirty."""


@dataclass
class ScoutedEndings:
    """The scout's turnovers and seven-metres won, by the id of their event."""

    events: dict[str, ScoutEvent] = field(default_factory=dict)
    waiting: list[str] = field(default_factory=list)
    """The events whose ending the tracking may yet show."""
    sent: dict[str, str] = field(default_factory=dict)
    """The id of the possession that each event has ended, if it has ended one."""
    issued: int = 0
    """How many events were judged. It numbers the ids, as a retracted one is never used again."""

    def log(self, event: ScoutEvent, possessions: Possessions, now_ms: int) -> list[Message]:
        """Enter, correct or delete an event. Raises RecordError past the limit."""
        old, counts = self.events.get(event.id), event.kind in ENDINGS and not event.deleted
        if counts and old and (old.kind, old.team) == (event.kind, event.team):
            return []
        if counts and not old and len(self.events) >= MAX_EVENTS:
            raise RecordError(f"a match has at most {MAX_EVENTS} turnovers and seven-metres")
        self.events.pop(event.id, None)
        self.waiting = [other for other in self.waiting if other != event.id]
        if counts:  # a correction is stamped when it is made, so the first time is kept
            self.events[event.id] = replace(event, t_ms=(old or event).t_ms)
            self.waiting.append(event.id)
        if (wrong := self.sent.pop(event.id, None)) is None:
            return []
        possessions.recent = [each for each in possessions.recent if each.id != wrong]
        return [Retraction(id=f"{wrong}:retraction", match=event.match, t_ms=now_ms, of=wrong)]

    def send_due(
        self, tracker: Tracker, possessions: Possessions, now_ms: int, lag_ms: int
    ) -> tuple[list[Message], int]:
        """Judge the events that have waited long enough. Also returns when the next one has."""
        messages: list[Message] = []
        next_ms = -NEVER
        for event in [self.events[each] for each in self.waiting]:
            t_ms = event.t_ms - lag_ms
            if now_ms < t_ms + SCOUT_ERROR_MS:
                next_ms = min(next_ms, t_ms + SCOUT_ERROR_MS)
                continue
            self.waiting.remove(event.id)
            if event.team and event.team in tracker.teams and _is_untracked(tracker, t_ms):
                self.issued += 1
                name, ended = f"{t_ms}.{self.issued}", ENDINGS[event.kind]
                if own := possessions.scouted(event.team, t_ms, ended, name):
                    messages += own
                    self.sent[event.id] = own[-1].id
        return messages, next_ms


def _is_untracked(tracker: Tracker, t_ms: int) -> bool:
    """Whether the frames around a time lack the ball or a team. False if there are no frames."""
    window = tracker.between(t_ms - AROUND_MS, t_ms + AROUND_MS)
    if not len(window.t_ms):
        return False
    return bool(np.isnan(window.ball[:, 0]).mean() > 0.5 or tracker.is_alone(int(window.frame[0])))
