"""The analyzer: records of one match in, messages out."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from backcourt_models.errors import InputError, RecordError
from backcourt_models.messages import Frame, Message, Possession
from backcourt_models.model import TacticModel
from backcourt_models.move import Move
from backcourt_models.records import (
    BALL,
    MAX_TRACKS,
    Correction,
    Frames,
    Lineup,
    MatchEnd,
    MatchStart,
    Period,
    Record,
    ScoutEvent,
    Track,
)
from backcourt_models.sport import sport_named
from backcourt_stream.analyzer.amendments import correct, rename
from backcourt_stream.analyzer.forecast import forecast_of
from backcourt_stream.analyzer.memory import BREAK, CALL, CATCH, MASK, NEVER, NOBODY, SHOT
from backcourt_stream.analyzer.misses import judge_misses
from backcourt_stream.analyzer.passing import Passing
from backcourt_stream.analyzer.recognition import recognise
from backcourt_stream.analyzer.recovery import recover_overdue
from backcourt_stream.analyzer.scoreboard import Scoreboard
from backcourt_stream.analyzer.scout import FARTHEST_MS
from backcourt_stream.analyzer.shotbook import OPEN_MS
from backcourt_stream.analyzer.situation import SEVEN_METRE
from backcourt_stream.analyzer.state import State, decode_state, encode_state
from backcourt_stream.analyzer.tracker import Finding, Tracker
from backcourt_stream.analyzer.views import match_state, picture

Archive = Callable[[Move], None]

ARCHIVE_EVERY_MS = 30_000
"""How often final moves are looked for when nothing else happens."""
MAX_PERIODS = 20
BUZZER_MS = 3000
"""A shot this soon after a scout's end of the period may have been in time."""
FOREVER = -NEVER


class Quality(NamedTuple):
    """Counts over the match so far."""

    frames: int
    """At 20 Hz."""
    frames_with_ball: int
    late_frames: int
    """Input frames that were ignored for being over 0.1 s behind the latest."""
    impossible_samples: int
    """Jumps and placeholders that were taken as "not seen"."""
    scout_lag_ms: int | None


