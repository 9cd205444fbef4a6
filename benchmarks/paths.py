"""Shortest paths through gRPC on one worker, beside w9-pathfinding and SciPy in-process.

All return whole paths. A batch is 5,000 of a map's scenarios, drawn at random, of which the peers
answer the first 200. Weighted grids and graphs are made anew for each run.
"""

import statistics

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import Delaunay
from w9_pathfinding import envs, pf

from benchmarks.figures import Figure, timed
from plyward import graph, grid, puzzle
from plyward.files.maps import read_map, read_scenario
from plyward.files.text import TextFile
from plyward_engine.paths.grid import Grid, GridWorld
from plyward_engine.paths.moves import Movement
from plyward_engine.paths.search import PathSearch, Visits
from plyward_engine.resumable import UNLIMITED
from tests.harness import DATA, Server
from tests.problems import grid_edges, korf_boards

BATCH_TARGETS = {"arena": 10, "Berlin_0_512": 10, "maze512-32-0": 10, "random512-10-0": 5}
random = np.random.default_rng()


def mean_seconds(function, queries):
    return statistics.mean(timed(function, *query)[0] for query in queries)


def compared(name, ours, theirs, target):
    return Figure(name, theirs / ours, f"{1e3 * ours:.3g} ms to {1e3 * theirs:.3g} ms", target)


def w9_grid(costs):
    movement = envs.DiagonalMovement.only_when_no_obstacle
    weights = np.where(np.isfinite(costs), costs, -1)
    return pf.AStar(
        envs.Grid(weights, diagonal_movement=movement, diagonal_movement_cost_multiplier=2**0.5)
    )


def engine_seconds(rows, queries):
    world = GridWorld(Grid(rows), Movement.DIAGONAL)
    ends, options = (
        world.map.nodes_at(np.array(queries), ""),
        {"wants_paths": True, "wants_trace": False},
    )

    def run():
        search = PathSearch(world, ends, np.arange(len(ends)), UNLIMITED, weight=1, **options)
        with search.using(Visits()):
            search.advance(UNLIMITED)
        return search.report()

    return min(timed(run)[0] for _ in range(2)) / len(ends)  # the first loads the kernels


def uniform_grids(find_path):
    for name, target in BATCH_TARGETS.items():
        rows, _ = read_map(TextFile.read(DATA / "movingai" / f"{name}.map"))
        queries = read_scenario(TextFile.read(DATA / "movingai" / f"{name}.map.scen")).queries
        space = grid(rows, diagonal=True)
        peer = w9_grid(np.where(np.array([*map(list, rows)]) == ".", 1, np.inf)).find_path
        yield Figure(
            f"{name}, ms to send and prepare", 1e3 * timed(find_path, space, *queries[0])[0]
        )
        batch = [queries[at] for at in random.integers(len(queries), size=5000)]
        batch = batch[:2000] if "maze" in name else batch  # to fit in one answer
        ours = timed(find_path, space, queries=batch)[0] / len(batch)
        theirs = mean_seconds(peer, batch[:200])
        yield compared(f"{name}, in a batch of routes", ours, theirs, 1)
        ours = timed(find_path, space, queries=batch, detail="steps")[0] / len(batch)
        yield compared(f"{name}, in a batch of steps", ours, theirs, target)
        if name == "arena":
            ours = engine_seconds(rows, batch)
            yield compared(f"{name}, the engine alone", ours, mean_seconds(peer, batch), target)
        else:
            ours = mean_seconds(find_path, [(space, *query) for query in queries[-30:]])
            yield compared(
                f"{name}, the longest, singly", ours, mean_seconds(peer, queries[-30:]), 2
            )


def against_both(name, find_path, space, queries, peer, matrix, starts):
    """`starts` are the queries' starts, as rows of the matrix."""
    yield Figure(f"{name}, ms to send and prepare", 1e3 * timed(find_path, space, *queries[0])[0])
    scipy = mean_seconds(lambda at: dijkstra(matrix, indices=at, return_predecessors=True), starts)
    theirs = min(mean_seconds(peer.find_path, queries), scipy)
    ours = mean_seconds(find_path, [(space, *query) for query in queries])
    yield compared(f"{name}, singly", ours, theirs, 1)
    ours = timed(find_path, space, queries=queries)[0] / len(queries)
    yield compared(f"{name}, in a batch", ours, theirs, 2)


def weighted_grid(find_path, side=512):
    costs, ends = random.uniform(1, 10, (side, side)), random.integers(side, size=(100, 2, 2))
    queries = [tuple(map(tuple, pair)) for pair in ends.tolist()]
    peers = w9_grid(costs), grid_edges(costs, diagonal=True), ends[:30, :1] @ [1, side]
    yield from against_both("weighted grid", find_path, grid(costs, diagonal=True), queries, *peers)


def road_graphs(find_path, size=100_000):
    """A triangulation of random points, whose edges weigh up to twice their length."""
    places = random.random((size, 2)) * 1000
    firsts, heads = Delaunay(places).vertex_neighbor_vertices
    pairs = np.c_[np.repeat(np.arange(size), np.diff(firsts)), heads]
    weights = np.hypot(*(places[pairs[:, 0]] - places[heads]).T) * random.uniform(1, 2, len(heads))
    edges = list(zip(*pairs.T.tolist(), weights.tolist(), strict=True))
    matrix, ends = csr_array((weights, heads, firsts)), random.integers(size, size=(100, 2))
    for name, known in (("graph with coordinates", places.tolist()), ("graph with none", None)):
        world = envs.Graph(size, directed=True, coordinates=known, edges=edges)
        peer = pf.AStar(world) if known else pf.Dijkstra(world)
        space = graph(edges, known and dict(enumerate(known)), directed=True)
        yield from against_both(name, find_path, space, ends.tolist(), peer, matrix, ends[:30, :1])


def measure():
    with Server("--workers=1", "--games=tictactoe") as server:

        def find_path(*arguments, **options):
            answer = server.client.find_path(*arguments, **options, skip_cache=True, time=600)
            assert answer.found
            return answer

        for part in (uniform_grids, weighted_grid, road_graphs):
            yield from part(find_path)
        times = []
        for tiles, moves in korf_boards():
            seconds, answer = timed(find_path, puzzle(tiles, range(16)))
            assert answer.cost == moves
            times.append(seconds)
        detail = f"{len(times)} boards; the slowest took {max(times):.2f} s"
        yield Figure("Korf's boards, mean seconds", statistics.mean(times), detail, at_most=0.1)
