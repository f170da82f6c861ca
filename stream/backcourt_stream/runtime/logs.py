"""Sets up the log on standard error, and keeps repeated lines out of it."""

import logging

QUIET_S = 10.0
"""Without a broker, Kafka's clients repeat the same few lines hundreds of times a second."""
ROUTINE = ("GroupCoordinatorNotAvailableError", "because it is rebalancing")
"""aiokafka logs a new cluster's first join, and every rebalance, as failures."""


def log_to_stderr() -> None:
    """Show warnings and errors with their time, the same one at most once every QUIET_S."""
    handler = logging.StreamHandler()
    handler.addFilter(_DropRepeats())
    logging.basicConfig(format="%(asctime)s %(name)s: %(message)s", handlers=[handler])
    logging.getLogger("kafka").propagate = False  # kafka-python also raises all that matters


class _DropRepeats(logging.Filter):
    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()
        self._since = 0.0

    def filter(self, record: logging.LogRecord) -> bool:
        if record.created - self._since > QUIET_S:
            self._said.clear()
            self._since = record.created
        text = record.getMessage()
        if text in self._said or any(phrase in text for phrase in ROUTINE):
            return False
        self._said.add(text)
        return True
