"""Damaged requests and files are answered or refused. Nothing else may happen.

Set FUZZ_ROUNDS for a longer run.
"""

import copy
import os
import random

import grpc
import pytest

from plyward import InvalidRequestError, graph, grid, line, puzzle, quadratic, requests, tour
from plyward.files import columns, graphs, maps, quadratics
from plyward.files.text import TextFile
from plyward.objectives import Variable
from plyward.v1.minima_pb2 import TabulateFormulaRequest
from plyward.wire import SERVICE
from tests.damage import damage_message, damaged_text

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 60))
WORK = {"iterations": 300}
ON_EVERY_WORKER = {"algorithm": "uct", "parallelism": 2, "skip_cache": True, "timeout": 3, **WORK}
TSPLIB = "DIMENSION: 3\nEDGE_WEIGHT_TYPE: GEO\nNODE_COORD_SECTION\n1 0 0\n2 3.5 0\n3 0 4\nEOF"
move, minimize, path = requests.best_move_request, requests.minimize_request, requests.path_request
REQUESTS = {
    "chess": move("chess", "e4 e5", top_k=2, search_moves="Nf3 d4", **WORK),
    "go": move("go", "C3 pass", rules={"size": "5", "komi": "0.5"}, exploration=1, **WORK),
    "mnk": move("mnk", "a1", rules={"width": "4", "height": "3", "k": "3"}, level=2),
    "puct": move("connect4", "44", rollout_share=0.5, max_nodes=500, iterations=20),
    "clock": move("othello", "d3", time_left=0.1, increment=0.001, explain=True),
    "review": requests.review_request("tictactoe", "b2 a1", **WORK),
    "formula": minimize(
        "sum((x-1)^2)+n", {"x": Variable(-2, 2, size=3), "n": Variable(0, 5, True)},
        constraints=["x[0]+n>=2"], start={"n": 1}, **WORK,
    ),
    "fit": minimize("y~a*exp(t)", {"a": None}, data={"t": [0, 1, 2], "y": [1, 3, 7]}, **WORK),
    "annealing": minimize("abs(x)", {"x": (-1, 1)}, step=0.1, cooling_rate=0.9, trace=True, **WORK),
    "quadratic": minimize(quadratic("spin", {(0, 1): 1, (2, 2): -1}, start=[1, 1, 1]), **WORK),
    "matrix": minimize(quadratic("binary", [[1, -2], [0, 1]], solutions=3), **WORK),
    "points": minimize(tour([(at, at * at % 7) for at in range(9)], start=range(9)), **WORK),
    "distances": minimize(tour(matrix=[[0, 1, 2, 3], [4, 0, 1, 2]] * 2), **WORK),
    "tsplib": minimize(tour(tsplib=TSPLIB), **WORK),
    "grid": path(grid([".@.", "..W"], terrain={"W": 3}, diagonal=True), (0, 0), (2, 0), **WORK),
    "steps": path(grid([[1, 2], [0, 1]]), queries=[((0, 0), (1, 1))], detail="steps", **WORK),
    "graph": path(graph([(1, 2, 4), (2, 3)], {1: (0, 0), 2: (1, 0), 3: (1, 1)}), 1, 3, **WORK),
    "puzzle": path(puzzle([1, 2, 3, 4, 0, 5, 7, 8, 6]), weight=1.5, **WORK),
    "line": path(line(0, 3, 0.1, tolerance=0.01, heuristic="(x-3)^2"), **WORK),
    "table": TabulateFormulaRequest(
        expression="log(x)", variables=[{"name": "x", "lower": 0, "upper": 1}], points=3
    ),
}  # fmt: skip
FILES = {
    "columns": (
        lambda file: columns.read_columns(file, ["t"], None),
        'A\nt;y\n1,5;2\n"3";4\nSum;6',
    ),
    "points": (lambda file: columns.read_points(file, None), "x,y\n1,2\n3.5,4\n"),
    "bare points": (lambda file: columns.read_points(file, None), "1 2\n3 4\n"),
    "edges": (graphs.read_edges, "from,to,cost\na,b,1\nb,c,2\n"),
    "bare edges": (graphs.read_edges, "a b 1\nb c 2\n"),
    "places": (graphs.read_places, "id\tx\ty\na\t0\t1\nb\t2\t3\n"),
    "map": (maps.read_map, "type octile\nheight 2\nwidth 3\nmap\n.@.\n...\n"),
    "scenario": (maps.read_scenario, "version 1\n0 a.map 3 2 0 0 2 0 4.0\n"),
    "gset": (quadratics.read_graph, "3 2\n1 2 1\n2 3 -0.5\n"),
    "qubo": (lambda file: quadratics.read_qubo(file, 1), "1\n2 2\n1 1 -3\n1 2 4\n"),
}
EXPECTED = {
    grpc.StatusCode.OK,
    grpc.StatusCode.INVALID_ARGUMENT,
    grpc.StatusCode.NOT_FOUND,
    grpc.StatusCode.RESOURCE_EXHAUSTED,
    grpc.StatusCode.DEADLINE_EXCEEDED,
}


@pytest.mark.parametrize("name", REQUESTS)
def test_damaged_requests(server, client, name):
    workers, choose, codes = set(server.workers()), random.Random(name), set()
    method = REQUESTS[name].DESCRIPTOR.name.removesuffix("Request")
    with grpc.insecure_channel(server.address) as channel:
        call = channel.unary_stream(f"/{SERVICE.full_name}/{method}")
        for _ in range(ROUNDS):
            request = copy.deepcopy(REQUESTS[name])
            for _ in range(choose.randint(1, 3)):
                damage_message(choose, request)
            answers = call(request.SerializeToString(), timeout=0.15)
            try:
                list(answers)
            except grpc.RpcError:
                assert answers.code() in EXPECTED, request
            codes.add(answers.code())
            if answers.code() == grpc.StatusCode.DEADLINE_EXCEEDED:  # has a worker hung?
                assert client.best_move("tictactoe", **ON_EVERY_WORKER).stats.workers == 2, request
    assert codes >= {grpc.StatusCode.OK, grpc.StatusCode.INVALID_ARGUMENT}
    assert set(server.workers()) == workers


@pytest.mark.parametrize("name", FILES)
def test_damaged_files(name):
    (read, sample), choose, refused = FILES[name], random.Random(name), 0
    for _ in range(20 * ROUNDS):
        try:
            read(TextFile(name, damaged_text(choose, sample)))
        except InvalidRequestError:
            refused += 1
    assert 0 < refused < 20 * ROUNDS
