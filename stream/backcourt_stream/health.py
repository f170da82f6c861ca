"""Tells a process that works from one that is only alive."""

import time

STUCK_S = 20.0
"""Well over the longest rebalance, in which a worker rightly does nothing."""


class Health:
    """Each of a server's loops beats when it has got something done, or had nothing to do."""

    def __init__(self) -> None:
        self._beats: dict[str, float] = {}

    def beat(self, part: str) -> None:
        self._beats[part] = time.monotonic()

    def forget(self, part: str) -> None:
        self._beats.pop(part, None)

    def stuck(self) -> list[str]:
        """Return the parts that have not beaten for too long."""
        now = time.monotonic()
        return [part for part, beat in self._beats.items() if now - beat > STUCK_S]
