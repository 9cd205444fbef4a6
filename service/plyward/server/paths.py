"""Requests for paths: from protobuf to jobs, and from their results back."""

import functools
import itertools
import math
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from plyward.server.atlas import Map
from plyward.server.question import Question, check_enum, read_settings
from plyward.v1 import paths_pb2
from plyward.v1.paths_pb2 import FindPathRequest, FindPathResponse
from plyward_engine.errors import InputError, check_count
from plyward_engine.paths.graph import NamedGraph
from plyward_engine.paths.grid import Detail, Grid
from plyward_engine.paths.line import Line
from plyward_engine.paths.moves import Movement
from plyward_engine.paths.puzzle.board import Puzzle
from plyward_engine.paths.puzzle.search import HEAVIEST_WEIGHT
from plyward_engine.paths.routes import MOST_REPORTED_NODES, Routes
from plyward_engine.paths.space import Nodes
from plyward_engine.resumable import StopReason
from plyward_engine.sources import digest, source_digest
from plyward_workers.execution import Outcome
from plyward_workers.jobs.budget import LONGEST_SECONDS, Settings
from plyward_workers.jobs.job import Cargo
from plyward_workers.jobs.paths import GraphJob, GridJob, LineJob, PathJob, PuzzleJob

MOST_QUERIES = 100_000

_HEAVIEST_WEIGHT = 1000
_PARTIAL_DETAILS = {
    paths_pb2.PATH_DETAIL_TURNS: Detail.TURNS,
    paths_pb2.PATH_DETAIL_COST: Detail.COST,
}


def read_path_question(request: FindPathRequest, chart: Map | None) -> "PathQuestion":
    """`chart` is the map that the request names."""
    if isinstance(chart, Grid):
        return _GridQuestion(request, chart)
    if chart:
        return _GraphQuestion(request, chart)
    if request.HasField("puzzle"):
        return _PuzzleQuestion(request)
    if request.HasField("line"):
        return _LineQuestion(request)
    raise InputError("grid", "give a grid, a graph, a puzzle or a line")


class PathQuestion(Question[FindPathResponse]):
    answer_type = FindPathResponse
    job: PathJob

    def __init__(self, request: FindPathRequest, map_id: str = "", batch: int = 0) -> None:
        """`batch` counts its queries, unless it has just a start and a goal."""
        self._request, self._map_id, self._batch = request, map_id, batch
        self._wants_steps = request.detail == paths_pb2.PATH_DETAIL_STEPS
        if self._wants_steps and not request.HasField("grid"):
            raise InputError("detail", "steps are only for a grid")
        self._weight = request.weight if request.HasField("weight") else 1.0
        if not 1 <= self._weight <= _HEAVIEST_WEIGHT:
            raise InputError("weight", f"must be from 1 to {_HEAVIEST_WEIGHT:,}")
        check_enum("detail", paths_pb2.PathDetail, request.detail)
        if request.trace and self._batch:
            raise InputError("trace", "applies only to a single query")

    @functools.cached_property
    def key(self) -> str:
        request = self._request.SerializeToString(deterministic=True)
        return f"path:{digest(source_digest(__name__).encode(), request)}"

    def _basics(self) -> tuple[Settings, float, Detail, bool]:
        """The first arguments of every job."""
        request, seconds = self._request, min(self._batch or 1, LONGEST_SECONDS)
        detail = _PARTIAL_DETAILS.get(request.detail, Detail.FULL)
        return read_settings(request, usual_seconds=seconds), self._weight, detail, request.trace

    def _queries(self, kind: str) -> tuple[Iterable[Any], str]:
        """Messages with a start and a goal, and the name of their field."""
        message = getattr(self._request, kind)
        check_count(f"{kind}.queries", self._batch, MOST_QUERIES)
        given = {field.name for field, _ in message.ListFields()}
        for end in ("start", "goal"):
            if (end in given) == bool(self._batch):
                raise InputError(f"{kind}.{end}", "give either a start and a goal, or queries")
        return (message.queries, kind + ".queries[{}]") if self._batch else ([message], kind)

    def _encode(self, outcome: Outcome[Sequence[Routes]]) -> FindPathResponse:
        answer, parts = FindPathResponse(map_id=self._map_id), outcome.result
        if sum(part.lengths.sum() for part in parts) > MOST_REPORTED_NODES:
            cause = f"the paths have more than {MOST_REPORTED_NODES:,} steps in all; "
            raise InputError("detail", cause + "ask for less of each, or for fewer at a time")
        self._write_routes(answer, parts)
        costs = np.concatenate([np.empty(0), *(part.costs for part in parts)])
        found = costs[costs < math.inf]
        answer.found, answer.cost = len(found) == (self._batch or 1), math.fsum(found.tolist())
        if len(found) and not self._request.line.heuristic.strip():
            answer.optimal, answer.bound = self._weight == 1, self._weight
        for node, g, h in parts[0].trace.tolist() if parts else ():
            answer.trace.add(**self._place(node), f=g + self._weight * h, g=g, h=h)
        return answer

    def _write_routes(self, answer: FindPathResponse, parts: Sequence[Routes]) -> None:
        routes: list[Any] = [answer.routes.add() for _ in range(self._batch)] or [answer]
        for part in parts:
            self._fill(routes, part)

    def _fill(self, routes: list[Any], part: Routes) -> None:
        ends = itertools.pairwise([0, *part.lengths.cumsum().tolist()])
        has_paths = self.job.detail is not Detail.COST
        steps = self._prepared(part.nodes)
        for number, cost, (first, end) in zip(
            part.numbers.tolist(), part.costs.tolist(), ends, strict=True
        ):
            route = routes[number]
            if cost == math.inf:
                route.unreachable = True
                continue
            route.found, route.cost = True, cost
            if has_paths:
                self._write_path(route, steps[first:end])

    def _prepared(self, nodes: Nodes) -> Any:
        """An item for each node, in the form that `_write_path` takes."""
        return nodes.tolist()

    @abstractmethod
    def _write_path(self, route: Any, steps: Any) -> None: ...

    @abstractmethod
    def _place(self, node: int) -> dict[str, Any]:
        """The field of an Expansion that names this node."""


