"""Turn what the kernels find in the frames into messages."""

from collections.abc import Callable
from itertools import takewhile

from backcourt_models.attack import AttackTracks
from backcourt_models.messages import AttackSpan, Message, Retraction
from backcourt_models.move import Move
from backcourt_models.tactics.model import TacticModel
from backcourt_stream.analyzer.events.play_time import MAX_EARLY_ATTACKS
from backcourt_stream.analyzer.events.situation import SEVEN_METRE
from backcourt_stream.analyzer.state import State
from backcourt_stream.analyzer.tactics.excerpt import attack_of
from backcourt_stream.analyzer.tactics.plays import forecast_of, play_of
from backcourt_stream.analyzer.tactics.recognition import recognise
from backcourt_stream.analyzer.tracking.ring_buffers import (
    ATTACK,
    CALL,
    CATCH,
    GAP,
    KEPT,
    MASK,
    NEVER,
    NOBODY,
    PIECE,
    PLAY,
    PLAY_STARTS,
    PLAY_STOPS,
)
from backcourt_stream.analyzer.tracking.tracker import Detection

Archive = Callable[[Move | AttackTracks], None]

SHORTEST_ATTACK_MS = 3000
"""Players who are in a half for less than this are only passing through."""
HELD_BACK_MS = 90_000
"""Detections outside play are kept for this long, in case it turns out that play had started."""
STOPPING = 0.9
"""The evidence for play falls below this only when the teams part and leave the court."""
UNDER_WAY_MS = 10_000
"""An attack that is still in play so long after its start counts, however late it ends."""


def in_order(detections: list[Detection]) -> list[Detection]:
    """Put plays before a shot, so that the shot knows of the play that it has cut short.

    The catches at the start keep their place, because how many of them have waited depends on how
    the frames were split into records.
    """
    waited = list(takewhile(lambda found: found.kind == CATCH, detections))
    rest = sorted(detections[len(waited) :], key=lambda found: found.kind not in (PLAY, CALL))
    if rest and rest[-1].kind == GAP:  # a call would be retracted as soon as it was made
        rest = [found for found in rest if found.kind != CALL]
    return waited + rest


def messages_of(
    found: Detection, state: State, model: TacticModel | None, archive: Archive | None
) -> list[Message]:
    """Return the messages that follow from one detection. A shot is entered, but not yet sent."""
    if found.kind == PLAY_STARTS:
        return _play_starts(found, state, model)
    if found.kind in (CALL, PLAY):
        messages = _tactic(found, state, model)
    elif found.kind == PLAY_STOPS:
        state.play_time.stop(found.t_ms)
        messages = [] if state.scoreboard.has_periods else state.possessions.interrupt()
    elif found.kind in (PIECE, ATTACK):
        messages = _attack(found, state, archive)
    else:
        messages = _ball_event(found, state, model)
    messages = state.calls.account(messages, model.names if model else {}, found.newest_ms)
    if state.may_be_warm_up:
        state.play_time.note_early(messages)
    return messages + state.calls.retract(state.newest_ms) if found.kind == GAP else messages


def release_held_back(state: State, model: TacticModel | None) -> list[Message]:
    """Look again at the catches and shots outside play, now that play is known to have started."""
    held_back, state.held_back = state.held_back, []
    return [
        message
        for found in held_back
        if found.frame >= state.tracker.oldest
        for message in messages_of(found._replace(newest_ms=state.newest_ms), state, model, None)
    ]


def archive_attacks(state: State, archive: Archive | None) -> None:
    """Archive the attacks that need not wait to be told from a warm-up."""
    waiting = state.play_time.early_attacks
    while waiting and (len(waiting) > MAX_EARLY_ATTACKS or not state.archive_waits):
        oldest = waiting.pop(0)
        if archive is not None:
            archive(oldest)


def _play_starts(found: Detection, state: State, model: TacticModel | None) -> list[Message]:
    """Catch up with the throw-off. If this is the first, retract the warm-up."""
    is_first, messages = state.may_be_warm_up, list[Message]()
    state.play_time.start(found.start_ms)
    if is_first:
        messages = _retract_warm_up(found, state)
    elif not state.scoreboard.has_periods:
        messages = release_held_back(state, model)
    if state.tracker.is_alone(found.frame):
        # It is no practice after all, so the throws at this team's goal were its opponents'.
        keeper_end, attempts = state.tracker.buffers.cursor["keeper_end"][0], state.shots.attempts
        centre = state.sport.length / 2
        state.shots.hide_outside_play(
            found.start_ms, lambda t_ms: keeper_end * (attempts[t_ms].shot.x - centre) < 0
        )
    return messages


