"""Load-tests a Plyward server, checks its answers, and writes a table, JSON and a plot.

Arrivals are open-loop: requests are sent at random moments whether or not earlier ones have been
answered, and latency counts from when each was due. It exits with 1 on a wrong or failed answer.
"""

import argparse
import asyncio
import collections
import json
import os
import random
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import uvloop
from matplotlib.figure import Figure
from rich.console import Console
from rich.table import Table
from workload import KINDS

from plyward import AsyncClient, DeadlineExceededError, OverloadedError, PlywardError
from plyward.v1.common_pb2 import STOP_REASON_DEADLINE

MOST_REQUESTS = 1_000_000
REPEATABLE = 1000
"""Repeats are drawn from this many of the latest requests."""
RESULTS = ("right", "cut_short", "refused", "late", "failed", "wrong")


@dataclass(frozen=True)
class Sample:
    kind: str
    due: float
    latency: float
    result: str
    cached: bool = False


def read_options():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    add = parser.add_argument
    add("--server", default="127.0.0.1:50051", help="a token is read from PLYWARD_TOKEN")
    add("--tls-ca", type=Path, help="use TLS, trusting this certificate")
    add("--rate", type=float, default=50, help="requests a second")
    add("--seconds", type=float, default=20, help="how long to keep that up, on average")
    add("--mix", type=read_mix, default="endgame=4,timed_move=2,minimum=4", help="weights")
    add("--repeats", type=float, default=0.3, help="the share that repeats an earlier request")
    add("--move-seconds", type=float, default=0.05, help="the budget of a timed move")
    add("--timeout", type=float, default=5, help="each call's deadline, in seconds")
    add("--seed", type=int, help="to send the same requests again")
    add("--out", default="load-test", help="writes OUT.json and OUT.png")
    options = parser.parse_args()
    if not (options.rate > 0 and 1 <= options.rate * options.seconds <= MOST_REQUESTS):
        parser.error(f"--rate times --seconds must be from 1 to {MOST_REQUESTS:,} requests")
    if not 0 <= options.repeats <= 1:
        parser.error("--repeats must be from 0 to 1")
    if not Path(options.out).parent.is_dir():
        parser.error(f"--out: there is no folder {Path(options.out).parent}")
    return options


def read_mix(text):
    mix = {name.strip(): float(weight) for name, weight in (i.split("=") for i in text.split(","))}
    if mix.keys() - KINDS.keys() or min(mix.values()) < 0 or not any(mix.values()):
        raise argparse.ArgumentTypeError(f"give weights for some of {', '.join(KINDS)}")
    return mix


async def run(options):
    choose, samples = random.Random(options.seed), []
    earlier = collections.deque(maxlen=REPEATABLE)

    async def send(kind, case, due):
        answer, call = None, getattr(client, case.method)
        try:
            answer = await call(*case.arguments, timeout=options.timeout, **case.options)
        except OverloadedError:
            result = "refused"
        except DeadlineExceededError:
            result = "late"
        except PlywardError:
            result = "failed"
        latency = time.perf_counter() - began - due
        if answer and (answer.stop_reason == STOP_REASON_DEADLINE):
            result = "cut_short"
        elif answer:
            result = "right" if case.is_right(answer) else "wrong"
        samples.append(Sample(kind, due, latency, result, bool(answer and answer.stats.cache_hit)))

    token = os.environ.get("PLYWARD_TOKEN")
    async with AsyncClient(options.server, token=token, tls=options.tls_ca or False) as client:
        await client.status(timeout=10)
        began, due = time.perf_counter(), 0.0
        async with asyncio.TaskGroup() as calls:
            for _ in range(round(options.rate * options.seconds)):
                if earlier and choose.random() < options.repeats:
                    kind, case = choose.choice(earlier)
                else:
                    (kind,) = choose.choices(list(options.mix), options.mix.values())
                    case = KINDS[kind](choose, options.move_seconds)
                    earlier.append((kind, case))
                due += choose.expovariate(options.rate)
                while (wait := began + due - time.perf_counter()) > 0:
                    await asyncio.sleep(max(wait, 0.001))
                calls.create_task(send(kind, case, due))
                await asyncio.sleep(0)
    return samples


def summarise(samples, seconds):
    counts = collections.Counter(sample.result for sample in samples)
    latencies = sorted(sample.latency for sample in samples if sample.result == "right")

    def milliseconds(fraction):
        return round(1e3 * latencies[int(fraction * len(latencies))], 2) if latencies else None

    return {
        "sent": len(samples),
        "right_a_second": round(counts["right"] / seconds, 2),
        "p50_ms": milliseconds(0.5),
        "p99_ms": milliseconds(0.99),
        "cached": sum(sample.cached for sample in samples),
    } | {result: counts[result] for result in RESULTS}


def tabulate(report):
    table = Table("", box=None)
    for kind in report:
        table.add_column(kind, justify="right")
    for name in report["all"]:
        table.add_row(name, *(str(summary[name]) for summary in report.values()))
    return table


def plot(samples, path):
    figure = Figure(figsize=(10, 6), layout="constrained")
    latency, rate = figure.subplots(2, sharex=True)
    for kind in sorted({sample.kind for sample in samples}):
        points = [(s.due, 1e3 * s.latency) for s in samples if s.kind == kind]
        latency.scatter(*zip(*points, strict=True), s=5, label=kind)
    latency.set(yscale="log", ylabel="latency (ms)")
    seen = [result for result in RESULTS if any(sample.result == result for sample in samples)]
    dues = [[sample.due for sample in samples if sample.result == result] for result in seen]
    rate.hist(dues, range(int(max(s.due for s in samples)) + 2), stacked=True, label=seen)
    rate.set(xlabel="seconds", ylabel="requests a second")
    for axes in (latency, rate):
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    figure.savefig(path)


def main():
    options = read_options()
    try:
        samples = uvloop.run(run(options))
    except PlywardError as fault:
        sys.exit(str(fault))
    seconds = max(sample.due + sample.latency for sample in samples)
    groups = {kind: [sample for sample in samples if sample.kind == kind] for kind in options.mix}
    report = {
        kind: summarise(group, seconds) for kind, group in (groups | {"all": samples}).items()
    }
    Console().print(tabulate(report))
    Path(f"{options.out}.json").write_text(json.dumps(report, indent=2) + "\n")
    plot(samples, f"{options.out}.png")
    print(f"Wrote {options.out}.json and {options.out}.png")
    sys.exit(1 if report["all"]["wrong"] or report["all"]["failed"] else 0)


if __name__ == "__main__":
    main()
