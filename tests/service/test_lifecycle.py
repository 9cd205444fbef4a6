"""Starting and stopping a server, and what it shows of itself."""

import os
import shlex
import signal
import subprocess
import sys
import urllib.request

import grpc
import psutil
import pytest
from google.protobuf import descriptor_pool, json_format, message_factory
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)
from prometheus_client.parser import text_string_to_metric_families

from plyward import UnavailableError, requests
from plyward.v1.common_pb2 import STOP_REASON_DEADLINE, STOP_REASON_TIME
from plyward.v1.search_pb2_grpc import SearchServiceStub
from tests.harness import PLYWARD, Server, is_alive, wait_until


def test_a_caller_needs_only_health_and_reflection(server):
    with grpc.insecure_channel(server.address) as channel:
        health = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest())
        assert health.status == health_pb2.HealthCheckResponse.SERVING
        pool = descriptor_pool.DescriptorPool(ProtoReflectionDescriptorDatabase(channel))
        method = pool.FindServiceByName("plyward.v1.SearchService").methods_by_name["BestMove"]
        request, answer = map(
            message_factory.GetMessageClass, (method.input_type, method.output_type)
        )
        call = channel.unary_unary(
            "/plyward.v1.SearchService/BestMove", request.SerializeToString, answer.FromString
        )
        fields = {
            "position": {"game": "connect4", "moves": list("226744515337")},
            "budget": {"time": "9s"},
        }
        found = json_format.MessageToDict(call(json_format.ParseDict(fields, request())))
    assert (found["evaluation"]["score"], found["stopReason"]) == (7, "STOP_REASON_SOLVED")


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_no_process_is_left_behind(ending):
    with Server("--workers=1") as server:
        suggested = server.advice[1]
        assert "win in 17" in subprocess.check_output(shlex.split(suggested), text=True)
        family = server.family()
        assert len(family) > 5
        server.process.send_signal(ending)
        code = server.process.wait(30)
        if ending == signal.SIGINT:
            assert code == 0
            assert not any(map(is_alive, family))
        wait_until(lambda: not any(map(is_alive, family)))


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_no_process_is_left_behind_while_compiling(ending, tmp_path):
    env = os.environ | {"PLYWARD_CACHE_DIR": str(tmp_path)}
    with psutil.Popen(
        [*PLYWARD, "serve", "--port=0"], env=env, stderr=subprocess.DEVNULL
    ) as server:
        wait_until(lambda: any(tmp_path.glob("kernels/*")), 60)
        family = server.children(recursive=True)
        server.send_signal(ending)
        server.wait(10)
    assert family
    wait_until(lambda: not any(map(is_alive, family)), 10)


def test_sigterm_drains():
    with Server("--workers=2", "--drain-seconds=2") as server:
        short, long = (
            server.client.watch_best_move("connect4", algorithm="uct", time=seconds, parallelism=1)
            for seconds in (1, 600)
        )
        next(long), next(short)
        server.process.terminate()
        wait_until(lambda: "stopping" in server.log_text())
        assert list(short)[-1].stop_reason == STOP_REASON_TIME
        with pytest.raises(UnavailableError):
            server.client.best_move("tictactoe")
        assert list(long)[-1].stop_reason == STOP_REASON_DEADLINE
        assert server.process.wait(30) == 0


def test_a_port_in_use_is_an_error(server):
    port = server.address.rpartition(":")[2]
    result = subprocess.run([*PLYWARD, "serve", f"--port={port}"], capture_output=True, text=True)
    assert result.returncode == 1
    assert "the port is in use" in result.stderr


