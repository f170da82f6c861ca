"""Every Prometheus metric. Each server has its own registry, so a process can hold several."""

from prometheus_client import CollectorRegistry, Counter, Gauge, ProcessCollector

NAMESPACE = "backcourt"


def new_registry() -> CollectorRegistry:
    """Return a registry that reports the process's CPU time and memory."""
    registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    return registry


class _Metrics:
    def __init__(self, registry: CollectorRegistry) -> None:
        self._registry = registry

    def _counter(self, name: str, meaning: str, *labels: str) -> Counter:
        return Counter(name, meaning, labels, NAMESPACE, registry=self._registry)

    def _gauge(self, name: str, meaning: str) -> Gauge:
        return Gauge(name, meaning, (), NAMESPACE, registry=self._registry)


class RecordMetrics(_Metrics):
    """What goes into the analyzers."""

    def __init__(self, registry: CollectorRegistry) -> None:
        super().__init__(registry)
        self.records = self._counter("records", "Records read, skipped ones included.")
        self.skipped = self._counter("records_skipped", "Records that were skipped.", "cause")
        self.open_matches = self._gauge("open_matches", "Matches that have begun and not ended.")
        for cause in ("corrupt", "unusable", "fault"):
            self.skipped.labels(cause)


class FeedMetrics(_Metrics):
    """What goes out to clients."""

    def __init__(self, registry: CollectorRegistry) -> None:
        super().__init__(registry)
        self.messages = self._counter("messages", "Messages put on the feed.", "type")
        self.duplicates = self._counter("messages_duplicate", "Messages that were not new.")
        self.unreadable = self._counter("messages_unreadable", "Output that was not a message.")
        self.clients = self._gauge("clients", "Clients connected to the feed.")
        self.slow_clients = self._counter("clients_dropped", "Clients dropped for being slow.")
