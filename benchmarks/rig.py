"""What the rows are measured on. Each thing is made when a row first asks for it."""

import json
import subprocess
import uuid
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from backcourt_models.records import Frames, Period
from backcourt_models.sport import HANDBALL
from backcourt_models.tactics.model import TacticModel
from backcourt_models.tactics.model_file import save_model
from backcourt_offline.analysis import cut_match
from backcourt_offline.simulator import Settings, SimulatedMatch, simulate_match
from backcourt_offline.training import train
from backcourt_offline.training.examples import read_examples
from tests.broker import Broker

ROOT = Path(__file__).parents[1]
BASELINE = (ROOT / ".venv-bench/bin/python", ROOT / "benchmarks/baselines/installed.py")
SETTINGS = Settings(clubs=2, named_plays=False, random_plays=25)
"""Two clubs, with 50 plays between them."""
MATCH_SEED = 7002
"""No test or tuning uses it. An even seed has its origin at the centre, as the baselines expect."""
TRAINING_MATCHES = 12
EXAMPLES_A_PLAY = 3


@dataclass(eq=False)
class Rig:
    folder: Path
    stack: ExitStack
    scale: float
    """The share of the full size at which to run."""
    live_s: float

    def sized(self, full: int) -> int:
        return max(1, round(full * self.scale))

    @cached_property
    def match(self) -> SimulatedMatch:
        return simulate_match(MATCH_SEED, SETTINGS)

    @cached_property
    def play(self) -> Frames:
        """The match's frames without warm-up and break, on an unbroken clock."""
        frames, timeline = self.match.recording.frames, self.match.recording.timeline
        marks = sorted(entry.t_ms for entry in timeline if isinstance(entry, Period))
        xy = frames.xy[np.searchsorted(marks, frames.t_ms) % 2 == 1]
        return Frames(frames.match, frames.tracks, frames.t_ms[: len(xy)], xy)

    def stretches(self, count: int, length: int) -> list[Frames]:
        """Matches of `length` frames, which begin at different moments of the play."""
        play, name = self.play, uuid.uuid4().hex[:8]
        rows = (np.arange(length) + n * len(play) // count for n in range(count))
        t_ms = play.t_ms[0] + (play.t_ms[1] - play.t_ms[0]) * np.arange(length)
        return [
            Frames(f"{name}-{n}", play.tracks, t_ms, play.xy.take(each, 0, mode="wrap"))
            for n, each in enumerate(rows)
        ]

    @cached_property
    def model(self) -> Path:
        path = self.folder / "club.model"
        save_model(taught_model(SETTINGS, self.sized(TRAINING_MATCHES)), path)
        return path

    @cached_property
    def broker(self) -> str:
        (folder := self.folder / "kafka").mkdir()
        return self.stack.enter_context(Broker(folder)).address


def taught_model(settings: Settings, matches: int) -> TacticModel:
    """A model of a few matches. It is taught their plays, so that it has all of them."""
    cuts, runs = [], []
    for seed in range(matches):
        match = simulate_match(seed, settings)
        cuts += cut_match(match.recording)
        completed = (run for run in match.truth.plays if run.completed)
        runs += ((match.truth.match, run.start_ms, run.end_ms, run.name) for run in completed)
    table = pl.DataFrame(runs, ["match", "start_ms", "end_ms", "name"], orient="row")
    examples = read_examples(table.group_by("name", maintain_order=True).head(EXAMPLES_A_PLAY))
    return train(cuts, sport=HANDBALL, examples=examples)


def baseline(*arguments: object) -> dict[str, Any]:
    """Run one of the installed baselines."""
    return json.loads(subprocess.check_output([*BASELINE, *map(str, arguments)], timeout=120))
