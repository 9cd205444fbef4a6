"""UCT simulations in one second, on two workers and on one."""

import statistics

from benchmarks.figures import Figure
from tests.harness import Server

REPEATS = 7


def measure():
    counts = {1: [], None: []}
    with Server("--workers=2") as server:
        for _ in range(REPEATS):
            for parallelism, found in counts.items():
                options = {"algorithm": "uct", "parallelism": parallelism, "skip_cache": True}
                found.append(server.client.best_move("connect4", **options).stats.iterations)
    one, two = map(statistics.median, counts.values())
    yield Figure("two workers over one", two / one, f"{two:,} against {one:,}", at_least=1.8)
