"""What a search and a worker cost the server, from which the manual works out large clusters."""

import time
from types import SimpleNamespace

from benchmarks.figures import Figure, cpu_seconds, timed
from plyward_workers.pool import Pool, RemoteWorker
from tests.harness import Server

CALLS = 300


def server_milliseconds(server, work):
    before = cpu_seconds(server.process)
    work()
    return 1e3 * (cpu_seconds(server.process) - before)


def seating_milliseconds(workers):
    """To find a seat in a pool that is full but for one worker."""
    pool, link = Pool(), SimpleNamespace(send=lambda _: None)
    pool.workers = [RemoteWorker(str(number), "", 0, link) for number in range(workers)]

    def claim():
        return pool.claim(1, lambda *_: None, spare=False)

    for _ in range(workers - 1):
        claim()
    return 1e3 * timed(lambda: [pool.release(claim()) for _ in range(CALLS)])[0] / CALLS


def measure():
    with Server("--workers=2") as server:
        move = server.client.best_move
        for parts in (1, 2):
            options = {"algorithm": "uct", "iterations": 100, "parallelism": parts}
            spent = server_milliseconds(
                server, lambda o=options: [move("connect4", seed=n, **o) for n in range(CALLS)]
            )
            yield Figure(f"ms of server CPU for a search in {parts} parts", spent / CALLS)
        spent = server_milliseconds(server, lambda: time.sleep(5))
        yield Figure("ms of server CPU a second, idle with two workers", spent / 5)
        spent = server_milliseconds(server, lambda: move("connect4", time=5))
        yield Figure("ms of server CPU a second for each alpha-beta part", spent / 5 / 2)
    for workers in (100, 1000):
        yield Figure(f"ms to find a seat among {workers} workers", seating_milliseconds(workers))
