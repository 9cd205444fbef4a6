"""Each stated limit on size, at the limit and ten times above it, through gRPC on one worker.

The request is built beforehand, and the search itself is given next to no work. Memory is the peak
of the server and its worker together, over what they held when idle.
"""

import re
from pathlib import Path

import grpc
import numpy as np

from benchmarks.figures import Figure, timed
from plyward import Variable, graph, grid, line, quadratic, requests, tour
from plyward.wire import LARGEST_REQUEST_BYTES, SERVICE
from tests.harness import Server

MOST_SECONDS, MOST_REFUSING_SECONDS, MOST_MEGABYTES = 30, 3, 3000
random = np.random.default_rng(0)


def minimize(*arguments, **options):
    return requests.minimize_request(*arguments, iterations=10, **options)


def move(*arguments, **options):
    return requests.best_move_request(*arguments, iterations=10, **options)


def entries(count, size=1_000_000):
    problem = quadratic("spin", {}, size=size)
    for field in (problem.rows, problem.columns):
        field.extend(random.integers(size, size=count).tolist())
    problem.values.extend([1.0] * count)
    return minimize(problem)


def edges(count, nodes=1000):
    space = graph([])
    space.content.sources.extend([f"{at % nodes}" for at in range(count)])
    space.content.targets.extend([f"{(at + 1) % nodes}" for at in range(count)])
    return requests.path_request(space, 0, 1)


REQUESTS = {
    "position_bytes": lambda n: move("chess", start="e4 {" + "a" * (n - 30) + "}"),
    "moves": lambda n: move("chess", ["Nf3", "Nf6", "Ng1", "Ng8"] * (n // 4)),
    "formula_characters": lambda n: minimize("x" + "+sin(x)" * (n // 7), {"x": None}),
    "formula_nesting": lambda n: minimize("(" * n + "x*x" + ")" * n, {"x": None}),
    "variables": lambda n: minimize("sum(x^2)", {"x": Variable(size=n)}),
    "constraints": lambda n: minimize("x", {"x": None}, constraints=[f"x>={-k}" for k in range(n)]),
    "columns": lambda n: minimize("c0~a", {"a": None}, data={f"c{k}": [1] for k in range(n)}),
    "rows": lambda n: minimize("y~a", {"a": None}, data={"y": [1.0] * n}),
    "quadratic_variables": lambda n: entries(10, n),
    "quadratic_entries": entries,
    "quadratic_solutions": lambda n: minimize(quadratic("spin", np.eye(30), solutions=n)),
    "tour_points": lambda n: minimize(tour(random.random((n, 2)))),
    "tour_matrix_cities": lambda n: minimize(tour(matrix=random.random((n, n)))),
    "restarts": lambda n: minimize("x^2", {"x": None}, restarts=n),
    "grid_side": lambda n: requests.path_request(grid(["." * n] * n), (0, 0), (9, 9)),
    "graph_nodes": lambda n: edges(n, n),
    "graph_edges": edges,
    "line_steps": lambda n: requests.path_request(line(0, n, 1), detail="cost", time=20),
    "path_queries": lambda n: requests.path_request(grid([".."]), queries=[((0, 0), (1, 0))] * n),
}
FACTORS = {
    "rows": 9,
    "quadratic_entries": 1.4,
    "tour_matrix_cities": 1.5,
    "grid_side": 3,
    "graph_nodes": 2.5,
    "graph_edges": 3,
}
"""Where ten times would be more than a request can hold."""


def megabytes(processes, field):
    statuses = (Path(f"/proc/{process.pid}/status").read_text() for process in processes)
    return sum(int(re.search(rf"{field}:\s+(\d+)", status)[1]) for status in statuses) / 1024


def attempt(server, channel, request):
    """Its status, its seconds, and its peak of memory."""
    method, body = request.DESCRIPTOR.name.removesuffix("Request"), request.SerializeToString()
    assert len(body) <= LARGEST_REQUEST_BYTES
    processes = [server.process, *server.workers()]
    for process in processes:
        Path(f"/proc/{process.pid}/clear_refs").write_text("5")  # forgets the peak
    before = megabytes(processes, "VmRSS")
    call = channel.unary_unary(f"/{SERVICE.full_name}/{method}").future(body, MOST_SECONDS)
    seconds, _ = timed(call.exception)
    return call.code(), seconds, megabytes(processes, "VmHWM") - before


def measure():
    options = [("grpc.max_receive_message_length", -1)]
    with Server("--workers=1") as server, grpc.insecure_channel(server.address, options) as channel:
        limits = server.client.capabilities().limits
        for name, build in REQUESTS.items():
            far = int(limits[name] * FACTORS.get(name, 10))
            # A graph's nodes can be counted only by reading its edges.
            refusing_seconds = MOST_REFUSING_SECONDS * (3 if name == "graph_nodes" else 1)
            for size, expected, most in (
                (limits[name], grpc.StatusCode.OK, MOST_SECONDS),
                (far, grpc.StatusCode.INVALID_ARGUMENT, refusing_seconds),
            ):
                code, seconds, memory = attempt(server, channel, build(size))
                is_right = code == expected and memory <= MOST_MEGABYTES
                detail = f"{code.name}, {memory:.0f} MB"
                yield Figure(f"{size:,} {name}", seconds, detail, at_most=most * is_right)
