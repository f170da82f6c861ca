"""One-against-one drills whose moments and patterns are known."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
import polars as pl
from numpy.random import Generator
from scipy.ndimage import uniform_filter1d

from backcourt_models.arrays import Doubles
from backcourt_models.errors import InputError
from backcourt_models.move import FRAME_MS
from backcourt_offline.simulator import tracking
from backcourt_offline.simulator.folder import POSITIONS_FILE, as_csv, as_json, write_folder
from backcourt_offline.simulator.settings import Settings

MOST_DRILLS = 10_000
SQUAD = 14
TICK_S = 0.01
EVERY_MS = 20_000
"""From the start of one drill to that of the next."""
EFFORT_TICKS = 21
"""A player needs 0.2 s to change his acceleration. A moment is the middle of that change."""
FEINTS = 0.3
"""The share of drills in which the attacker first leans the other way."""
MARKER_ERROR_MS = 80
TRUTH_FILE = "drill-truth.json"


class Style(NamedTuple):
    """The attacker's means, in m/s, m/s² and metres."""

    name: str
    speed: float
    acceleration: float
    """From the defender's braking to the break."""
    distance: float
    """To the defender at the break."""
    goal_rate: float


STYLES = (
    Style("full speed", 5.6, 0.2, 3.0, 0.6),
    Style("change of pace", 2.8, 1.7, 2.4, 0.4),
    Style("stop and go", 4.2, -2.2, 1.7, 0.2),
)


class TrueDrill(msgspec.Struct, frozen=True):
    """What really happened. Times are on the positions' clock."""

    drill: str
    pattern: str
    t1_ms: int
    t2_ms: int
    t3_ms: int


@dataclass(frozen=True)
class SimulatedDrills:
    """A session as a club would have it, and the truth."""

    name: str
    positions: pl.DataFrame
    sheet: pl.DataFrame
    marks: pl.DataFrame
    truth: tuple[TrueDrill, ...]


def simulate_drills(seed: int, count: int, noise: float = 1.0) -> SimulatedDrills:
    """Play `count` drills. Every seed has the same squad. Raises InputError past the limits."""
    if not 1 <= count <= MOST_DRILLS:
        raise InputError(f"drills must be between 1 and {MOST_DRILLS}, not {count}")
    noise = Settings(noise=noise).noise
    likings = np.random.default_rng(0).dirichlet(np.ones(len(STYLES)), SQUAD)
    rng, sensors = np.random.default_rng(seed).spawn(2)
    positions, sheet, marks, truth = [], [], [], []
    for number in range(count):
        name, start_ms = f"s{seed}d{number + 1:03d}", number * EVERY_MS
        attacker = number % SQUAD
        pair = [f"Player {p % SQUAD + 1}" for p in (attacker, attacker + rng.integers(1, SQUAD))]
        style = STYLES[rng.choice(len(STYLES), p=likings[attacker])]
        paths, moments = _play(rng, style)
        t_ms = start_ms + FRAME_MS * np.arange(len(paths[0]))
        for player, path in zip(pair, paths, strict=True):
            seen = _tracked(sensors, path, noise)
            positions.append((t_ms, np.full(len(t_ms), player), seen.real, seen.imag))
        scores = rng.random() < style.goal_rate
        outcome = "goal" if scores else str(rng.choice(["saved", "wide", "lost", "lost"]))
        sheet.append((name, start_ms, int(t_ms[-1]), *pair, outcome, "simulated"))
        t1_ms, t2_ms, t3_ms = (start_ms + round(1000 * moment) for moment in moments)
        truth.append(TrueDrill(name, style.name, t1_ms, t2_ms, t3_ms))
        for marker in ("Simulated marker 1", "Simulated marker 2"):
            marked = rng.normal([t2_ms, t3_ms], MARKER_ERROR_MS)
            marks.append((name, marker, *sorted(map(round, marked))))
    columns = map(np.concatenate, zip(*positions, strict=True))
    rows = pl.DataFrame(dict(zip(("t_ms", "player", "x", "y"), columns, strict=True)))
    heads = ["drill", "start_ms", "end_ms", "attacker", "defender", "outcome", "source"]
    return SimulatedDrills(
        f"drills-{seed:03d}",
        rows.fill_nan(None).insert_column(1, pl.lit("Squad").alias("team")).sort("t_ms", "player"),
        pl.DataFrame(sheet, heads, orient="row"),
        pl.DataFrame(marks, ["drill", "marker", "t2_ms", "t3_ms"], orient="row"),
        tuple(truth),
    )


