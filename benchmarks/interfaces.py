"""Milliseconds for each feature through each interface, on a small and a large random input.

Budgets are fixed amounts of work, on one worker with no cache. "Search" is the workers' own time;
the rest is building, sending, validating and encoding. The command starts Python each time.
"""

import json
import subprocess
import tempfile
import urllib.request
from pathlib import Path

import grpc
import numpy as np
from google.protobuf import json_format

from benchmarks.figures import Figure, timed
from plyward import Client, graph, grid, puzzle, quadratic, requests, tour
from plyward.v1.search_pb2_grpc import SearchServiceStub
from tests.harness import PLYWARD, Server

COMMON = {"skip_cache": True, "parallelism": 1, "seed": 1}
CALLS = {
    "best_move": ("BestMove", requests.best_move_request),
    "review_game": ("ReviewGame", requests.review_request),
    "minimize": ("Minimize", requests.minimize_request),
    "find_path": ("FindPath", requests.path_request),
}
random = np.random.default_rng()


def lines(rows, head=""):
    return head + "".join(" ".join(map(str, row)) + "\n" for row in rows)


def cases():
    """A name, the client's method, a maker of its arguments, options, a command and its file."""
    for game, work in (("connect4", 1000), ("chess", 300_000), ("go", 3000)):
        yield (
            f"move, {game}",
            "best_move",
            lambda g=game: [g],
            {"iterations": work},
            f"move {game}",
            "",
        )
    moves, work = "e4 c5 Nf3 d6 d4 cxd4 Nxd4 Nf6 Nc3 a6 Be3 e5 Nb3 Be6", {"iterations": 20_000}
    yield (
        "review, 14 plies",
        "review_game",
        lambda: ["chess", moves],
        work,
        "review --game=chess @",
        moves,
    )
    for size in (30, 100_000):
        t = random.random(size)
        data = {"t": t, "y": 3 * np.exp(-t) + random.normal(0, 0.1, size)}
        yield (
            f"fit, {size:,} rows", "minimize", lambda: ["y~a*exp(-b*t)", dict.fromkeys("ab")],
            {"data": data, "iterations": 200}, "minimize y~a*exp(-b*t) --data @",
            lines(zip(*data.values(), strict=True), "t y\n"),
        )  # fmt: skip
    for size in (50, 20_000):
        at = random.random((size, 2))
        yield (
            f"tour, {size:,} points", "minimize", lambda at=at: [tour(at)], {"iterations": 1000},
            "minimize --tour @", lines(at),
        )  # fmt: skip
    for size in (100, 100_000):
        pairs = np.c_[np.arange(3 * size) % size, random.integers(size, size=3 * size)].tolist()
        yield (
            f"max-cut, {3 * size:,} edges", "minimize",
            lambda pairs=pairs: [quadratic("cut", dict.fromkeys(map(tuple, pairs), 1))],
            {"iterations": 1_000_000, "maximize": True}, "minimize --max-cut @",
            lines(((a + 1, b + 1, 1) for a, b in pairs), f"{size} {3 * size}\n"),
        )  # fmt: skip
        yield (
            f"path, {3 * size:,} edges", "find_path", lambda pairs=pairs: [graph(pairs), 0, 1], {},
            "path --start=0 --goal=1 --graph @", lines(pairs),
        )  # fmt: skip
    for side in (30, 2000):
        is_wall = np.pad(random.random((side - 2, side - 2)) < 0.1, 1)
        rows, end = list(map("".join, np.where(is_wall, "@", "."))), side - 1
        yield (
            f"path, {side:,} square", "find_path",
            lambda rows=rows, end=end: [grid(rows, diagonal=True), (0, 0), (end, end)], {},
            f"path --diagonal --start=0,0 --goal={end},{end} --map @", "\n".join(rows),
        )  # fmt: skip
    tiles = [8, 6, 7, 2, 5, 4, 3, 0, 1]
    yield (
        "8-puzzle",
        "find_path",
        lambda: [puzzle(tiles)],
        {},
        "path --puzzle=8,6,7,2,5,4,3,0,1",
        "",
    )


def best_of_two(run):
    def whole():
        answer = run()
        return list(answer) if hasattr(answer, "__next__") else answer

    return 1e3 * min(timed(whole)[0] for _ in range(2))


def time_case(server, local, stub, file, case):
    name, method, arguments, options, command, text = case
    (rpc, build), options = CALLS[method], options | COMMON
    request = build(*arguments(), **options)
    body = json.dumps(json_format.MessageToDict(request)).encode()
    file.write_text(text)
    flags = [f"--{key}={options[key]}" for key in ("seed", "iterations") if key in options]
    words = [str(file) if word == "@" else word for word in command.split()]
    command = [*PLYWARD, *words, *flags, "--skip-cache", "--parallelism=1", "--json"]
    runs = {
        "gRPC": lambda: getattr(stub, rpc)(request),
        "client": lambda: getattr(server.client, method)(*arguments(), **options),
        "in-process": lambda: getattr(local, method)(*arguments(), **options),
        "HTTP": lambda: urllib.request.urlopen(f"{server.url}/v1/{rpc}", body).read(),
        "command": lambda: subprocess.check_output([*command, f"--server={server.address}"]),
    }
    detail = ", ".join(f"{way} {best_of_two(run):.1f}" for way, run in runs.items())
    stats = None if method == "review_game" else runs["gRPC"]().stats
    return Figure(f"{name}, search", stats.elapsed.ToNanoseconds() / 1e6 if stats else 0, detail)


def measure():
    with (
        Server("--workers=1") as server,
        Client(workers=1) as local,
        grpc.insecure_channel(server.address) as channel,
        tempfile.TemporaryDirectory() as folder,
    ):
        for case in cases():
            yield time_case(server, local, SearchServiceStub(channel), Path(folder, "input"), case)