def test_no_request_compiles_or_loads_a_kernel():
    script = """
import contextlib
from numba.core import event
from plyward import Client, graph, grid, line, puzzle, quadratic, tour
from plyward_workers import warm_up
warm_up.load(*warm_up.kernel_sets())
STARTS = {
    "chess": "4k3/8/8/3pP3/8/8/8/R3K3 w Q d6",
    "connect4": "......./" * 5 + "...XO..",
    "go": "(;SZ[7]AB[aa];W[bb];B[cc];W[])",
    "othello": "-" * 27 + "OX------XO" + "-" * 27 + "O",
    "tictactoe": "XO./.../...",
}
with Client() as client, event.install_recorder("numba:compiler_lock") as recorder:
    for game in client.capabilities().games:
        board = STARTS.get(game.name, "")
        client.inspect_position(game.name, start=board)
        for algorithm in ("minimax", "alpha_beta", "uct", "mcts"):
            for budget in ({"time": 0.1}, {"iterations": 1}, {"iterations": 9999, "depth": 3}):
                client.best_move(game.name, start=board, algorithm=algorithm, top_k=2, **budget)
    client.inspect_position("go", "D4 pass pass")
    client.best_move("go", "D4 pass pass")
    for game, moves in (("chess", "e4 O-O"), ("othello", "d3 d3"), ("go", "D4 D4")):
        with contextlib.suppress(ValueError):
            client.best_move(game, moves)
    client.best_move("othello", start="X" * 36 + "O" * 27 + "-X")
    client.best_move("othello", start="XXXO" * 14 + "-" * 8 + "X")
    for options in ({}, {"step": 1}, {"restarts": 40}, {"algorithm": "hill_climbing"}):
        client.minimize("x^2", {"x": None}, trace=True, seed=2**64 - 1, **options)
    client.minimize("y ~ a*t", {"a": None}, data={"t": [1], "y": [2]}, constraints=["a<1"])
    client.minimize(quadratic("binary", [[1, -2], [0, 1]]), time=0.1)
    client.minimize(tour([(n % 7, n % 5) for n in range(30)]), time=0.1)
    for game, rules in (("connect4", {}), ("go", {"size": "9"})):
        client.best_move(game, rules=rules, rollout_share=0.5, iterations=40, explain=True)
        client.best_move(game, rules=rules, level=3, explain=True)
    for game, moves in (("chess", "e4 e5"), ("go", "D4 pass"), ("othello", "d3")):
        list(client.review_game(game, moves, time=0.02))
    for space in (grid([".@", ".."]), grid([".@", "2."])):
        client.find_path(space, (0, 0), (1, 1), weight=2, trace=True)
    client.find_path(graph(["ab"], {"a": (0, 0), "b": (1, 1)}), "a", "b")
    for space in (line(0, 1, 1), puzzle([1, 0, *range(2, 16)], range(16))):
        client.find_path(space)
print(len(recorder.buffer))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "0\n"


def test_metrics_logs_and_status():
    with (
        Server("--workers=1", "--metrics-port=0") as server,
        grpc.insecure_channel(server.address) as channel,
    ):
        request = requests.best_move_request("connect4", algorithm="uct", iterations=1234)
        call = SearchServiceStub(channel).BestMove.with_call
        _, done = call(request, metadata=[("x-request-id", "move-17")])
        assert ("x-request-id", "move-17") in done.trailing_metadata()
        call(request)
        (port,) = (line["port"] for line in server.logs() if line["event"] == "serving metrics")
        with urllib.request.urlopen(f"http://127.0.0.1:{port}/metrics") as page:
            families = text_string_to_metric_families(page.read().decode())
        samples = {
            (s.name, *s.labels.values()): s.value for family in families for s in family.samples
        }
        status = subprocess.check_output(
            [*PLYWARD, "status", f"--server={server.address}"], text=True
        )
        (line,) = (line for line in server.logs() if line.get("request_id") == "move-17")
    assert (line["event"], line["code"], line["iterations"]) == ("BestMove", "OK", 1234)
    assert samples["plyward_request_seconds_count", "OK", "BestMove"] == 2
    assert samples["plyward_answer_cache_total", "hit"] == 1
    assert samples["plyward_iterations_total", "connect4 Mcts"] == 1234
    assert (samples["plyward_workers",], samples["plyward_queued_parts",]) == (1, 0)
    assert "2 calls, 1 cached" in status