def write_drills(drills: SimulatedDrills, folder: Path) -> None:
    """Write positions.csv, drills.csv, marks.csv and the truth. Raises InputError."""
    truth = {"format": "backcourt-drill-truth", "version": 1, "drills": drills.truth}
    files = {
        POSITIONS_FILE: as_csv(drills.positions, float_precision=3),
        "drills.csv": as_csv(drills.sheet),
        "marks.csv": as_csv(drills.marks),
        TRUTH_FILE: as_json(truth),
    }
    write_folder(folder, files, truth=TRUTH_FILE)


def _play(rng: Generator, style: Style) -> tuple[list[tracking.Path], tuple[float, float, float]]:
    """Return the attacker's and the defender's path, a place a frame, and t1, t2 and t3."""
    t1 = rng.uniform(0.6, 1.4)
    t2 = t1 + rng.uniform(2.0, 2.6)
    t3 = t2 + rng.uniform(0.6, 1.0)
    t = np.arange(0, t3 + 1.8, TICK_S)

    def effort(start: float, seconds: float, acceleration: float) -> Doubles:
        during = (start <= t) & (t < start + seconds)
        return uniform_filter1d(during * acceleration, EFFORT_TICKS)

    def summed(rate: Doubles) -> Doubles:
        return np.cumsum(rate) * TICK_S

    run_up, side, cut = rng.uniform(1.2, 1.6), rng.choice([-1, 1]), rng.uniform(4, 7)
    speed = summed(
        effort(t1, run_up, rng.normal(style.speed, 0.35) / run_up)
        + effort(t2, t3 - t2, rng.normal(style.acceleration, 0.35))
        + effort(t3, 0.8, rng.uniform(0.5, 2))
    )
    feint = (rng.random() < FEINTS) * rng.uniform(1.5, 3)
    sideways = effort(t3 - 0.3, 0.3, -feint) + effort(t3, 0.5, cut) + effort(t3 + 0.9, 0.6, -cut)
    heading = summed(side * sideways / np.maximum(speed, 1))
    attacker = np.cumsum(speed * np.exp(1j * heading)) * TICK_S

    advance, braking = rng.uniform(1.8, 3.0), rng.uniform(3.5, 6)
    late = t3 + rng.uniform(0.2, 0.4)
    forward = (
        effort(t1 + rng.uniform(0.2, 0.6), 1.0, -advance)
        + effort(t2, (advance + rng.uniform(0.3, 1.2)) / braking, braking)
        + effort(late + 0.4, 0.8, 3.0)
    )
    across = side * (effort(late, 0.5, 4.0) + effort(late + 0.8, 0.5, -4.0))
    defender = summed(summed(forward)) + 1j * summed(summed(across))

    # The defender starts wherever puts him at the style's distance at the break, on the 9 m line.
    at_break = round(t3 / TICK_S)
    spot = complex(31, 10) + complex(*rng.normal(0, (0.5, 2)))
    apart = complex(rng.normal(style.distance, 0.25), rng.normal(0, 0.2))
    paths = [attacker - attacker[at_break] + spot - apart, defender - defender[at_break] + spot]
    return [path[:: round(tracking.FRAME_S / TICK_S)] for path in paths], (t1, t2, t3)


def _tracked(rng: Generator, path: tracking.Path, noise: float) -> tracking.Path:
    """Add the sway, the position error and the dropouts of a simulated match."""
    seen = path + tracking.wander(rng, len(path), tracking.SWAY_M, 20)
    seen += tracking.wander(rng, len(path), noise * tracking.PLAYER_ERROR_M, 8)
    reported = seen.astype(np.complex64)
    tracking.drop_out(rng, reported, noise * tracking.PLAYER_GAPS_PER_MINUTE, 10)
    return reported.astype(np.complex128)
