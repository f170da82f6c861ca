"""The analyzer: records of one match in, messages out."""

from collections import Counter
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from backcourt_models.amendments import Names, shot_correction, with_shot
from backcourt_models.errors import InputError, RecordError
from backcourt_models.messages import Frame, Message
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
from backcourt_models.tactics.model import TacticModel
from backcourt_stream.analyzer.events.misses import judge_misses
from backcourt_stream.analyzer.events.possessions import Possessions
from backcourt_stream.analyzer.reporting import (
    Archive,
    archive_attacks,
    in_order,
    messages_of,
    release_held_back,
)
from backcourt_stream.analyzer.scout.matching import USUAL_LAG_MS
from backcourt_stream.analyzer.scout.reconciler import OPEN_MS
from backcourt_stream.analyzer.scout.recovery import recover_overdue
from backcourt_stream.analyzer.scout.scoreboard import Scoreboard
from backcourt_stream.analyzer.state import State, decode_state, encode_state
from backcourt_stream.analyzer.teams.tracked import LOOK_EVERY_MS
from backcourt_stream.analyzer.tracking.ring_buffers import CATCH, NEVER
from backcourt_stream.analyzer.tracking.tracker import NO_TEMPLATES, Detection, Tracker
from backcourt_stream.analyzer.views import latest_frame, match_state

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


def _for_kernels[Number: np.generic](
    array: NDArray[Number], dtype: type[Number]
) -> NDArray[Number]:
    """numba would compile anew for another layout. `np.require` takes as long as a frame does."""
    array = np.asarray(array, dtype)
    return array if array.flags.carray else array.copy()


