import asyncio
import selectors

import numpy as np
import pytest

from backcourt_models.records import Frames, MatchEnd, Track
from backcourt_stream.sources.pacing import paced


class InstantLoop(asyncio.SelectorEventLoop):
    """A loop whose clock jumps over every wait."""

    def __init__(self):
        self.now = 0.0
        selector = selectors.SelectSelector()
        selector.select = self._jump
        super().__init__(selector)

    def _jump(self, seconds):
        self.now += seconds
        return []

    def time(self):
        return self.now


def frames(*t_ms):
    return Frames("m", (Track("a", "1"),), np.array(t_ms), np.zeros((len(t_ms), 1, 2), "f4"))


def play(records, speed, busy_s=0):
    async def main():
        seen = []
        async for record in paced(records, speed):
            seen.append((round(asyncio.get_running_loop().time(), 6), record))
            await asyncio.sleep(busy_s)
        return seen

    with asyncio.Runner(loop_factory=InstantLoop) as runner:
        return runner.run(main())


def test_frames_leave_when_they_are_due_and_long_gaps_are_cut():
    seen = play([frames(1000, 1050), frames(1100, 901_100), MatchEnd(match="m")], speed=2)
    assert [at for at, _ in seen] == pytest.approx([0, 0.025, 0.05, 2.55, 2.55])


def test_a_slow_consumer_gets_blocks_and_keeps_up():
    seen = play([frames(*range(0, 10_000, 50))], speed=1, busy_s=0.51)
    assert np.concatenate([record.t_ms for _, record in seen]).tolist() == [*range(0, 10_000, 50)]
    assert seen[-1][0] < 10.5


def test_unpaced_frames_leave_at_once_in_bounded_blocks():
    seen = play([frames(*range(0, 30_000, 50))], speed=0)
    assert [(at, len(record)) for at, record in seen] == [(0, 256), (0, 256), (0, 88)]
