"""A* (Hart, Nilsson and Raphael, 1968), with f = g + weight * h (Pohl, 1970)."""

import math
from typing import Generic, TypeVar

from plyward_engine.native import F64, I32, I64, Flag, Span, Struct, kernel
from plyward_engine.paths.open_list import OpenList
from plyward_engine.paths.routes import Trace
from plyward_engine.paths.space import Space

S = TypeVar("S", bound=Space)

_LEAST_GAIN = 1 - 1e-14
"""A way that is no shorter than this differs only by rounding."""


class Visit(Struct):
    cost: F64  # g
    parent: I32
    mark: I32  # the query's mark while open, and one more once expanded; older marks are void


class Query(Struct):
    start: I32
    goal: I32
    cost: F64  # infinite if there is no path
    length: I32  # in nodes


class AStar(Struct, Generic[S]):
    """Answers queries in turn, and lays their paths end to end in `paths`."""

    space: S
    weight: F64
    reopens: Flag
    most_successors: I64
    queries: Span[Query]
    answered: I64
    has_begun: Flag
    visits: Span[Visit]
    mark: I64
    open: OpenList
    expanded: I64
    paths: Span[I32]  # empty if only costs are wanted
    paths_used: I64
    trace: Trace

    @kernel
    def resume(self, pause_at: int) -> None:
        """Also pauses when `open` or `paths` needs more room."""
        while self.answered < len(self.queries):
            query = self.queries[self.answered]
            if not self.has_begun:
                self._begin(query)
            if not (self._search(query.goal, pause_at) and self._conclude(query)):
                return
            self.answered, self.has_begun = self.answered + 1, False

    @kernel
    def _begin(self, query: Query) -> None:
        self.mark, self.has_begun = self.mark + 2, True
        self.space.aim(query.goal)
        self.open.clear()
        self._reach(query.start, query.start, 0.0)

    @kernel
    def _search(self, goal: int, pause_at: int) -> bool:
        """True once the goal is expanded, or all that can be reached is."""
        visits, mark = self.visits, self.mark
        while visits[goal].mark <= mark and not self.open.is_empty():
            if self.expanded >= pause_at or not self.open.has_room(self.most_successors):
                return False
            node = self.open.take()
            here = visits[node]
            if here.mark > mark:
                continue  # it was added again with a lower f, and has had its turn
            here.mark, cost = mark + 1, here.cost
            self.expanded += 1
            if self.trace.has_room():
                self.trace.add(node, cost, self.space.estimate(node))
            steps = self.space.successors(node, here.parent)
            for index in range(len(steps)):
                step = steps[index]
                there, total = visits[step.node], cost + step.cost
                is_shorter = (total < _LEAST_GAIN * there.cost) & (
                    there.mark <= mark + self.reopens
                )
                if (there.mark < mark) | is_shorter:
                    self._reach(step.node, node, total)
        return True

    @kernel
    def _reach(self, node: int, parent: int, cost: float) -> None:
        visit = self.visits[node]
        visit.cost, visit.parent, visit.mark = cost, parent, self.mark
        self.open.add(node, cost + self.weight * self.space.estimate(node))

    @kernel
    def _conclude(self, query: Query) -> bool:
        """False if the path does not fit."""
        if self.visits[query.goal].mark < self.mark:
            query.cost = math.inf
            return True
        query.cost, length, node = self.visits[query.goal].cost * (not self.reopens), 1, query.goal
        while node != query.start:
            parent = self.visits[node].parent
            if self.reopens:  # the goal's g may predate a gain on its way
                self.space.aim(node)
                query.cost += self.space.estimate(parent)
            node, length = parent, length + 1
        if len(self.paths):
            query.length, node = length, query.goal
            if self.paths_used + length > len(self.paths):
                return False
            for index in range(length - 1, -1, -1):
                self.paths[self.paths_used + index], node = node, self.visits[node].parent
            self.paths_used += length
        return True
