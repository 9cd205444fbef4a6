"""Builds the spaces that `find_path` searches."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from plyward.objectives import listed, naming
from plyward.v1 import paths_pb2


@dataclass
class Map:
    """A grid or a graph. It is sent once, and from then on named by its id."""

    content: paths_pb2.Grid | paths_pb2.Graph
    rules: dict[str, bool]
    id: str = ""


Space = Map | paths_pb2.Puzzle | paths_pb2.Line


def grid(
    cells: str | Sequence[str] | Any,
    *,
    terrain: Mapping[str, float] | None = None,
    diagonal: bool = False,
    cut_corners: bool = False,
    skip_jumps: bool = False,
) -> Map:
    """`cells` is rows of characters, or a matrix of costs in which infinity is a wall."""
    rows: list[Any] = cells.strip("\r\n").splitlines() if isinstance(cells, str) else listed(cells)
    with naming("grid"):
        if rows and not isinstance(rows[0], str):
            blank, costs = ["." * len(row) for row in rows], itertools.chain.from_iterable(rows)
            content = paths_pb2.Grid(rows=blank, costs=list(costs))
        else:
            content = paths_pb2.Grid(rows=rows, terrain=terrain)
    rules = {"diagonal": diagonal, "cut_corners": cut_corners, "skip_jumps": skip_jumps}
    return Map(content, rules)


def graph(
    edges: Iterable[Sequence[Any]],
    places: Mapping[Any, Sequence[float]] | None = None,
    *,
    directed: bool = False,
) -> Map:
    """An edge is (source, target) or (source, target, weight). Nodes go by their `str`."""
    rows, content = listed(edges), paths_pb2.Graph(directed=directed)
    with naming("graph"):
        if not (widths := set(map(len, rows))) <= {2, 3}:
            raise ValueError("an edge is a source, a target and perhaps a weight")
        content.sources.extend([str(row[0]) for row in rows])
        content.targets.extend([str(row[1]) for row in rows])
        if 3 in widths:
            content.weights.extend(
                [1 if len(row) < 3 or row[2] is None else row[2] for row in rows]
            )
        for name, place in (places or {}).items():
            content.nodes.add(name=str(name), **dict(zip("xyz", place, strict=False)))
    return Map(content, {})


def puzzle(tiles: Iterable[int], goal: Iterable[int] = ()) -> paths_pb2.Puzzle:
    """Row by row, with 0 for the blank. By default the goal has the blank last."""
    with naming("puzzle"):
        return paths_pb2.Puzzle(tiles=listed(tiles), goal=listed(goal))


def line(
    start: float, goal: float, step: float, *, tolerance: float = 0.0, heuristic: str = ""
) -> paths_pb2.Line:
    return paths_pb2.Line(
        start=start, goal=goal, step=step, tolerance=tolerance, heuristic=heuristic
    )
