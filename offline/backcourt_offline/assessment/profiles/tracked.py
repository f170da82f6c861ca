"""Players' figures from tracked matches."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from backcourt_models.arrays import Doubles, Flags, Ints
from backcourt_models.match_log import standing
from backcourt_models.messages import MatchState, Message, Pass, Shot
from backcourt_models.recording import Recording
from backcourt_models.records import BALL, Track
from backcourt_models.sport import sport_named
from backcourt_offline.analysis import analyze
from backcourt_offline.assessment.profiles.athletes import Athletes
from backcourt_offline.assessment.profiles.running import Running, measure_running
from backcourt_offline.names import listed, name_of
from backcourt_stream.analyzer.tracking.presence import ENTER_DEPTH, LEAVE_DEPTH, RUN_OFF

TOTALS = ("minutes", "distance (m)", "sprints", "passes", "shots")
"""These are clustered only on request, since totals sort players by their time on court."""
RATES = (
    "distance (m/min)",
    "top speed (m/s)",
    "sprints per 10 min",
    "passes per 10 min",
    "shots per 10 min",
)
LEAST_TIME_SHARE = 0.05
"""Players with less than this share of the longest time on court are left out.

That is three minutes of a match, and rates over less are mostly chance.
"""


def player_figures(recordings: Iterable[Recording], source: str = "tracked matches") -> Athletes:
    """Sum up each player's running, passes and shots over the matches, while in play."""
    running: dict[Track, Running] = defaultdict(Running)
    counts: Counter[tuple[str, Track]] = Counter()
    with_ball_s: dict[Track, float] = defaultdict(float)
    names: dict[Track, str] = {}
    notes = []
    for recording in recordings:
        start, messages = recording.start, list(analyze(recording))
        has_ball = any(isinstance(message, Pass) for message in messages)
        for track, work in _running(recording, _in_play(recording.frames.t_ms, messages)):
            running[track] = running[track].plus(work)
            with_ball_s[track] += work.seconds * has_ball
            names.setdefault(track, f"{track.player} ({track.team})")
        for message in standing(messages):
            if isinstance(message, Pass):
                counts["passes", Track(message.team, message.passer)] += 1
            elif isinstance(message, Shot):
                counts["shots", Track(message.team, message.player)] += 1
        teams = {team.id: team.name for team in start.teams}
        for player in start.roster:
            team = teams.get(player.team, player.team)
            names[Track(player.team, player.id)] = f"{name_of(player)} ({team})"
        if start.simulated:
            notes = ["These figures include simulated play."]

    least = LEAST_TIME_SHARE * max((work.seconds for work in running.values()), default=0)
    tracks = sorted(track for track, work in running.items() if work.seconds > least)
    if brief := [names[track] for track, work in running.items() if 0 < work.seconds <= least]:
        notes.append(f"Left out for too little time on court: {listed(brief)}.")
    rows = [
        _row(running[t], with_ball_s[t], counts["passes", t], counts["shots", t]) for t in tracks
    ]
    values = np.array(rows).reshape(len(tracks), len(TOTALS + RATES))
    players = tuple(names[track] for track in tracks)
    return Athletes(source, players, TOTALS + RATES, values, TOTALS, tuple(notes))


def _row(work: Running, with_ball_s: float, passes: int, shots: int) -> Doubles:
    """Passes and shots are known only for the time in matches whose ball is tracked."""
    minutes = work.seconds / 60
    throws = np.array([passes, shots] if with_ball_s else [np.nan, np.nan])
    rates = work.metres / minutes, work.top_speed, 10 * work.sprints / minutes
    totals = minutes, work.metres, work.sprints, *throws
    return np.round([*totals, *rates, *(600 * throws / with_ball_s)], 2)


def _in_play(t_ms: Ints, messages: Sequence[Message]) -> Flags:
    """Which instants are neither warm-up nor break, as the analyzer saw it."""
    playing = np.zeros(len(t_ms), bool)
    for state in messages:
        if isinstance(state, MatchState):
            playing[np.searchsorted(t_ms, state.t_ms) :] = state.phase == "play"
    return playing


def _running(recording: Recording, playing: Flags) -> Iterator[tuple[Track, Running]]:
    start, frames = recording.start, recording.on_court
    sport, teams = sport_named(start.sport), {team.id for team in start.teams}
    half = np.array([sport.length, sport.width]) / 2
    for slot, track in enumerate(frames.tracks):
        if track.team == BALL or (teams and track.team not in teams):
            continue
        xy = frames.xy[:, slot].astype(np.float64) - half
        depth = np.minimum(half[0] + RUN_OFF - np.abs(xy[:, 0]), half[1] - np.abs(xy[:, 1]))
        xy[~(playing & _on_court(depth))] = np.nan
        yield track, measure_running(frames.t_ms, xy)


def _on_court(depth: Doubles) -> Flags:
    """Flag a player as on court from when he is well inside the lines until he is well outside."""
    decided = np.where((depth > ENTER_DEPTH) | (depth < LEAVE_DEPTH), np.arange(len(depth)), 0)
    return ~(depth[np.maximum.accumulate(decided)] < LEAVE_DEPTH)
