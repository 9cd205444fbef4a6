"""FindPath, against SciPy's Dijkstra, a plain breadth-first search and published lengths."""

import collections
import itertools
import math
import random

import numpy as np
import pytest
from scipy.sparse.csgraph import dijkstra

from plyward import Client, InvalidRequestError, graph, grid, line, puzzle
from plyward.files.maps import read_map, read_scenario
from plyward.files.text import TextFile
from plyward.v1 import common_pb2
from tests.problems import grid_edges, korf_boards

MOVEMENTS = [{}, {"diagonal": True}, {"diagonal": True, "cut_corners": True}]


@pytest.fixture(scope="module")
def local():
    with Client(workers=2) as client:
        yield client


def cells_of(route):
    return [(cell.x, cell.y) for cell in route.path]


@pytest.mark.parametrize("movement", MOVEMENTS, ids=str)
@pytest.mark.parametrize("is_uniform", [True, False])
@pytest.mark.parametrize("weight", [1, 1.5, 20])
def test_random_grids_agree_with_dijkstra(local, movement, is_uniform, weight):
    for seed in range(40):
        draw = np.random.default_rng(seed)
        shape = (4, 300)[:: (-1) ** (seed // 10)] if seed % 10 == 0 else draw.integers(1, 30, 2)
        costs = (
            np.full(shape, 2.5) if is_uniform else draw.choice([0, 1, 1.5, 7][seed % 2 :], shape)
        )
        costs[draw.random(shape) < (0.002 if seed % 10 == 0 else draw.uniform(0, 0.45))] = math.inf
        costs[0, 0], width = 2.5, shape[1]
        edges, ends = grid_edges(costs, **movement), draw.choice(np.flatnonzero(costs < 9), (30, 2))
        least = dijkstra(edges, indices=ends[:, 0])[range(30), ends[:, 1]]
        queries = np.stack([ends % width, ends // width], 2)
        answer = local.find_path(grid(costs, **movement), queries=queries, weight=weight)
        assert answer.stop_reason == common_pb2.STOP_REASON_SOLVED
        steps = dict(edges.todok().items())
        for route, cost, (start, goal) in zip(answer.routes, least, ends, strict=True):
            assert (route.found, route.unreachable) == (cost < math.inf, cost == math.inf)
            if route.found:
                nodes = [y * width + x for x, y in cells_of(route)]
                assert (nodes[0], nodes[-1]) == (start, goal)
                assert route.cost == pytest.approx(sum(map(steps.get, itertools.pairwise(nodes))))
                assert cost - 1e-9 <= route.cost <= weight * cost + 1e-9
                assert (answer.optimal, answer.bound) == (weight == 1, weight)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("has_places", [False, True])
def test_random_graphs_agree_with_dijkstra(local, directed, has_places):
    for seed in range(40):
        draw = np.random.default_rng(seed)
        size = draw.integers(2, 80)
        places = draw.random((size, 2)) * 10.0 ** draw.integers(-3, 6) + 1e6 * (seed % 2)
        pairs = np.r_[draw.integers(size, size=(2 * size, 2)), np.c_[range(size), range(size)]]
        lengths = np.hypot(*(places[pairs[:, 0]] - places[pairs[:, 1]]).T)
        weights = (1e-3 * lengths, lengths * draw.uniform(1, 3, len(pairs)), pairs[:, 0] % 3 + 1.0)
        edges = list(zip(*pairs.T, weights[seed % 3], strict=True))
        matrix = np.full((size, size), math.inf)
        np.minimum.at(matrix, tuple(pairs.T), weights[seed % 3])
        matrix = matrix if directed else np.minimum(matrix, matrix.T)
        least, queries = dijkstra(np.ma.masked_invalid(matrix)), draw.integers(size, size=(70, 2))
        space = graph(edges, dict(enumerate(places)) if has_places else None, directed=directed)
        routes = local.find_path(space, queries=queries).routes
        for route, (start, goal) in zip(routes, queries, strict=True):
            cost, nodes = route.cost if route.found else math.inf, list(map(int, route.nodes))
            assert cost == pytest.approx(least[start, goal], rel=1e-12)
            assert route.cost == pytest.approx(sum(matrix[at] for at in itertools.pairwise(nodes)))
            assert route.unreachable or (nodes[0], nodes[-1]) == (start, goal)


@pytest.mark.parametrize("name", ["arena", "Berlin_0_512", "maze512-32-0", "random512-10-0"])
def test_every_movingai_scenario_has_its_optimal_length(client, data, name):
    rows, diagonal = read_map(TextFile.read(data / "movingai" / f"{name}.map"))
    scenario = read_scenario(TextFile.read(data / "movingai" / f"{name}.map.scen"))
    space = grid(rows, diagonal=diagonal)
    answer = client.find_path(space, queries=scenario.queries, detail="cost", parallelism=2)
    assert [route.cost for route in answer.routes] == pytest.approx(scenario.lengths, rel=1e-5)
    assert (answer.found, answer.optimal, answer.stats.workers) == (True, True, 2)


def test_an_open_grid_gives_the_same_path_twice(client):
    space = grid(["....."] * 3, diagonal=True)
    first, second = (client.find_path(space, (0, 1), (4, 1), skip_cache=True) for _ in range(2))
    assert (first.cost, first.optimal) == (4, True)
    assert cells_of(first) == cells_of(second) == [(x, 1) for x in range(5)]


def test_turns_are_the_ends_and_the_corners(local):
    for jumps in (True, False):
        space = grid(["....", "@@@.", "...."], skip_jumps=jumps)
        queries = [((0, 0), (0, 2)), ((1, 0), (1, 0)), ((1, 0), (2, 0))]
        routes = local.find_path(space, queries=queries, detail="turns").routes
        expected = [[(0, 0), (3, 0), (3, 2), (0, 2)], [(1, 0)], [(1, 0), (2, 0)]]
        assert list(map(cells_of, routes)) == expected


@pytest.mark.parametrize("width", [1, 2, 9, 300])
def test_steps_spell_the_same_paths_as_routes(client, width):
    draw = np.random.default_rng(width)
    costs = np.where(draw.random((12, width)) < 0.3, math.inf, 1)
    space, queries = grid(costs, diagonal=True), draw.choice(np.argwhere(costs.T < 9), (50, 2))
    routes = client.find_path(space, queries=queries).routes
    answer = client.find_path(space, queries=queries, detail="steps", parallelism=2)
    assert answer.costs == [route.cost if route.found else math.inf for route in routes]
    keypad = ["789", "4 6", "123"]
    for route, steps in zip(routes, answer.steps, strict=True):
        pairs = itertools.pairwise(cells_of(route))
        assert steps == "".join(keypad[1 + v - y][1 + u - x] for (x, y), (u, v) in pairs)
    assert math.isnan(
        client.find_path(space, queries=queries, detail="steps", iterations=1).costs[-1]
    )


def test_characters_have_costs(local):
    assert local.find_path(grid(".9.\n.#.\n.2."), (0, 0), (2, 0)).cost == 7
    assert local.find_path(grid([".W~."], terrain={"W": 5, "~": 0.5}), (0, 0), (3, 0)).cost == 6.5


def test_the_largest_grid_is_crossed(client):
    rows = ["." * 4096] * 2048 + ["@" * 4095 + "."] + ["." * 4096] * 2047
    answer = client.find_path(grid(rows), (0, 0), (0, 4095), time=20)
    assert (answer.cost, len(answer.path), answer.path[-1].y) == (3 * 4095, 3 * 4095 + 1, 4095)


def test_an_answer_too_long_to_send_names_the_remedy(local):
    space, queries = grid(["." * 4096]), [((0, 0), (4095, 0))] * 2000
    with pytest.raises(InvalidRequestError, match=r"detail: .* more than 6,000,000 steps"):
        local.find_path(space, queries=queries)
    assert local.find_path(space, queries=queries, detail="turns").cost == 4095 * 2000


def test_no_path_is_told_apart_from_a_spent_budget(client):
    walled = client.find_path(grid([".@."]), (0, 0), (2, 0))
    assert (walled.found, walled.unreachable) == (False, True)
    assert walled.stop_reason == common_pb2.STOP_REASON_SOLVED
    space, far, near = grid(["." * 100], skip_jumps=True), ((0, 0), (99, 0)), ((0, 0), (1, 0))
    spent = client.find_path(space, queries=[near, far], iterations=20, parallelism=2)
    assert [(route.found, route.unreachable) for route in spent.routes] == [(1, 0), (0, 0)]
    assert spent.stop_reason == common_pb2.STOP_REASON_ITERATIONS


def test_a_trace_has_f_g_and_h_in_order(client):
    space = graph([("a", "b", 3), ("b", "c", 5)], {"a": (0, 0), "b": (30, 0), "c": (30, 40)})
    rows = client.find_path(space, "a", "c", trace=True).trace
    assert [row.node for row in rows] == ["a", "b", "c"]
    figures = np.array([(row.f, row.g, row.h) for row in rows])
    assert figures == pytest.approx(np.array([(5, 0, 5), (7, 3, 4), (8, 8, 0)]))


def test_the_number_line_always_ends(client):
    options = {"tolerance": 0.01, "heuristic": "(x-3)^2"}
    answer = client.find_path(line(0, 3, 0.1, **options))
    assert (answer.cost, answer.numbers[-1]) == (pytest.approx(3), 3)
    assert (answer.optimal, answer.HasField("bound")) == (False, False)
    assert client.find_path(line(0.05, 3, 0.1, **options)).unreachable
    assert client.find_path(line(0.05, 3, 0.1, heuristic="log(-x) / 0")).unreachable
    answer = client.find_path(line(1, -7, 2, tolerance=2.5))
    assert (answer.numbers, answer.optimal) == ([1, -1, -3, -5], True)


def slid(tiles, moved):
    board, width = list(tiles), math.isqrt(len(tiles))
    for tile in moved:
        blank, cell = board.index(0), board.index(tile)
        assert math.dist(divmod(blank, width), divmod(cell, width)) == 1
        board[blank], board[cell] = tile, 0
    return board


@pytest.mark.parametrize(("width", "blank"), [(w, at) for w in (3, 4) for at in range(w * w)])
def test_puzzles_agree_with_breadth_first_search_for_any_goal(local, width, blank):
    draw = random.Random(blank)
    goal = draw.sample(range(1, width**2), width**2 - 1)
    goal.insert(blank, 0)
    distances, waiting = {tuple(goal): 0}, collections.deque([goal])
    while len(distances) < 5000:
        board = waiting.popleft()
        place = divmod(board.index(0), width)
        for cell, tile in enumerate(board):
            if math.dist(place, divmod(cell, width)) == 1:
                following = slid(board, [tile])
                if tuple(following) not in distances:
                    distances[tuple(following)] = distances[tuple(board)] + 1
                    waiting.append(following)
    for board in [tuple(goal), *draw.sample(list(distances), 10)]:
        answer = local.find_path(puzzle(board, goal))
        assert answer.cost == len(answer.tiles) == distances[board]
        assert slid(board, answer.tiles) == goal
    swapped = [{1: 2, 2: 1}.get(tile, tile) for tile in board]
    answer = local.find_path(puzzle(swapped, goal))
    assert (answer.unreachable, answer.stats.iterations) == (True, 0)


def test_korfs_boards_have_their_optimal_lengths(client, data):
    for tiles, moves in korf_boards():
        assert client.find_path(puzzle(tiles, range(16)), time=30).cost == moves
        hurried = client.find_path(puzzle(tiles, range(16)), time=30, weight=9)
        assert moves <= hurried.cost <= hurried.bound * moves
        assert slid(tiles, hurried.tiles) == list(range(16))


@pytest.mark.parametrize(
    ("space", "ends", "message"),
    [
        (grid([".@"]), [(1, 0), (0, 0)], r"grid.start: \(1, 0\) is in a wall"),
        (grid([".."]), [(0, 0), (2, 0)], r"grid.goal: \(2, 0\) is off the map"),
        (grid([".."]), [(0, -1), (0, 0)], "grid.start: .* off the map"),
        (grid([".."]), [], "grid.start: give"),
        (grid(["..", "."]), [(0, 0)] * 2, r"grid.rows\[1\]: has 1 cells"),
        (grid([".0"]), [(0, 0)] * 2, r"grid.rows\[0\]: '0' at x = 1"),
        (grid([".é"]), [(0, 0)] * 2, "ASCII"),
        (grid([]), [(0, 0)] * 2, "grid.rows: give"),
        (grid(["." * 4097]), [(0, 0)] * 2, "the limit is 4,096"),
        (grid([[1, -2]]), [(0, 0)] * 2, r"cell \(1, 0\) costs -2"),
        (grid([[1, math.nan]]), [(0, 0)] * 2, "costs nan"),
        (graph([("a", "b", -1)]), "ab", r"edges\[0\]: the edge from 'a' to 'b' .* negative"),
        (graph(["ab"]), "ac", "graph.goal: the graph has no node 'c'"),
        (graph(["ab"], {"a": (0, 0)}), "ab", "'b' has no coordinates"),
        (puzzle([1] * 9), [], "puzzle.tiles: 0 is missing"),
        (puzzle(range(25)), [], "3 or 4 wide"),
        (line(0, 1, 0), [], "line.step: must be"),
        (line(0, 1e99, 1e-99), [], "the limit is 1,000,000"),
        (line(0, 1, 1, heuristic="y"), [], "line.heuristic: .*column 1"),
    ],
)
def test_bad_input_names_its_cause(client, space, ends, message):
    with pytest.raises(InvalidRequestError, match=message):
        client.find_path(space, *ends)
