"""Follows the memory of a server and all its helpers."""

import contextlib
import statistics
import threading

import psutil

from benchmarks.figures import Figure


@contextlib.contextmanager
def watching_memory(server):
    """Gives a list that gains the total resident megabytes every second."""
    readings, done = [], threading.Event()

    def watch():
        while not done.wait(1):
            with contextlib.suppress(psutil.NoSuchProcess):
                readings.append(
                    sum(process.memory_info().rss for process in server.family()) / 2**20
                )

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield readings
    finally:
        done.set()
        watcher.join()


def growth(readings):
    """From the second quarter of the run to the last."""
    quarter = len(readings) // 4
    early, late = (
        statistics.median(part) for part in (readings[quarter : 2 * quarter], readings[-quarter:])
    )
    return Figure(
        "memory, late over early", late / early, f"{early:.0f} MB to {late:.0f} MB", at_most=1.03
    )