class _GridQuestion(PathQuestion):
    def __init__(self, request: FindPathRequest, grid: Grid) -> None:
        message = request.grid
        if len(message.ends) % 4:
            raise InputError("grid.ends", "must have four numbers for each query")
        super().__init__(request, message.map_id, len(message.queries) + len(message.ends) // 4)
        queries, field = self._queries("grid")
        places = [
            coordinate
            for query in queries
            for cell in (query.start, query.goal)
            for coordinate in (cell.x, cell.y)
        ]
        if message.cut_corners and not message.diagonal:
            raise InputError("grid.cut_corners", "applies only with diagonal steps")
        self._width = grid.width
        self.job = GridJob(
            *self._basics(),
            map=Cargo(self._map_id, grid.memory, grid),
            ends=grid.nodes_at(np.r_[np.array(places, int), message.ends].reshape(-1, 2, 2), field),
            movement=list(Movement)[message.diagonal + message.cut_corners],
            may_jump=not message.skip_jumps,
        )

    def _write_routes(self, answer: FindPathResponse, parts: Sequence[Routes]) -> None:
        if not self._wants_steps:
            super()._write_routes(answer, parts)
            return
        costs, steps = np.full(self._batch or 1, math.nan), np.full(self._batch or 1, "", object)
        for part in parts:
            is_found = part.costs < math.inf
            costs[part.numbers] = part.costs
            steps[part.numbers[is_found]] = self._keypad_digits(part.nodes, part.lengths[is_found])
        answer.costs.extend(costs.tolist())
        answer.steps.extend(steps.tolist())
        answer.unreachable = not self._batch and answer.costs[0] == math.inf

    def _keypad_digits(self, nodes: Nodes, lengths: Nodes) -> list[str]:
        y = nodes // self._width
        keys = (nodes - y * (self._width + 3)).astype(np.uint8)  # x - 3 y
        digits = np.diff(keys, prepend=keys[:1]) + ord("5")
        digits[lengths.cumsum() - lengths] = ord(" ")
        return digits.tobytes().decode().split(" ")[1:]

    def _prepared(self, nodes: Nodes) -> Any:
        """Each cell as eight bytes of a Route: parsing them is 20 times as quick as adding Cells.

        They are the field's tag and length, then a tag and a two-byte varint for x and for y.
        """
        y, x = np.divmod(nodes.astype(np.int64), self._width)
        frame = int.from_bytes(b"\x22\x06\x08\x80\x00\x10\x80\x00", "little")
        return (frame | (x + (x & ~127)) << 24 | (y + (y & ~127)) << 48).astype("<i8").data

    def _write_path(self, route: Any, steps: Any) -> None:
        route.MergeFromString(steps.tobytes())

    def _place(self, node: int) -> dict[str, Any]:
        return {"cell": {"x": node % self._width, "y": node // self._width}}


class _GraphQuestion(PathQuestion):
    def __init__(self, request: FindPathRequest, graph: NamedGraph) -> None:
        super().__init__(request, request.graph.map_id, len(request.graph.queries))
        queries, field = self._queries("graph")
        self._names = graph.names
        self.job = GraphJob(
            *self._basics(),
            map=Cargo(self._map_id, graph.graph.memory, graph.graph),
            ends=graph.nodes_named([(query.start, query.goal) for query in queries], field),
        )

    def _write_path(self, route: Any, steps: Any) -> None:
        route.nodes.extend([self._names[node] for node in steps])

    def _place(self, node: int) -> dict[str, Any]:
        return {"node": self._names[node]}


class _LineQuestion(PathQuestion):
    def __init__(self, request: FindPathRequest) -> None:
        super().__init__(request)
        line = request.line
        self._line = Line.of(line.start, line.step, line.goal, line.tolerance, line.heuristic)
        self.job = LineJob(*self._basics(), line=self._line)

    def _write_path(self, route: Any, steps: Any) -> None:
        route.numbers.extend(map(self._line.number_at, steps))

    def _place(self, node: int) -> dict[str, Any]:
        return {"number": self._line.number_at(node)}


class _PuzzleQuestion(PathQuestion):
    def __init__(self, request: FindPathRequest) -> None:
        super().__init__(request)
        self._weight, message = min(self._weight, HEAVIEST_WEIGHT), request.puzzle
        self._puzzle = Puzzle.of(message.width, message.tiles, message.goal)
        self.job = PuzzleJob(*self._basics(), puzzle=self._puzzle)

    def settled(self) -> FindPathResponse | None:
        if self._puzzle.is_solvable:
            return None
        answer = self.answer(Outcome((), StopReason.SOLVED))
        answer.unreachable = True
        return answer

    def _write_path(self, route: Any, steps: Any) -> None:
        board = list(self._puzzle.tiles)
        for blank, cell in itertools.pairwise(steps):
            board[blank] = board[cell]
            route.tiles.append(board[cell])

    def _place(self, node: int) -> dict[str, Any]:
        return {"tiles": [node >> 4 * cell & 15 for cell in range(len(self._puzzle.tiles))]}
