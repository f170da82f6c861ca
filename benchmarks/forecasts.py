"""What forecasts add to the analyzer's time for a match: `python -m benchmarks.forecasts`."""

import time

from msgspec import structs

from backcourt_models.model import TacticModel
from backcourt_models.records import Record
from backcourt_models.sport import HANDBALL
from backcourt_offline.analysis import cut_moves
from backcourt_offline.recording import Recording
from backcourt_offline.simulator import Settings, simulate_match
from backcourt_offline.training import train
from backcourt_stream.analyzer import MatchAnalyzer, warm_up

SETTINGS = Settings(random_plays=45)
"""With the named plays, that gives a model of about 50 tactics."""
TRAINING_MATCHES = 24
REPEATS = 7


def seconds(recording: Recording, records: list[Record], model: TacticModel) -> float:
    start = time.thread_time()
    analyzer = MatchAnalyzer(recording.start, model)
    for record in records:
        analyzer.push(record)
    return time.thread_time() - start


def main() -> None:
    matches = (simulate_match(seed, SETTINGS).recording for seed in range(TRAINING_MATCHES))
    model = train([move for match in matches for move in cut_moves(match)], sport=HANDBALL)
    silent = structs.replace(model, openings=None)
    recording = simulate_match(100, SETTINGS).recording
    print(f"{len(model.offence.tactics)} tactics, {len(recording.frames):,} frames")
    warm_up(model)
    for block in (1000, 1):
        records = list(recording.records(block=block))
        times = [[seconds(recording, records, m) for m in (silent, model)] for _ in range(REPEATS)]
        without, with_forecasts = map(min, zip(*times, strict=True))
        added = with_forecasts / without - 1
        print(f"Records of {block} frames: {without:.3f} s, and {added:.0%} more with forecasts")


if __name__ == "__main__":
    main()