class MatchAnalyzer:
    """Finds the passes, possessions, shots and tactics of one match, and calls its plays.

    It does no I/O and reads no clock. Its messages are a function of the records and their order,
    and do not depend on how frames are split into records.

    `archive` is called with each move once its outcome has had time to arrive. A model for
    another sport than the match's is not used. Raises RecordError for an unknown sport.
    """

    def __init__(
        self,
        start: MatchStart,
        model: TacticModel | None = None,
        *,
        archive: Archive | None = None,
    ) -> None:
        try:
            self._sport = sport_named(start.sport)
        except InputError as error:
            raise RecordError(str(error)) from None
        self._archive = archive
        self._model = model if model is not None and model.sport == self._sport else None
        self._tracks: tuple[Track, ...] = ()
        self._slots = np.zeros(0, np.int64)
        self._state = State(
            start, Tracker.starting(start), Passing(start.match), Scoreboard(start.has_periods)
        )
        self._state.tracker.admit_teams([team.id for team in start.teams])
        self._watch()

    @classmethod
    def restore(
        cls, checkpoint: bytes, model: TacticModel | None = None, *, archive: Archive | None = None
    ) -> "MatchAnalyzer":
        """Go on exactly where a checkpoint was taken. Raises RecordError for a bad one."""
        state = decode_state(checkpoint)
        analyzer = cls(state.start, model, archive=archive)
        analyzer._state = state
        analyzer._watch()
        return analyzer

    def checkpoint(self) -> bytes:
        """All that `restore` needs, but for the model."""
        return encode_state(self._state)

    @property
    def ended(self) -> bool:
        """Whether the match's end has come."""
        return self._state.ended

    @property
    def quality(self) -> Quality:
        """How good the tracking has been."""
        counts = ("decoded", "ball_frames", "late_frames", "impossible_samples")
        frames, with_ball, late, impossible = map(self._state.tracker.read, counts)
        return Quality(frames, with_ball, late, impossible, self._state.book.lag_ms)

    @property
    def scout_adrift(self) -> tuple[int, int] | None:
        """A span of the scout's times whose shots do not fit the positions at all, if any."""
        return self._state.book.adrift()

    def push(self, record: Record) -> list[Message]:
        """Take the next record. Raises RecordError, having changed nothing, if it is unusable."""
        match record:
            case Frames():
                return self._frames(record)
            case ScoutEvent():
                return self._event(record)
            case Period():
                return self._period(record)
            case Correction():
                attempt = self._state.book.shown_as(record.shot)
                correct(attempt, record, self._model)
                return self._reconcile() + self._match_state()
            case Lineup():
                if len(self._state.lineup.keys() | record.positions.keys()) > MAX_TRACKS:
                    raise RecordError(f"line-ups name at most {MAX_TRACKS} players")
                self._state.lineup |= record.positions
                return []
            case MatchStart():
                return self._start(record)
            case MatchEnd():
                return self._end()

    def use_model(self, model: TacticModel | None) -> list[Message]:
        """Recognise later shots with another model. Earlier tactics take its names for them."""
        if model is not None and model.sport != self._sport:
            return []
        state, book = self._state, self._state.book
        self._model, watched = model, state.tracker.watched
        self._watch()
        messages = [] if watched == state.tracker.watched else state.calls.retract(state.newest_ms)
        if model is not None:
            for attempt in book.attempts.values():
                rename(attempt, model)
            book.touched.update(book.attempts)
            messages += state.calls.rename(model.offence, state.newest_ms)
        return messages + book.publish(state.now_ms) + self._match_state()

    def picture(self) -> Frame | None:
        """The latest instant, for drawing; None before the first."""
        return picture(self._state)

    def _watch(self) -> None:
        self._chains = self._state.tracker.watch_for(self._model.openings if self._model else None)

    # Records

    def _start(self, start: MatchStart) -> list[Message]:
        state = self._state
        for name in ("sport", "origin", "y_axis"):
            if getattr(start, name) != getattr(state.start, name):
                raise RecordError(f"a running match cannot change its {name}")
        state.start = start
        state.scoreboard.has_periods |= start.has_periods
        state.tracker.admit_teams([team.id for team in start.teams])
        return self._match_state()

    def _frames(self, frames: Frames) -> list[Message]:
        state, tracker = self._state, self._state.tracker
        messages: list[Message] = []
        if frames.tracks is not self._tracks and frames.tracks != self._tracks:
            self._slots, self._tracks = tracker.slots_of(frames.tracks), frames.tracks
            if len(tracker.teams) < 2:
                sizes = Counter(sorted(team for team, _ in frames.tracks if team != BALL))
                tracker.admit_teams([team for team, _ in sizes.most_common()])
                messages += self._match_state()
        t_ms = np.require(frames.t_ms, np.int64, ["C", "A", "W"])
        xy = np.require(frames.xy, np.float32, ["C", "A", "W"])
        if xy.shape != (len(t_ms), len(self._slots), 2):
            raise RecordError("frames need one place for each time and track")
        index = 0
        while index < len(t_ms):
            index, findings, now_ms = tracker.advance(
                self._chains, t_ms, xy, self._slots, index, state.wake_ms
            )
            for finding in findings:
                messages += self._found(finding)
            if now_ms >= state.wake_ms:
                messages += self._reconcile()
        return messages

    def _event(self, event: ScoutEvent) -> list[Message]:
        state = self._state
        squads = {player.id: player.team for player in state.start.roster}
        squads |= {player: team for team, player in state.tracker.tracks}
        team = event.team if event.team in state.tracker.teams else None
        team = (
            team or squads.get(event.player or "") or (None if state.tracker.teams else event.team)
        )
        # A scout's id that the positions do not have says nothing about who shot.
        player = event.player if event.player in squads or not squads else None
        state.book.log(replace(event, team=team, player=player))
        state.scoreboard.read(event, event.t_ms - (state.book.known_lag_ms or 0))
        return self._reconcile() + self._match_state()

    def _period(self, period: Period) -> list[Message]:
        state = self._state
        if not 1 <= period.number <= MAX_PERIODS:
            raise RecordError(f"periods are numbered from 1 to {MAX_PERIODS}")
        t_ms = period.t_ms - (state.book.known_lag_ms or 0) * period.by_scout
        state.scoreboard.mark(period, t_ms, self._sport)
        messages: list[Message] = []
        if period.phase == "start":
            held_back, state.held_back = state.held_back, []
            for finding in held_back:
                if finding.frame >= state.tracker.oldest:
                    messages += self._found(finding._replace(newest_ms=state.newest_ms))
        else:  # a late scout let the first seconds of the break pass for play
            state.book.disown(t_ms + BUZZER_MS * period.by_scout, state.scoreboard.in_play)
        return messages + self._reconcile() + self._match_state()

    def _end(self) -> list[Message]:
        state = self._state
        messages = [m for finding in state.tracker.finish() for m in self._found(finding)]
        state.ended = True
        return messages + self._reconcile() + self._match_state()

    # What follows from them

    def _found(self, found: Finding) -> list[Message]:
        state = self._state
        if found.kind == CALL:
            forecast = None
            if self._model and found.slot != NOBODY and state.scoreboard.in_play(found.t_ms):
                forecast = forecast_of(found, state, self._model)
            return state.calls.make(forecast, found.t_ms)
        messages = self._accounted(self._played(found), found.newest_ms)
        if found.kind == BREAK:
            messages += state.calls.retract(state.newest_ms)
        return (
            messages + self._reconcile() if found.kind == SHOT and state.book.touched else messages
        )

    def _accounted(self, messages: list[Message], t_ms: int) -> list[Message]:
        if Possession not in map(type, messages):
            return messages
        return self._state.calls.account(messages, t_ms)

    def _played(self, found: Finding) -> list[Message]:
        state = self._state
        if not state.scoreboard.in_play(found.t_ms):
            recent = [old for old in state.held_back if old.t_ms > found.t_ms - FARTHEST_MS]
            state.held_back = [*recent, found]
            spell = state.passing.spell
            return state.passing.end(spell.last_ms, "interrupted") if spell else []
        if found.kind == CATCH:
            if not state.scoreboard.in_play(found.given_ms):
                found = found._replace(giver=NOBODY)
            playing = state.tracker.memory.playing[found.frame & MASK]
            return state.passing.catch(found, state.tracker.tracks, self._sport, playing)
        if found.kind == BREAK:
            return state.passing.end(found.t_ms, "interrupted")
        if found.t_ms in state.book.attempts:
            return []
        attempt = recognise(found, state, self._model)
        state.book.add(attempt)
        shot = attempt.shot
        seven_metre = shot.situation == SEVEN_METRE
        return state.passing.shot(shot.team, shot.t_ms, seven_metre=seven_metre)

    def _reconcile(self) -> list[Message]:
        """Pair shots and events, recover what is overdue, publish, and archive what is final."""
        state, book, now_ms = self._state, self._state.book, self._state.now_ms
        book.pair(now_ms)
        messages, due_ms = recover_overdue(state, self._model)
        state.wake_ms = min(due_ms, judge_misses(state), now_ms + ARCHIVE_EVERY_MS)
        messages = self._accounted(messages, state.newest_ms) + book.publish(now_ms)
        for move in book.release_moves(FOREVER if state.ended else now_ms - OPEN_MS):
            if self._archive is not None:
                self._archive(move)
        return messages

    def _match_state(self) -> list[Message]:
        return [*self._state.scoreboard.show(match_state(self._state, self._model))]
