"""Make of a call its message: who is likely to finish, where, and how everyone will get there."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from backcourt_models.arrays import Doubles, Floats, Ints, kernel
from backcourt_models.messages import Forecast, Run
from backcourt_models.model import TacticModel
from backcourt_models.openings import PHASES, TICK_FRAMES, TICK_MS
from backcourt_models.silhouette import NOISE
from backcourt_stream.analyzer.lookout import build_up
from backcourt_stream.analyzer.memory import MASK, NEVER
from backcourt_stream.analyzer.resample import length
from backcourt_stream.analyzer.state import State
from backcourt_stream.analyzer.tracker import Finding

RUN_M = 2.0
"""A player who is expected to get no further than this from where he is has no run to show."""
CASTING_TICKS = 4
"""Players get their parts by where they were over this many ticks. One instant would confuse two
who are crossing."""
FAR_M = 10.0
"""A player who is further from a part, or not seen, fits it no worse than this."""

_PLACE = np.dtype([("x", "f8"), ("y", "f8")])


def build_up_of(shot: Finding, state: State) -> Floats:
    """What the lookout saw of a team between its last shot and the move of this one."""
    memory, team = state.tracker.memory, state.tracker.tracks[shot.slot].team
    shots = (t_ms for t_ms, attempt in state.book.attempts.items() if attempt.shot.team == team)
    since_ms = max((t_ms for t_ms in shots if t_ms < shot.t_ms), default=NEVER)
    return build_up(memory, shot.frame, shot.slot, shot.side, state.sport.players, since_ms)


def forecast_of(found: Finding, state: State, model: TacticModel) -> Forecast | None:
    """The call that the kernels have just made. None if its tactic is dismissed."""
    tracker, sport, openings = state.tracker, state.sport, model.openings
    assert openings is not None, "there are no calls without them"
    memory = tracker.memory
    chain, phase, lead, *_ = memory.call[0].item()
    label, flipped = divmod(chain, 2)
    if model.offence.leads[label] == NOISE:
        return None
    tactic, script = model.offence.tactics[model.offence.leads[label]], openings.scripts[label]

    turn = found.side, found.side * (-1 if flipped else 1)
    half, row = (sport.length / 2, sport.width / 2), found.frame & MASK
    slots = memory.order[
        (memory.playing[row] & (memory.tracks["kind"] == found.slot))[memory.order]
    ]
    expected, gaps, reach = lay_over(script.places, phase, turn, half, memory.xy, row, slots)
    parts, players = linear_sum_assignment(gaps)
    cast = {
        part: tracker.tracks[slot].player
        for part, slot in zip(parts.tolist(), slots[players].tolist(), strict=True)
    }
    ball, *paths = expected.view(_PLACE)[..., 0].tolist()
    x, y = sport.from_corner(
        *(t * (p - h) for t, p, h in zip(turn, script.place, half, strict=True))
    )
    glanced_ms = int(memory.frames["t_ms"][found.frame & MASK])
    return Forecast(
        id=f"{state.start.match}:forecast:{glanced_ms}",
        match=state.start.match,
        t_ms=found.t_ms,
        team=tracker.teams[found.slot],
        tactic=tactic.id,
        name=tactic.name,
        public_name=tactic.public_name,
        flank="right" if flipped else "left",
        confidence=openings.confidence(label, lead),
        model=model.hash,
        finisher=cast.get(0),
        x=x,
        y=y,
        due_ms=glanced_ms + (PHASES - 1 - phase) * TICK_MS,
        runs=tuple(
            Run(player, tuple(paths[part]))
            for part, player in cast.items()
            if part == 0 or reach[part] > RUN_M
        ),
        ball=tuple(ball),
    )


@kernel()
def lay_over(
    script: Floats,
    phase: int,
    turn: tuple[int, int],
    half: tuple[float, float],
    xy: Floats,
    row: int,
    slots: Ints,
) -> tuple[Doubles, Doubles, Doubles]:
    """Turn a script the way that the attack runs, and compare it with the players in `slots`.

    Returns the rest of it in metres from a corner, how badly each player fits each part, and how
    far each part leads from where it is now.
    """
    expected = np.empty((len(script), PHASES - phase, 2))
    gaps, reach = np.zeros((len(script) - 1, len(slots))), np.zeros(len(script) - 1)
    for track in range(len(script)):
        for tick in range(max(phase - CASTING_TICKS, 0), PHASES):
            x = turn[0] * (script[track, tick, 0] - half[0])
            y = turn[1] * (script[track, tick, 1] - half[1])
            if tick >= phase:
                expected[track, tick - phase, 0] = np.rint(100 * (x + half[0])) / 100
                expected[track, tick - phase, 1] = np.rint(100 * (y + half[1])) / 100
            if track and tick > phase:
                now, then = script[track, phase], script[track, tick]
                reach[track - 1] = max(reach[track - 1], length(then[0] - now[0], then[1] - now[1]))
            elif track:
                places = xy[(row - TICK_FRAMES * (phase - tick)) & MASK]
                for player, slot in enumerate(slots):
                    gap = (places[slot, 0] - x) ** 2 + (places[slot, 1] - y) ** 2
                    gaps[track - 1, player] += gap if gap < FAR_M**2 else FAR_M**2
    return expected, gaps, reach
