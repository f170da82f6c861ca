"""Tells whether a server is making progress, which is more than that its process is alive."""

import time
from collections.abc import Callable

STUCK_S = 20.0
"""Well over the longest rebalance, in which a worker rightly does nothing."""


class Health:
    """What `/healthz` reports. Each loop of a server beats whenever it makes progress or idles."""

    def __init__(self) -> None:
        self._beats: dict[str, float] = {}
        self.checks: list[Callable[[], str | None]] = []
        """Each returns a problem of another kind, if it finds one."""

    def beat(self, part: str) -> None:
        self._beats[part] = time.monotonic()

    def forget(self, part: str) -> None:
        self._beats.pop(part, None)

    def problems(self) -> list[str]:
        """Return a line for the loops that have stopped beating, and one for each failed check."""
        now = time.monotonic()
        stuck = [part for part, beat in self._beats.items() if now - beat > STUCK_S]
        lines = [f"stuck: {', '.join(stuck)}"] if stuck else []
        return lines + [problem for check in self.checks if (problem := check())]
