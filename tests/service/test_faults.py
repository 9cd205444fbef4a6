"""Workers, Ray and clients that fail. The server is never restarted."""

import socket
from concurrent.futures import ThreadPoolExecutor

import grpc
import psutil
import pytest

from plyward import OverloadedError, requests
from plyward.v1.common_pb2 import STOP_REASON_ITERATIONS, STOP_REASON_TIME
from plyward.v1.search_pb2_grpc import SearchServiceStub
from tests.harness import PLYWARD, Server, is_alive, wait_until

SEEDED = {
    "algorithm": "uct",
    "iterations": 3_000_000,
    "seed": 1,
    "parallelism": 2,
    "skip_cache": True,
}


@pytest.fixture(scope="module")
def fragile():
    with Server("--workers=2", "--max-queue=3") as server:
        yield server


@pytest.fixture
def server(fragile):
    wait_until(lambda: len(fragile.workers()) == 2 and not fragile.busy_workers(), 60)
    return fragile


@pytest.fixture
def background():
    with ThreadPoolExecutor(8) as threads:
        yield threads.submit


@pytest.mark.parametrize("fault", ["kill", "suspend"])
def test_the_part_of_a_lost_worker_is_rerun(server, background, fault):
    expected = server.client.best_move("connect4", **SEEDED)
    search = background(server.client.best_move, "connect4", **SEEDED)
    victim = wait_until(server.busy_workers)[0]
    getattr(victim, fault)()
    answer = search.result()
    assert (answer.stop_reason, answer.stats.degraded) == (STOP_REASON_ITERATIONS, False)
    assert answer.candidates == expected.candidates
    wait_until(lambda: victim not in server.workers() and len(server.workers()) == 2, 60)
    assert not is_alive(victim)


def test_a_timed_search_does_not_wait_for_a_frozen_worker(server, background):
    search = background(
        server.client.best_move, "connect4", algorithm="uct", time=0.5, parallelism=2
    )
    victim = wait_until(server.busy_workers)[0]
    victim.suspend()
    answer = search.result()
    wait_until(lambda: victim not in server.workers())
    victim.resume()
    assert (answer.stop_reason, answer.stats.workers, answer.stats.degraded) == (
        STOP_REASON_TIME,
        1,
        True,
    )
    wait_until(lambda: victim in server.workers())


@pytest.mark.parametrize("name", ["gcs_server", "raylet"])
def test_ray_itself_is_killed(server, name):
    old = server.workers()
    (victim,) = (process for process in server.family() if process.name() == name)
    victim.kill()
    assert (
        server.client.best_move(
            "connect4", "226744515337", time=9, skip_cache=True
        ).evaluation.score
        == 7
    )
    wait_until(lambda: len(set(server.workers()) - set(old)) == 2, 90)
    assert not any(map(is_alive, old))


def test_a_reader_that_stalls_holds_no_worker_and_still_gets_its_answer(server):
    names = [f"variable_with_a_long_name_{index}" for index in range(2000)]
    request = requests.minimize_request("+".join(names), dict.fromkeys(names, (0, 1)), time=2)
    no_buffering = [("grpc.http2.bdp_probe", 0), ("grpc.http2.lookahead_bytes", 1024)]
    with grpc.insecure_channel(server.address, no_buffering) as channel:
        stream = SearchServiceStub(channel).WatchMinimize(request)
        next(stream)
        wait_until(lambda: not server.busy_workers())
        updates = list(stream)
    assert len(updates) < 10  # progress was skipped, not heaped up
    assert updates[-1].answer.stop_reason == STOP_REASON_TIME


@pytest.mark.parametrize("fault", ["kill", "suspend"])
def test_a_client_that_vanishes_frees_its_workers(server, fault):
    command = [*PLYWARD, "move", "connect4", "--time=600", f"--server={server.address}"]
    with psutil.Popen(command) as caller:
        wait_until(server.busy_workers)
        getattr(caller, fault)()
        try:
            wait_until(lambda: not server.busy_workers(), 60)
        finally:
            caller.kill()
    assert server.client.status().searches == 0


def test_a_full_queue_refuses_at_once_with_a_hint(server, background):
    options = {"algorithm": "uct", "time": 1, "parallelism": 1, "skip_cache": True}
    admitted = [background(server.client.best_move, "connect4", **options) for _ in range(5)]
    wait_until(lambda: server.client.status().queued == 3)
    with pytest.raises(OverloadedError, match="3 searches are already waiting") as refusal:
        server.client.best_move("connect4", **options)
    assert refusal.value.retry_after > 0
    assert server.client.best_move("tictactoe", time=0.1).move  # another class has its own queue
    assert all(search.result().move for search in admitted)


def test_a_worker_reads_nothing_from_a_stranger(server):
    worker = server.workers()[0]
    listening = {c.laddr.port for c in worker.net_connections() if c.status == "LISTEN"}
    (port,) = listening & {c.raddr.port for c in server.process.net_connections() if c.raddr}
    with socket.create_connection(("127.0.0.1", port), timeout=10) as connection:
        connection.sendall(b"0" * 32)
        assert connection.recv(1) == b""
    assert worker in server.workers()
