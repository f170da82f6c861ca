"""The analyzer: records of one match in, messages out."""

import math
from collections import Counter
from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np
from msgspec.structs import replace

from backcourt_models.errors import InputError, RecordError
from backcourt_models.messages import Frame, MatchState, Message, ModelInfo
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
    Team,
    Track,
)
from backcourt_models.sport import sport_named
from backcourt_stream.analyzer.amendments import correct, rename
from backcourt_stream.analyzer.attempt import Attempt, Entry
from backcourt_stream.analyzer.memory import BREAK, CATCH, HELD, MASK, NEVER, NOBODY
from backcourt_stream.analyzer.passing import Passing
from backcourt_stream.analyzer.recognition import recognise
from backcourt_stream.analyzer.recovery import SPREADS, recover
from backcourt_stream.analyzer.scoreboard import Scoreboard
from backcourt_stream.analyzer.scout import FARTHEST_MS, JITTER_MS, USUAL_LAG_MS
from backcourt_stream.analyzer.shotbook import OPEN_MS
from backcourt_stream.analyzer.situation import SEVEN_METRE
from backcourt_stream.analyzer.state import State, decode_state, encode_state
from backcourt_stream.analyzer.tracker import Finding, Tracker

Archive = Callable[[Move], None]

TRUSTED_EVENTS = 2
"""When this many events agree on it, the scout's lag is taken as known."""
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
    """Input frames that were ignored for being no later than one before them."""
    impossible_samples: int
    """Jumps and placeholders that were taken as "not seen"."""
    scout_lag_ms: int | None