class MatchAnalyzer:
    """Finds the passes, possessions, shots and tactics of one match, and calls its plays.

    It does no I/O and reads no clock. Its messages are a function of the records and their order,
    and do not depend on how frames are split into records.

    `archive` is called with each move once its outcome has had time to arrive, and with each
    attack at its end. A model for another sport than the match's is not used.
    Raises RecordError for an unknown sport.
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
            start, Tracker.starting(start), Possessions(start.match), Scoreboard(start.has_periods)
        )
        self._state.tracker.admit_teams([team.id for team in start.teams])
        self._use_templates()

    @classmethod
    def restore(
        cls, checkpoint: bytes, model: TacticModel | None = None, *, archive: Archive | None = None
    ) -> MatchAnalyzer:
        """Go on exactly where a checkpoint was taken. Raises RecordError for a bad one."""
        state = decode_state(checkpoint)
        analyzer = cls(state.start, model, archive=archive)
        analyzer._state, templates_crc = state, state.tracker.templates_crc
        analyzer._use_templates()
        if (
            templates_crc != state.tracker.templates_crc
        ):  # nothing follows the call, so it lapses at once
            state.calls.played_ms = state.wake_ms = NEVER
        return analyzer

    def checkpoint(self) -> bytes:
        """All that `restore` needs, but for the model."""
        return encode_state(self._state)

    @property
    def ended(self) -> bool:
        """Whether the match's end has come."""
        return self._state.ended

    def is_played_out(self) -> bool:
        """Whether the regular time is over, and the score leaves no room for extra time."""
        state, periods = self._state, self._sport.periods
        if state.scoreboard.has_periods:
            is_full_time = state.scoreboard.spans.get(periods, (0, None))[1] is not None
        else:
            is_full_time = state.play_time.total_ms(state.now_ms) >= periods * self._sport.period_ms
        goals = {state.shots.score[team] for team in state.tracker.teams}
        return is_full_time and (len(goals) > 1 or not any(goals))

    @property
    def quality(self) -> Quality:
        """How good the tracking has been."""
        counts = ("decoded", "ball_frames", "late_frames", "impossible_samples")
        frames, with_ball, late, impossible = map(self._state.tracker.read, counts)
        return Quality(frames, with_ball, late, impossible, self._state.shots.lag_ms)

    @property
    def scout_clock_mismatch(self) -> tuple[int, int] | None:
        """A span of the scout's times whose shots do not fit the positions at all, if any."""
        return self._state.shots.clock_mismatch()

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
                place = str(self._state.now_ms)
                return [shot_correction(self.completed(record), self._names, place)]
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
        """Recognise later plays and shots with another model."""
        if model is not None and model.sport != self._sport:
            return []
        state = self._state
        self._model, templates_crc = model, state.tracker.templates_crc
        self._use_templates()
        messages = (
            []
            if templates_crc == state.tracker.templates_crc
            else state.calls.retract(state.newest_ms)
        )
        return messages + self._match_state()

    def latest_frame(self) -> Frame | None:
        """The latest instant, for drawing; None before the first."""
        return latest_frame(self._state)

    def completed(self, correction: Correction) -> Correction:
        """Fill in a correction's shot, if it lacks that. Raises RecordError for an unknown one."""
        if correction.team is not None or correction.action == "add":
            return correction
        return with_shot(correction, self._state.shots.shown_as(correction.shot))

    @property
    def _names(self) -> Names:
        return self._model.names if self._model else {}

    def _use_templates(self) -> None:
        self._table = self._model.offence.table if self._model else NO_TEMPLATES
        self._state.tracker.use_templates(self._table)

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
        t_ms, xy = _for_kernels(frames.t_ms, np.int64), _for_kernels(frames.xy, np.float32)
        if xy.shape != (len(t_ms), len(self._slots), 2):
            raise RecordError("frames need one place for each time and track")
        index = 0
        while index < len(t_ms):
            index, detections, now_ms = tracker.advance(
                self._table, t_ms, xy, self._slots, index, min(state.wake_ms, state.teams.look_ms)
            )
            if detections:
                messages += self._report(detections)
            if now_ms >= state.wake_ms:
                messages += self._reconcile()
            if now_ms >= state.teams.look_ms:
                messages += self._look_at_teams()
        return messages

    def _event(self, event: ScoutEvent) -> list[Message]:
        state = self._state
        squads = {player.id: player.team for player in state.start.roster}
        squads |= {player: team for team, player in state.tracker.tracks}
        teams = state.tracker.teams
        team = event.team if event.team in teams else squads.get(event.player or "")
        if team is None and len(teams) < 2:  # it is of a team that is not tracked, or not yet
            team = event.team
        # A scout's id that the positions do not have says nothing about who shot.
        player = event.player if event.player in squads or not squads else None
        state.teams.scouted.check_room(event)
        state.shots.log(own := replace(event, team=team, player=player))
        messages = state.scouted_endings.log(own, state.possessions, state.now_ms)
        state.scoreboard.read(event, t_ms := event.t_ms - (state.shots.known_lag_ms or 0))
        state.teams.scouted.log(own, t_ms, teams, state.scoreboard)
        messages += self._team_events(after_event=True)
        return messages + self._reconcile() + self._match_state()

    def _period(self, period: Period) -> list[Message]:
        state = self._state
        if not 1 <= period.number <= MAX_PERIODS:
            raise RecordError(f"periods are numbered from 1 to {MAX_PERIODS}")
        t_ms = period.t_ms - (state.shots.known_lag_ms or 0) * period.by_scout
        state.scoreboard.mark(period, t_ms, self._sport)
        messages: list[Message] = []
        if period.phase == "start":
            messages = release_held_back(state, self._model)
        else:  # a late scout let the first seconds of the break pass for play
            state.shots.hide_outside_play(
                t_ms + BUZZER_MS * period.by_scout, state.scoreboard.in_play
            )
            revised = state.possessions.end_period(t_ms, state.scoreboard.in_play)
            messages = state.calls.account(revised, {}, state.newest_ms)
        return messages + self._reconcile() + self._match_state()

    def _end(self) -> list[Message]:
        state = self._state
        messages = self._report(state.tracker.finish(self._table))
        state.ended, state.teams.tracked.shows_huddle = True, False
        messages += self._team_events()
        return messages + self._reconcile() + self._match_state()

    # What follows from them

    def _report(self, detections: list[Detection]) -> list[Message]:
        state, messages = self._state, list[Message]()
        for found in in_order(detections):
            messages += messages_of(found, state, self._model, self._archive)
            if found.kind != CATCH and state.shots.touched:
                messages += self._reconcile()
        return messages

    def _look_at_teams(self) -> list[Message]:
        state, now_ms = self._state, self._state.now_ms
        state.teams.look_ms, board = now_ms + LOOK_EVERY_MS, state.scoreboard
        if self._sport.keeper and not state.may_be_warm_up:
            state.teams.tracked.look(
                state.start, state.tracker, board, state.possessions, in_play=state.in_play(now_ms)
            )
        return self._team_events()

    def _team_events(self, *, after_event: bool = False) -> list[Message]:
        state = self._state
        messages = state.teams.publish(state.now_ms, state.scoreboard, after_event=after_event)
        revised = state.possessions.explain(state.teams.time_outs) if messages else []
        return messages + state.calls.account(revised, self._names, state.newest_ms)

    def _reconcile(self) -> list[Message]:
        """Pair shots and events, recover what is overdue, publish, and archive what is final."""
        state, shots, now_ms = self._state, self._state.shots, self._state.now_ms
        shots.pair(now_ms)
        messages, due_ms = recover_overdue(state, self._model)
        lag_ms = USUAL_LAG_MS if shots.known_lag_ms is None else shots.known_lag_ms
        endings, ending_ms = state.scouted_endings.send_due(
            state.tracker, state.possessions, FOREVER if state.ended else now_ms, lag_ms
        )
        state.wake_ms = min(due_ms, ending_ms, judge_misses(state), now_ms + ARCHIVE_EVERY_MS)
        messages = state.calls.account(messages + endings, self._names, state.newest_ms)
        messages += shots.publish(now_ms)
        if (lapses_ms := state.calls.lapses_ms) is not None:
            messages += state.calls.retract(state.newest_ms) if now_ms >= lapses_ms else []
            state.wake_ms = min(state.wake_ms, state.calls.lapses_ms or FOREVER)
        archive_attacks(state, self._archive)
        final_ms = FOREVER if state.ended else NEVER if state.archive_waits else now_ms - OPEN_MS
        for move in shots.release_moves(final_ms):
            if self._archive is not None:
                self._archive(move)
        # Pairing can change the score and the list of events without a shot.
        return messages + self._match_state() if shots.entries else messages

    def _match_state(self) -> list[Message]:
        return [*self._state.scoreboard.show(match_state(self._state, self._model))]
