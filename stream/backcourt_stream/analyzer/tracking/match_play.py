"""Tell from the players' places whether a match is being played.

In a match the two teams move to the same end together. In a warm-up or at half-time each team
keeps to its own half, usually with too many or too few players for a match. The evidence for play
is one number between 0 and 1. Play starts when it reaches 1, and stops when it reaches 0.
"""

from backcourt_models.move import FRAME_MS
from backcourt_stream.analyzer.tracking.ring_buffers import (
    NOBODY,
    PLAY_STARTS,
    PLAY_STOPS,
    RingBuffers,
    new_detection,
    step,
)

CHECK_FRAMES = 5
"""The evidence is updated four times a second."""
FEWEST_PLAYERS, MOST_PLAYERS = 4, 9
"""A team is at match strength with this many on court, allowing for suspensions and changes."""
START_S = 2.0
"""Play starts when teams at match strength have been in the same half for this many seconds."""
DOUBTFUL_START_S = 6.0
"""It takes longer with other numbers, and with a team that is tracked alone."""
STOP_S = 3.0
"""Play stops when the teams have been apart, and not at match strength, for this many seconds."""
DOUBTFUL_STOP_S = 120.0
"""Teams at match strength may stay apart for longer, as they do in a time-out."""
SETTLED_KEEPER_END = 0.5
"""A team that is tracked alone counts as playing only while its keeper's end is this certain."""
LEAD_IN_FRAMES = 300
"""Play is taken to have started 15 s before it is recognised, so that the throw-off is part of it.
A team alone takes longer to show, so its play goes back to when it came to match strength."""


@step
def follow_match_play(buffers: RingBuffers, frame: int) -> None:
    """Update the evidence for play, and report when play starts or stops."""
    cursor = buffers.cursor[0]
    count_0, count_1, right_0, right_1 = 0, 0, 0, 0
    for track in buffers.tracks:
        if track.playing and track.kind == 0:
            count_0, right_0 = count_0 + 1, right_0 + (track.x > 0)
        elif track.playing:
            count_1, right_1 = count_1 + 1, right_1 + (track.x > 0)
    fewer, more = min(count_0, count_1), max(count_0, count_1)
    at_strength = (fewer or more) >= FEWEST_PLAYERS and more <= MOST_PLAYERS
    if fewer:
        engaged = fewer > 1 and (2 * right_0 - count_0) * (2 * right_1 - count_1) > 0
    else:  # only in a match does a team go to the far half from the goal that it guards
        away = cursor.keeper_end * (2 * (right_0 + right_1) - more) < 0
        settled = abs(cursor.keeper_end) > SETTLED_KEEPER_END
        engaged = at_strength and settled and (away or cursor.has_played)
    if fewer or not at_strength:
        cursor.lined_up = frame
    if engaged:
        seconds = START_S if at_strength and fewer else DOUBTFUL_START_S
    else:
        seconds = -DOUBTFUL_STOP_S if at_strength else -STOP_S
    change = CHECK_FRAMES * FRAME_MS / 1000 / seconds
    cursor.play_evidence = max(0.0, min(cursor.play_evidence + change, 1.0))
    if cursor.play_evidence == (0.0 if cursor.in_play else 1.0):
        cursor.in_play = not cursor.in_play
        cursor.has_played = True
        detection = new_detection(buffers, PLAY_STARTS if cursor.in_play else PLAY_STOPS, frame)
        detection.start_ms = detection.t_ms - FRAME_MS * max(
            frame - cursor.lined_up, LEAD_IN_FRAMES
        )
    cursor.untracked_team = (1 if count_0 else 0) if cursor.in_play and not fewer else NOBODY