class MatchAnalyzer:
    """Finds the passes, possessions, shots and tactics of one match.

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

    @classmethod
    def restore(
        cls, checkpoint: bytes, model: TacticModel | None = None, *, archive: Archive | None = None
    ) -> "MatchAnalyzer":
        """Go on exactly where a checkpoint was taken. Raises RecordError for a bad one."""
        state = decode_state(checkpoint)
        analyzer = cls(state.start, model, archive=archive)
        analyzer._state = state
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
        self._model, book = model, self._state.book
        if model is not None:
            for attempt in book.attempts.values():
                rename(attempt, model)
            book.touched.update(book.attempts)
        return book.publish(self._now_ms()) + self._match_state()

    def picture(self) -> Frame | None:
        """The latest instant, for drawing; None before the first."""
        tracker, match = self._state.tracker, self._state.start.match
        memory, newest = tracker.memory, tracker.read("filled") - 1
        if tracker.read("decoded") <= tracker.read("first"):
            return None
        t_ms, places = int(memory.frames["t_ms"][newest & MASK]), memory.xy[newest & MASK].tolist()
        holder = int(memory.frames["state"][(tracker.read("decoded") - 1) & MASK]) - HELD
        ball, corner = tracker.read("ball"), self._sport.from_corner
        return Frame(
            id=f"{match}:frame:{t_ms}",
            match=match,
            t_ms=t_ms,
            players=tuple(
                (*tracker.tracks[slot], *corner(*places[slot]))
                for slot in np.flatnonzero(memory.tracks["playing"]).tolist()
                if not math.isnan(places[slot][0])
            ),
            ball=None if ball < 0 or math.isnan(places[ball][0]) else corner(*places[ball]),
            holder=tracker.tracks[holder].player if holder >= 0 else None,
        )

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
            index, findings, now_ms = tracker.advance(t_ms, xy, self._slots, index, state.wake_ms)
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
        state.scoreboard.read(event, event.t_ms - self._lag_ms())
        return self._reconcile() + self._match_state()

    def _period(self, period: Period) -> list[Message]:
        state = self._state
        if not 1 <= period.number <= MAX_PERIODS:
            raise RecordError(f"periods are numbered from 1 to {MAX_PERIODS}")
        t_ms = period.t_ms - self._lag_ms() * period.by_scout
        state.scoreboard.mark(period, t_ms, self._sport)
        messages: list[Message] = []
        if period.phase == "start":
            held_back, state.held_back = state.held_back, []
            for finding in held_back:
                messages += self._found(finding)
        else:  # a late scout let the first seconds of the break pass for play
            state.book.disown(t_ms + BUZZER_MS * period.by_scout, state.scoreboard.in_play)
        return messages + self._reconcile() + self._match_state()

    def _end(self) -> list[Message]:
        state = self._state
        messages = [m for finding in state.tracker.finish() for m in self._found(finding)]
        state.ended = True
        return messages + self._reconcile() + self._match_state()

    # What follows from them

    def _now_ms(self) -> int:
        now_ms = self._state.tracker.read("now_ms")
        return self._state.start.t_ms if now_ms == NEVER else now_ms

    def _lag_ms(self) -> int:
        book = self._state.book
        return (book.lag_ms or 0) if book.agreeing >= TRUSTED_EVENTS else 0

    def _found(self, found: Finding) -> list[Message]:
        state = self._state
        if not state.scoreboard.in_play(found.t_ms):
            recent = [old for old in state.held_back if old.t_ms > found.t_ms - FARTHEST_MS]
            state.held_back = [*recent, found]
            spell = state.passing.spell
            return state.passing.end(spell.last_ms, "interrupted") if spell else []
        if found.kind == CATCH:
            if not state.scoreboard.in_play(found.given_ms):
                found = found._replace(giver=NOBODY)
            return state.passing.catch(found, state.tracker.tracks, self._sport)
        if found.kind == BREAK:
            return state.passing.end(found.t_ms, "interrupted")
        if found.t_ms in state.book.attempts:
            return []
        shot = self._attempt(found).shot
        seven_metre = shot.situation == SEVEN_METRE
        return state.passing.shot(shot.team, shot.t_ms, seven_metre=seven_metre) + self._reconcile()

    def _attempt(self, found: Finding, *, seven_metre: bool = False) -> Attempt:
        state = self._state
        attempt = recognise(
            found,
            state.tracker,
            start=state.start,
            lineup=state.lineup,
            model=self._model,
            clock_ms=state.scoreboard.clock(found.t_ms),
            seven_metre=seven_metre,
        )
        state.book.add(attempt)
        return attempt

    def _reconcile(self) -> list[Message]:
        """Pair shots and events, recover what is overdue, archive what is final, and publish."""
        state, book, now_ms = self._state, self._state.book, self._now_ms()
        book.pair(now_ms)
        state.wake_ms = now_ms + OPEN_MS // 5
        messages: list[Message] = []
        for entry in list(book.unpaired()):
            # With a known lag, a plain throw at the right time settles it. Otherwise the shot may
            # be yet to come, and the search waits until it cannot be.
            last_ms = entry.event.t_ms + FARTHEST_MS
            if state.ended or now_ms >= last_ms:
                entry.searched = True
                messages += self._recover(entry, plain=False)
                continue
            due_ms = entry.event.t_ms - self._lag_ms() + int(SPREADS * JITTER_MS)
            if now_ms >= due_ms and book.agreeing >= TRUSTED_EVENTS:
                messages += self._recover(entry, plain=True)
            state.wake_ms = min(state.wake_ms, due_ms if now_ms < due_ms else last_ms)
        messages += book.publish(now_ms)
        for move in book.release_moves(FOREVER if state.ended else now_ms - OPEN_MS):
            if self._archive is not None:
                self._archive(move)
        return messages

    def _recover(self, entry: Entry, *, plain: bool) -> list[Message]:
        state, event = self._state, entry.event
        known = state.book.agreeing >= TRUSTED_EVENTS
        slots = [
            slot
            for slot in state.tracker.memory.order.tolist()
            if (track := state.tracker.tracks[slot]).team == event.team
            and track.team in state.tracker.teams
            and event.player in (None, track.player)
        ]
        found = recover(
            state.tracker,
            slots,
            expected_ms=event.t_ms - (self._lag_ms() if known else USUAL_LAG_MS),
            spread_ms=JITTER_MS if known else int(FARTHEST_MS / SPREADS),
            plain=plain,
            taken_ms=list(state.book.attempts),
            sport=self._sport,
        )
        if found is None:
            return []
        entry.shot_ms = found.t_ms
        attempt = self._attempt(found, seven_metre=event.seven_metre)
        attempt.recovered, attempt.stands_alone = True, False
        return state.passing.recovered(attempt.shot.team, found.t_ms)

    def _match_state(self) -> list[Message]:
        state, board, t_ms = self._state, self._state.scoreboard, self._now_ms()
        phase: Literal["warm-up", "play", "break", "ended"]
        if state.ended:
            phase = "ended"
        elif board.period is None:
            phase = "warm-up" if board.has_periods else "play"
        else:
            phase = "play" if board.spans[board.period][1] is None else "break"
        names, goals = {team.id: team.name for team in state.start.teams}, state.book.score()
        model = self._model
        current = MatchState(
            id=f"{state.start.match}:state",
            match=state.start.match,
            t_ms=t_ms,
            sport=self._sport.name,
            phase=phase,
            period=board.period,
            clock_ms=board.clock(t_ms),
            running=board.running and not state.ended,
            score={team: goals[team] for team in state.tracker.teams},
            teams=tuple(Team(team, names.get(team, team)) for team in state.tracker.teams),
            players=state.start.roster,
            model=None if model is None else ModelInfo(model.hash, model.simulated),
        )
        return [*board.show(current)]
