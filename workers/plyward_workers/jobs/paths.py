"""Jobs that look for shortest paths. Parts divide the queries among them."""

import contextlib
import dataclasses
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from plyward_engine.paths.grid import Detail, GridWorld
from plyward_engine.paths.line import Line
from plyward_engine.paths.moves import Movement
from plyward_engine.paths.puzzle.board import Puzzle
from plyward_engine.paths.puzzle.search import PuzzleSearch
from plyward_engine.paths.routes import Routes
from plyward_engine.paths.search import PathSearch, Visits
from plyward_engine.paths.space import Nodes, World
from plyward_engine.resumable import Search
from plyward_workers.jobs.budget import MOST_PARTS
from plyward_workers.jobs.job import Cargo, Job, Part
from plyward_workers.workspace import Workspace

_SECONDS_A_NODE = 1e-8
"""Of the map, for a usual query."""


@dataclass(frozen=True)
class PathJob(Job[Routes, Sequence[Routes]]):
    PARTS_RACE = False

    weight: float
    detail: Detail
    trace: bool

    def __post_init__(self) -> None:
        self.settings.budget.refuse_depth_alone("a search for a path")

    @property
    def kernels(self) -> str:
        return "paths"

    @property
    def most_parts(self) -> int:
        return 1

    @property
    def is_open_ended(self) -> bool:
        return False

    def merge(self, reports: Sequence[Routes]) -> Sequence[Routes]:
        return reports

    @contextlib.contextmanager
    def _search(
        self, world: World, ends: Nodes, part: Part, workspace: Workspace
    ) -> Iterator[Search[Routes]]:
        search = PathSearch(
            world,
            ends,
            np.arange(part.index, len(ends), part.count),
            self._iteration_limit(part),
            weight=self.weight,
            wants_paths=self.detail is not Detail.COST,
            wants_trace=self.trace,
        )
        with workspace.borrow(Visits) as visits, search.using(visits):
            yield search


@dataclass(frozen=True)
class MapJob(PathJob):
    map: Cargo
    ends: Nodes
    """A start and a goal in each row."""

    @property
    def cargo(self) -> Cargo:
        return self.map

    def carrying(self, cargo: Cargo) -> Self:
        return dataclasses.replace(self, map=cargo)

    @property
    def most_parts(self) -> int:
        return min(len(self.ends), MOST_PARTS)

    @property
    def expected_seconds(self) -> float:
        usual = len(self.ends) * (self._world().node_count + 1000) * _SECONDS_A_NODE
        return min(usual, super().expected_seconds)

    def start(
        self, part: Part, workspace: Workspace
    ) -> contextlib.AbstractContextManager[Search[Routes]]:
        return self._search(self._world(), self.ends, part, workspace)

    @abstractmethod
    def _world(self) -> World: ...


@dataclass(frozen=True)
class GridJob(MapJob):
    movement: Movement
    may_jump: bool = True

    def _world(self) -> World:
        return GridWorld(self.map.content, self.movement, self.detail, self.may_jump)


@dataclass(frozen=True)
class GraphJob(MapJob):
    def _world(self) -> World:
        world: World = self.map.content
        return world


@dataclass(frozen=True)
class LineJob(PathJob):
    line: Line

    @property
    def kernels(self) -> str:
        return "line"

    def start(
        self, part: Part, workspace: Workspace
    ) -> contextlib.AbstractContextManager[Search[Routes]]:
        ends = np.array([[self.line.reach, self.line.goal]], np.int32)
        return self._search(self.line, ends, part, workspace)


@dataclass(frozen=True)
class PuzzleJob(PathJob):
    puzzle: Puzzle

    @property
    def kernels(self) -> str:
        return "puzzle"

    @contextlib.contextmanager
    def start(self, part: Part, workspace: Workspace) -> Iterator[Search[Routes]]:
        limit = self._iteration_limit(part)
        yield PuzzleSearch(self.puzzle, limit, weight=self.weight, wants_trace=self.trace)
