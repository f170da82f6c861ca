"""A match log that follows the feed, and remembers when each message was written."""

import math
from bisect import bisect_right, insort
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from backcourt_models.match_log import MatchLog
from backcourt_models.messages import (
    Forecast,
    MatchState,
    Message,
    Network,
    Play,
    Possession,
    Recognition,
    Retraction,
    Shot,
    Side,
    Snapshot,
)
from backcourt_stream.feed.history import History
from backcourt_stream.feed.hub import Hub

MAX_TIMELINES = 32
"""Timelines that are kept. Another is read again from the feed when it is asked for."""
MAX_DELAYED_LOGS = 8
"""Delayed copies of a match's log that are kept. The overlays of one broadcast share a delay."""
MAX_DELAY_S = 600
"""Streams run a minute or two behind at worst. Older revisions are let go."""
MAX_CALLS = 1000
"""More forecasts than are made within the longest delay."""
REPORT_MS = 1000
"""A play is sent within this of its end, so its call may have been made just after that end."""

_NOT_FOLLOWED = ('{"type":"snapshot"', '{"type":"pass"')
_read_message = msgspec.json.Decoder(Message).decode


class _Call(NamedTuple):
    forecast: Forecast
    made_at: float
    over_at: float = math.inf
    was_run: bool = False
    """Whether its play came. It was then right, even if it is retracted for want of a shot."""


class Timeline:
    """Follows one run of a match. Times are Unix times of writing, so every replica agrees.

    With `public`, it never sees the club's own names for its tactics.
    """

    def __init__(self, history: History, *, public: bool) -> None:
        self.history = history
        self.log = MatchLog()
        """All that holds now, without the passes."""
        self.first_written_at: dict[str, float] = {}
        self._public = public
        self._number = -1
        self._revisions: dict[str, list[tuple[float, Message]]] = {}
        self._times: list[float] = []
        self._delayed: dict[int, MatchLog] = {}
        """By the number of messages that had been written by then."""
        self._calls: dict[str, _Call] = {}
        self._verdicts: dict[str, list[tuple[float, Recognition | Retraction]]] = {}
        """By shot. Unlike `_revisions`, none is let go."""

    @property
    def written_at(self) -> float:
        """The time of the latest message."""
        return self._times[-1] if self._times else 0

    def catch_up(self) -> None:
        """Read what the feed has had since the last call."""
        history = self.history
        has_gap = history.trimmed > self._number
        for entry in history.since(self._number):
            if not entry.json.startswith(_NOT_FOLLOWED):
                self._note(_read_message(entry.text(self._public)), entry.written_at)
        self._number = history.last
        if has_gap:  # what has left the journal is long past, and only the snapshot has it
            text = history.snapshot().text(self._public)
            holding = msgspec.json.decode(text, type=Snapshot).messages
            for message in holding:
                self._note(message, 0)
            self.log = MatchLog([*self.log.scoreboards, *holding])
            self._delayed.clear()

    def as_of(self, by: float) -> MatchLog:
        """Return the match as a viewer may see it whose video has got as far as a time.

        It has only what had been written by then, less what has been retracted since.
        """
        written = bisect_right(self._times, by)
        if written == len(self._times):
            return self.log
        if written not in self._delayed:
            if len(self._delayed) == MAX_DELAYED_LOGS:
                self._delayed.clear()
            self._delayed[written] = log = MatchLog()
            for latest in self.log.messages():
                revisions = reversed(self._revisions[latest.id])
                if then := next((message for at, message in revisions if at <= by), None):
                    log.add(_delayed(then, latest))
        return self._delayed[written]

    def call(self, by: float) -> Forecast | None:
        """The forecast of the play that was under way at a time, unless it has proved wrong."""
        for forecast, made_at, over_at, was_run in reversed(self._calls.values()):
            if made_at <= by:
                holds = was_run or self.log.holds(forecast.id)
                return forecast if by < over_at and holds else None
        return None

    def was_pulled(self, shot: str, side: Side, floor: float, *, since: float) -> bool:
        """Whether a shot has been retracted, noise or below a floor at any moment after a time."""
        return any(
            isinstance(verdict, Retraction)
            or (verdict.side == side and not (verdict.tactic and verdict.confidence >= floor))
            for at, verdict in self._verdicts.get(shot, ())
            if at > since
        )

    def _note_call(self, message: Forecast | Play | Possession, at: float) -> None:
        calls = self._calls
        if isinstance(message, Forecast):
            if known := calls.get(message.id):
                calls[message.id] = known._replace(forecast=message)
            elif not message.revision:
                calls[message.id] = _Call(message, at)
            if len(calls) > MAX_CALLS:
                del calls[next(iter(calls))]
        elif calls:
            last = next(reversed(calls.values()))
            call, over = last.forecast, last._replace(over_at=min(at, last.over_at))
            if call.team != message.team:
                return
            if isinstance(message, Possession):
                calls[call.id] = last if message.revision else over
            elif message.tactic == call.tactic and message.end_ms > call.t_ms - REPORT_MS:
                calls[call.id] = over._replace(was_run=True)

    def _note(self, message: Message, at: float) -> None:
        if not self.log.add(message):
            return
        if at and isinstance(message, Forecast | Play | Possession):
            self._note_call(message, at)
        elif isinstance(message, Recognition):
            self._verdicts.setdefault(message.shot, []).append((at, message))
        elif isinstance(message, Retraction) and message.of in self._verdicts:
            self._verdicts[message.of].append((at, message))
        self._delayed.clear()
        insort(self._times, at)
        self.first_written_at.setdefault(message.id, at)
        revisions = self._revisions.setdefault(message.id, [])
        revisions.append((at, message))
        while len(revisions) > 1 and revisions[1][0] < at - MAX_DELAY_S:
            del revisions[0]


class Timelines:
    """The timelines of the matches that were asked for most recently."""

    def __init__(self, hub: Hub) -> None:
        self._hub = hub
        self._kept: dict[tuple[str, bool], Timeline] = {}

    def of(self, match: str, *, public: bool) -> Timeline | None:
        """Return a match's timeline, brought up to date, or None if the feed lacks the match."""
        history = self._hub.state.histories.get(match)
        timeline = self._kept.pop((match, public), None)
        if history is None:
            return None
        if timeline is None or timeline.history is not history:
            timeline = Timeline(history, public=public)
        timeline.catch_up()
        self._kept[match, public] = timeline
        if len(self._kept) > MAX_TIMELINES:
            del self._kept[next(iter(self._kept))]
        return timeline


def _delayed(then: Message, latest: Message) -> Message:
    """A correction counts at once, but an outcome, a goal and a network wait for the video."""
    match then, latest:
        case Shot() as old, Shot() as new if (old.outcome, old.missed) != (new.outcome, new.missed):
            return replace(new, outcome=None, outcome_source=None, missed=False)
        case MatchState() as before, MatchState(score=now):
            score = {team: min(goals, now.get(team, 0)) for team, goals in before.score.items()}
            return replace(before, score=score)
        case Network(), _:
            return then
    return latest
