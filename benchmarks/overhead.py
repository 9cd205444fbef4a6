"""What the service adds to a call, beside bare gRPC and a bare Ray actor."""

import asyncio
import contextlib
import itertools
import statistics
import subprocess
import sys
import time

import grpc
import uvloop

from benchmarks.figures import Figure, cpu_seconds, percentile, timed
from plyward import requests
from plyward.wire import SERVICE
from tests.harness import ROOT, Server, connect4_set

BEST_MOVE = f"/{SERVICE.full_name}/BestMove"
ROUNDS, CALLERS, CALLS = 5, 32, 200


@contextlib.contextmanager
def bare_server():
    command = [sys.executable, "-m", "benchmarks.bare_server"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=ROOT, text=True, **pipes) as process:
        yield process.stdout.readline().strip()


async def throughput(address, method, body):
    async def caller():
        for _ in range(CALLS):
            await call(body)

    async with grpc.aio.insecure_channel(address) as channel:
        call = channel.unary_unary(method)
        await call(body)
        began = time.perf_counter()
        await asyncio.gather(*(caller() for _ in range(CALLERS)))
        return CALLERS * CALLS / (time.perf_counter() - began)


def latency(address, method, bodies):
    with grpc.insecure_channel(address) as channel:
        call = channel.unary_unary(method)
        return statistics.median(timed(call, body)[0] for body in bodies)


def measure():
    cached = requests.best_move_request("connect4", "226744515337").SerializeToString()
    endgames = [requests.best_move_request("connect4", moves) for moves, _ in connect4_set("L3_R1")]
    batches = [
        [request.SerializeToString() for request in endgames[n::ROUNDS]] for n in range(ROUNDS)
    ]
    with Server("--workers=1") as server, bare_server() as bare:
        rates, times = [], []
        for batch in batches:
            calls = ((server.address, BEST_MOVE), (bare, "/bare/Echo"))
            rates.append([uvloop.run(throughput(*call, cached)) for call in calls])
            calls = ((server.address, BEST_MOVE), (bare, "/bare/Actor"))
            times.append([latency(*call, batch) for call in calls])
    ours, theirs = map(statistics.median, zip(*rates, strict=True))
    detail = f"{ours:,.0f} against {theirs:,.0f} a second"
    yield Figure("cached answers over echoes", ours / theirs, detail, at_least=0.7)
    ours, theirs = map(statistics.median, zip(*times, strict=True))
    detail = f"{1e3 * ours:.2f} ms against {1e3 * theirs:.2f} ms"
    yield Figure("a new trivial search over an actor call", ours / theirs, detail, at_most=1.5)
    with Server("--workers=2") as server:
        yield _overshoot(server.client)
        yield _cancellation(server)


def _overshoot(client):
    algorithms = itertools.islice(itertools.cycle(["uct", "mcts", "alpha_beta", "minimax"]), 400)
    options = {"time": 0.05, "skip_cache": True}
    late = [
        timed(client.best_move, "connect4", algorithm=name, **options)[0] - 0.05
        for name in algorithms
    ]
    detail = f"median {1e3 * statistics.median(late):.1f}"
    return Figure("ms over a 50 ms budget, p99", 1e3 * percentile(late, 0.99), detail, at_most=20)


def _cancellation(server):
    """Until a worker's own clock of processor time stands still."""
    workers = server.workers()

    def is_idle():
        before = sum(map(cpu_seconds, workers))
        time.sleep(0.005)
        return sum(map(cpu_seconds, workers)) - before < 0.001

    delays = []
    for _ in range(30):
        updates = server.client.watch_best_move("connect4", algorithm="uct", time=60)
        next(updates)
        began = time.perf_counter()
        updates.close()
        while not is_idle():
            assert time.perf_counter() - began < 5
        delays.append(time.perf_counter() - began)
    return Figure("ms from a cancel to idle workers, worst", 1e3 * max(delays), at_most=50)
