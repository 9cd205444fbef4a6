"""Fifteen minutes of distinct positions and formulas."""

from benchmarks.figures import Figure
from benchmarks.memory import growth, watching_memory
from tests.harness import Redis, Server, load_test

OPTIONS = ("--rate=150", "--seconds=900", "--repeats=0", "--move-seconds=0.01", "--timeout=60")


def measure():
    # Redis is left out of the total: it grows to whatever limit it is given.
    with (
        Redis() as redis,
        Server("--workers=2", f"--redis={redis.url}") as server,
        watching_memory(server) as readings,
    ):
        report = load_test(server.address, *OPTIONS)
    yield Figure(
        "requests not answered rightly", report["sent"] - report["right"], str(report), at_most=0
    )
    yield growth(readings)
