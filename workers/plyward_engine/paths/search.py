"""Runs A* over a list of queries, and gives it memory as it needs it."""

import contextlib
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from plyward_engine.native import I32, Span
from plyward_engine.paths.a_star import AStar, Query, Visit
from plyward_engine.paths.routes import MOST_REPORTED_NODES, Routes, Trace
from plyward_engine.paths.space import Nodes, World
from plyward_engine.resumable import Search, Steps, StopReason

_LAST_MARK = 2**30


class Visits:
    """Kept from one search to the next: marks save clearing them, and fresh pages are slow."""

    def __init__(self) -> None:
        self.span, self.mark = Span.zeros(Visit, 0), 0


class PathSearch(Search[Routes]):
    def __init__(
        self,
        world: World,
        ends: Nodes,
        numbers: NDArray[np.int64],
        iteration_limit: int,
        *,
        weight: float,
        wants_paths: bool,
        wants_trace: bool,
    ) -> None:
        """`ends` has a start and a goal in each row, and `numbers` says which rows to answer."""
        super().__init__(iteration_limit)
        self._world, self._numbers, space = world, numbers, world.space()
        queries = Span.zeros(Query, len(numbers))
        queries.array["start"], queries.array["goal"] = ends[numbers].T
        self._kernel: AStar = AStar.for_type(type(space))(  # type: ignore[type-arg]
            space,
            weight,
            world.prunes_by_parent and weight > 1,
            world.most_successors,
            queries,
            paths=Span.zeros(I32, (4096 + 8 * len(numbers)) * wants_paths),
            trace=Trace.of(wants_trace),
        )
        self._kernel.open.prepare(world.usual_step, 4096)
        self._is_too_long = False

    @contextlib.contextmanager
    def using(self, visits: Visits) -> Iterator[None]:
        if len(visits.span.array) < self._world.node_count or visits.mark > _LAST_MARK:
            visits.span, visits.mark = Span.zeros(Visit, self._world.node_count), 0
        self._kernel.visits, self._kernel.mark = visits.span, visits.mark
        try:
            yield
        finally:
            visits.mark = self._kernel.mark

    @property
    def iterations(self) -> int:
        return self._kernel.expanded

    def report(self) -> Routes:
        kernel = self._kernel
        queries = kernel.queries.array[: kernel.answered]
        nodes, lengths = kernel.paths.array[: kernel.paths_used], queries["length"]
        if len(nodes):
            nodes, lengths = self._world.spell_out(nodes, lengths)
        elif self._is_too_long:
            lengths = lengths + MOST_REPORTED_NODES
        numbers = self._numbers[: kernel.answered]
        return Routes(numbers, queries["cost"], lengths, nodes, kernel.trace.recorded())

    def _run(self) -> Steps[StopReason]:
        kernel = self._kernel
        while True:
            kernel.open.make_room(kernel.most_successors)
            kernel.resume(self._pause_at)
            if kernel.answered == len(self._numbers):
                return StopReason.SOLVED
            if unwritten := kernel.queries.at(kernel.answered).length:
                self._make_room_for(unwritten)
            elif kernel.expanded >= self._pause_at:
                yield

    def _make_room_for(self, length: int) -> None:
        kernel = self._kernel
        wanted = kernel.paths_used + length
        if wanted > 3 * MOST_REPORTED_NODES:
            kernel.paths, kernel.paths_used, self._is_too_long = Span.zeros(I32, 0), 0, True
        else:
            kernel.paths = Span.over(I32, np.resize(kernel.paths.array, 2 * wanted))
