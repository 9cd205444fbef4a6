"""What Prometheus can see of a server."""

from collections.abc import Callable

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

_LATENCY_BUCKETS = (0.001, 0.005, 0.025, 0.1, 0.25, 0.5, 1.1, 2.5, 10, 60, 600)


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.latency = Histogram(
            "plyward_request_seconds",
            "Calls, by method and gRPC status, and how long they took.",
            ["method", "code"],
            buckets=_LATENCY_BUCKETS,
            registry=registry,
        )
        lookups = Counter(
            "plyward_answer_cache", "Lookups of whole answers.", ["result"], registry=registry
        )
        self.cache_hits, self.cache_misses = lookups.labels("hit"), lookups.labels("miss")
        self._iterations = Counter(
            "plyward_iterations",
            "Nodes, simulations or evaluations, by kind of search.",
            ["search"],
            registry=registry,
        )

    def count_iterations(self, search: str, iterations: int) -> None:
        self._iterations.labels(search).inc(iterations)

    def watch(self, name: str, meaning: str, read: Callable[[], float]) -> None:
        Gauge(f"plyward_{name}", meaning, registry=self.registry).set_function(read)

    def calls(self, code: str | None = None) -> int:
        """How many calls have ended, in all or with one status."""
        return sum(
            int(sample.value)
            for family in self.latency.collect()
            for sample in family.samples
            if sample.name.endswith("_count") and code in (None, sample.labels["code"])
        )

    def hits(self) -> int:
        return int(
            self.registry.get_sample_value("plyward_answer_cache_total", {"result": "hit"}) or 0
        )
