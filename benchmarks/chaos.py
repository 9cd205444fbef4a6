"""10,000 mixed requests, while workers and Redis are killed again and again."""

import contextlib
import random
import time
from concurrent.futures import ThreadPoolExecutor

import psutil

from benchmarks.figures import Figure
from tests.harness import Redis, Server, load_test

OPTIONS = ("--rate=100", "--seconds=100", "--move-seconds=0.02", "--timeout=60")


def measure():
    kills = 0
    with (
        Redis() as redis,
        Server("--workers=2", f"--redis={redis.url}", "--max-queue=2000") as server,
        ThreadPoolExecutor() as threads,
    ):
        run = threads.submit(load_test, server.address, *OPTIONS)
        while not run.done():
            time.sleep(random.uniform(1, 2))
            with contextlib.suppress(IndexError, psutil.NoSuchProcess):
                random.choice(server.busy_workers() or server.workers()).kill()
                kills += 1
            redis.kill()
            time.sleep(random.uniform(0.5, 1.5))
            redis.start()
    report = run.result()
    detail = f"{kills} workers killed, and Redis as often; {report}"
    yield Figure(
        "requests not answered rightly", report["sent"] - report["right"], detail, at_most=0
    )