def _retract_warm_up(found: Detection, state: State) -> list[Message]:
    play_time, messages = state.play_time, state.possessions.forget_before(found.start_ms)
    for name, t_ms in play_time.early_messages.items():
        if not play_time.covers(t_ms):
            state.calls.kept.pop(name, None)
            messages.append(
                Retraction(
                    id=f"{name}:retraction", match=state.start.match, t_ms=found.t_ms, of=name
                )
            )
    play_time.early_messages, play_time.early_attacks = {}, []
    state.shots.hide_outside_play(NEVER, play_time.covers)
    return messages


def _tactic(found: Detection, state: State, model: TacticModel | None) -> list[Message]:
    """Send a play, or change the forecast."""
    calls, counts = state.calls, found.variant != NOBODY and state.in_play(found.t_ms)
    if found.kind == CALL:
        forecast = forecast_of(found, state, model) if model and counts else None
        return calls.make(forecast, found.newest_ms)
    if not (model and counts and (play := play_of(found, state, model))):
        return []
    messages = calls.tell(play, model.names, found.newest_ms)
    state.wake_ms = min(state.wake_ms, calls.lapses_ms or -NEVER)
    return messages


def _attack(found: Detection, state: State, archive: Archive | None) -> list[Message]:
    """Archive a piece of an attack, and send the whole attack if that was its last."""
    start_ms, tracker = found.start_ms, state.tracker
    # The last attack before a break ends only when the players next move to the other half.
    middle_ms = (start_ms + found.t_ms) // 2
    counts = state.in_play(middle_ms) or state.in_play(min(start_ms + UNDER_WAY_MS, middle_ms))
    # Teams that walk off at a whistle pass through a half while play is about to stop.
    stopping = tracker.read("in_play") and tracker.buffers.cursor["play_evidence"][0] < STOPPING
    if not counts or found.t_ms - start_ms < (UNDER_WAY_MS if stopping else SHORTEST_ATTACK_MS):
        return []
    if (piece := attack_of(found, state)) is None:
        return []
    state.play_time.early_attacks.append(piece)
    archive_attacks(state, archive)
    if found.kind == PIECE:
        return []
    whole = AttackSpan(
        id=f"{piece.match}:attack:{start_ms}",
        match=piece.match,
        t_ms=start_ms,
        team=piece.team,
        end_ms=found.t_ms,
        situation=piece.situation,
        formation=piece.formation,
    )
    if piece.opponent and not state.may_be_warm_up:
        state.teams.tracked.note_attack(whole, piece.opponent)
    # Nobody is seen to take the ball from a team that is tracked alone. It just runs back.
    goes_on = tracker.read("in_play") and tracker.read("first") <= found.frame
    ran_back = goes_on and state.in_play(found.t_ms) and tracker.is_alone(found.frame)
    left = state.possessions.leave(piece.team, state.teams.time_outs) if ran_back else []
    return [whole, *left]


def _ball_event(found: Detection, state: State, model: TacticModel | None) -> list[Message]:
    """Follow the possession through a catch, a shot or a gap in the frames."""
    possessions, tracker = state.possessions, state.tracker
    if not state.in_play(found.t_ms):
        recent = [old for old in state.held_back if old.t_ms > found.t_ms - HELD_BACK_MS]
        state.held_back = [*recent, found]
        return possessions.interrupt()
    if found.kind == CATCH:
        if found.thrower != NOBODY and not state.in_play(found.start_ms):
            found = found._replace(thrower=NOBODY)
        playing = tracker.buffers.playing[found.frame & MASK]
        messages = possessions.catch(found, tracker.tracks, state.sport, playing)
        call, takeover = state.calls.standing, possessions.takeover
        if call and takeover and takeover.team != call.team:  # a touch spoils the play
            messages += state.calls.retract(found.newest_ms)
        return messages
    if found.kind == KEPT:
        return possessions.confirm_takeover()
    if found.kind == GAP:
        return possessions.interrupt(found.t_ms)
    if found.t_ms in state.shots.attempts:
        return []
    state.shots.add(attempt := recognise(found, state, model))
    shot = attempt.shot
    return possessions.shot(shot.team, shot.t_ms, seven_metre=shot.situation == SEVEN_METRE)
