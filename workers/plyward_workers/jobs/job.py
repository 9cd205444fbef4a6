"""What a kind of job supplies."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar

from plyward_engine.native.random import draw
from plyward_engine.resumable import Report, Search
from plyward_workers.jobs.budget import LONGEST_SECONDS, MOST_PARTS, Settings
from plyward_workers.workspace import Workspace

Result = TypeVar("Result")

_REPRODUCIBLE_PARTS = 4
_SHORTEST_PART_SECONDS = 0.05


@dataclass(frozen=True)
class Part:
    """One worker's share of a job."""

    index: int
    count: int
    """How many parts the job's iterations and restarts are divided among."""
    seconds: float = LONGEST_SECONDS
    """What is left of the job's time when the part starts."""

    def share(self, total: int) -> range:
        return range(total * self.index // self.count, total * (self.index + 1) // self.count)


class Cargo(NamedTuple):
    """A large input that many jobs share. See `hold.py`."""

    key: str
    size: int
    content: Any


@dataclass(frozen=True)
class Job(ABC, Generic[Report, Result]):
    """A validated request. It is pickled to each worker that runs a part of it."""

    ITERATIONS_A_SECOND: ClassVar[float] = 4e6
    """Roughly, for the queue's sake."""
    PARTS_RACE: ClassVar[bool] = True
    """One part that solves the problem has done the work of all."""

    settings: Settings

    @property
    @abstractmethod
    def kernels(self) -> str:
        """Names the set of kernels that it needs."""

    @abstractmethod
    def start(self, part: Part, workspace: Workspace) -> AbstractContextManager[Search[Report]]:
        """On a worker: set up the search for one part."""

    @abstractmethod
    def merge(self, reports: Sequence[Report]) -> Result:
        """Combine the reports of the parts, which are in order."""

    @property
    def most_parts(self) -> int:
        return MOST_PARTS

    @property
    def is_open_ended(self) -> bool:
        """Its parts have no fixed shares of work, so they can come and go while it runs."""
        return self.settings.budget.iterations is None

    @property
    def expected_seconds(self) -> float:
        return self.settings.budget.expected_seconds(self.ITERATIONS_A_SECOND)

    @property
    def claimed_seconds(self) -> float:
        """What the pool is told to expect."""
        return math.inf if self.settings.is_background else self.expected_seconds

    def split(self, idle_workers: int) -> list[Part]:
        """The parts to begin with. An open-ended job may take on helpers later."""
        settings = self.settings
        if settings.parallelism:
            count = settings.parallelism
        elif self.is_open_ended:
            count = 1
        else:
            available = _REPRODUCIBLE_PARTS if settings.is_reproducible else idle_workers
            count = min(available, int(self.expected_seconds / _SHORTEST_PART_SECONDS))
        count = max(min(count, self.most_parts, settings.budget.iteration_limit), 1)
        return [Part(index, count) for index in range(count)]

    @property
    def cargo(self) -> Cargo | None:
        return None

    def carrying(self, cargo: Cargo) -> Self:
        """This job, with its cargo replaced."""
        return self

    def findings_sources(self) -> list[str]:
        """The keys of stored findings that bear on this job."""
        return []

    def findings_to_keep(
        self, stored: Mapping[str, bytes], found: bytes, result: Result
    ) -> dict[str, bytes]:
        """What to store, by key, given what was stored before and what its parts found."""
        return {}

    def _iteration_limit(self, part: Part) -> int:
        budget = self.settings.budget
        return (
            len(part.share(budget.iteration_limit)) if budget.iterations else budget.iteration_limit
        )

    def _stream(self, number: int) -> int:
        """One of the random streams that the job's seed gives."""
        return draw(self.settings.seed - 2**63, number)
