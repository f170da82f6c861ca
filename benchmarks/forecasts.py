"""What forecasts add to the analyzer's time for a match, with about 50 tactics in the model."""

from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from backcourt_models.model import TacticModel
from backcourt_models.sport import HANDBALL
from backcourt_offline.analysis import analyze, cut_moves
from backcourt_offline.simulator import Settings, simulate_match
from backcourt_offline.training import train
from backcourt_stream.analyzer import warm_up
from benchmarks.figures import Figure, duration
from benchmarks.rig import MATCH_SEED, Rig
from benchmarks.stopwatch import cpu_timed

SETTINGS = Settings(random_plays=45)
TRAINING_MATCHES = 24
TURNS = 9
MOST_ADDED = 0.3


def forecasts(rig: Rig) -> Iterator[Figure]:
    matches = (simulate_match(seed, SETTINGS) for seed in range(rig.sized(TRAINING_MATCHES)))
    model = train([move for each in matches for move in cut_moves(each.recording)], sport=HANDBALL)
    recording = simulate_match(MATCH_SEED, SETTINGS).recording
    warm_up(model)

    def count(model: TacticModel) -> int:
        return sum(1 for _ in analyze(recording, model))

    # They take turns, so that a busy moment of the machine slows both.
    models = replace(model, openings=None), model
    turns = [[cpu_timed(partial(count, m))[1] for m in models] for _ in range(rig.sized(TURNS))]
    without, ours = map(min, zip(*turns, strict=True))
    yield Figure(
        f"A match with forecasts of {len(model.offence.tactics)} tactics",
        duration(ours),
        f"Without: {duration(without)}",
        f"{ours / without - 1:+.0%}",
        f"{MOST_ADDED:+.0%}",
        ours <= (1 + MOST_ADDED) * without,
    )
