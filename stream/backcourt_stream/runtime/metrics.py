"""Every Prometheus metric. Each server has its own registry, so a process can hold several."""

from collections.abc import Callable, Iterable, Iterator
from typing import Protocol

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from backcourt_models.tactics.model import TacticModel
from backcourt_stream.analyzer import Quality

NAMESPACE = "backcourt"
LATENCY_BUCKETS_S = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60)

_TRACKING = {
    "frames": "Frames analyzed, at 20 Hz.",
    "frames_with_ball": "Frames in which the ball was seen.",
    "late_frames": "Frames that came too late, or twice, and were ignored.",
    "impossible_samples": "Jumps and placeholders that were taken as not seen.",
}


class Watched(Protocol):
    """What is read from a router at each scrape."""

    model: TacticModel | None

    def qualities(self) -> Iterable[tuple[str, Quality]]: ...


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
    """The metrics of the input: records, matches, checkpoints and models."""

    def __init__(self, registry: CollectorRegistry) -> None:
        super().__init__(registry)
        self.records = self._counter("records", "Records read, skipped ones included.")
        self.skipped = self._counter("records_skipped", "Records that were skipped.", "cause")
        self.forwarded = self._counter("records_forwarded", "Records on the wrong partition.")
        self.dead_letters = self._counter("dead_letters", "Skipped records that were kept.")
        self.abandoned = self._counter("matches_abandoned", "Matches ended for their silence.")
        self.archived = self._counter("moves_archived", "Moves written to the archive.")
        self.checkpoints = self._counter("checkpoints", "Checkpoints stored.")
        self.rejected_models = self._counter("models_rejected", "Models that could not be used.")
        self.lag = self._gauge("lag_records", "Records in Kafka that are yet to be analyzed.")
        for cause in ("corrupt", "unusable", "fault"):
            self.skipped.labels(cause)

    def watch(self, routers: Callable[[], Iterable[Watched]]) -> None:
        """Report the open matches and the models of these routers."""
        self._registry.register(_RouterCollector(routers))


class _RouterCollector(Collector):
    """Reads at each scrape, so that a match's series end with the match."""

    def __init__(self, routers: Callable[[], Iterable[Watched]]) -> None:
        self._routers = routers

    def collect(self) -> Iterator[Metric]:
        routers = list(self._routers())
        matches = dict(each for router in routers for each in router.qualities())
        yield GaugeMetricFamily(f"{NAMESPACE}_open_matches", "Begun, not ended.", len(matches))
        for name, meaning in _TRACKING.items():
            counts = CounterMetricFamily(f"{NAMESPACE}_tracking_{name}", meaning, labels=["match"])
            for match, quality in matches.items():
                counts.add_metric([match], getattr(quality, name))
            yield counts
        models = GaugeMetricFamily(f"{NAMESPACE}_model_info", "Models in use.", labels=["hash"])
        for hash in {router.model.hash if router.model else "none" for router in routers}:
            models.add_metric([hash], 1)
        yield models


class FeedMetrics(_Metrics):
    """The metrics of the output: messages, clients and latency."""

    def __init__(self, registry: CollectorRegistry) -> None:
        super().__init__(registry)
        self.messages = self._counter("messages", "Messages put on the feed.", "type")
        self.duplicates = self._counter("messages_duplicate", "Messages that were not new.")
        self.unreadable = self._counter("messages_unreadable", "Output that was not a message.")
        self.recognitions = self._counter("recognitions", "First verdicts.", "side", "result")
        self.clients = self._gauge("clients", "Clients connected to the feed.")
        self.slow_clients = self._counter("clients_dropped", "Clients dropped for being slow.")
        self.latency = Histogram(
            "feed_latency_seconds",
            "From a record being sent to its message being on the feed.",
            namespace=NAMESPACE,
            registry=registry,
            buckets=LATENCY_BUCKETS_S,
        )
        for side in ("offence", "defence"):
            for result in ("tactic", "noise"):
                self.recognitions.labels(side, result)
