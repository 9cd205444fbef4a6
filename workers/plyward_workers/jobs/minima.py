"""Jobs that look for a minimum. Parts divide the restarts among them."""

import contextlib
import dataclasses
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from plyward_engine.errors import InputError
from plyward_engine.optimize.binary.problem import QuadraticProblem
from plyward_engine.optimize.binary.search import QuadraticSearch
from plyward_engine.optimize.continuous.hill_climbing import HillClimbing
from plyward_engine.optimize.continuous.methods import Method
from plyward_engine.optimize.continuous.minimizer import Minimizer, Stepwise, is_self_tuned
from plyward_engine.optimize.continuous.problem import FormulaProblem
from plyward_engine.optimize.minimum import Minimum, Solution
from plyward_engine.optimize.problem import Problem
from plyward_engine.optimize.restarts import Plan
from plyward_engine.optimize.schedule import Annealing
from plyward_engine.optimize.tours.problem import TourProblem
from plyward_engine.optimize.tours.search import TourSearch
from plyward_engine.resumable import Search
from plyward_workers.jobs.job import Job, Part
from plyward_workers.workspace import Workspace

MOST_RESTARTS = 1_000_000

P = TypeVar("P", bound=Problem)
M = TypeVar("M", bound=Method | Stepwise)


@dataclass(frozen=True)
class MinimumJob(Job[Minimum, Minimum], Generic[P, M]):
    problem: P
    method: M
    restarts: int | None = None

    def __post_init__(self) -> None:
        self.settings.budget.refuse_depth_alone("minimisation")
        if self.restarts is not None and not 1 <= self.restarts <= MOST_RESTARTS:
            raise InputError("restarts", f"must be from 1 to {MOST_RESTARTS:,}")

    @property
    def kernels(self) -> str:
        return type(self).__name__.removesuffix("Job").lower()

    @property
    def most_parts(self) -> int:
        return min(self._run_count or super().most_parts, super().most_parts)

    @property
    def is_open_ended(self) -> bool:
        return super().is_open_ended and self._run_count is None

    @contextlib.contextmanager
    def start(self, part: Part, workspace: Workspace) -> Iterator[Search[Minimum]]:
        seconds = self.settings.budget.seconds and max(part.seconds, 1e-6)
        runs = part.share(self._run_count) if self._run_count else None
        yield self._search(
            Plan(self._stream(0), self._iteration_limit(part), seconds, runs, part.index)
        )

    def merge(self, reports: Sequence[Minimum]) -> Minimum:
        def rank(solution: Solution) -> tuple[float, float]:
            return solution.violation, self.problem.sign * solution.value

        distinct = dict.fromkeys(solution for report in reports for solution in report.solutions)
        return dataclasses.replace(
            min(reports, key=lambda report: rank(report.solutions[0])),
            solutions=tuple(sorted(distinct, key=rank)[: self._solution_count]),
            runs=tuple(run for report in reports for run in report.runs),
            trace=reports[0].trace,
        )

    @abstractmethod
    def _search(self, plan: Plan) -> Search[Minimum]: ...

    @property
    def _solution_count(self) -> int:
        return 1

    @property
    def _run_count(self) -> int | None:
        method: Method | Stepwise = self.method
        is_single = isinstance(method, HillClimbing) or (
            isinstance(method, Annealing) and not is_self_tuned(method)
        )
        return self.restarts or (1 if is_single else None)


@dataclass(frozen=True)
class FormulaJob(MinimumJob[FormulaProblem, Method | Stepwise]):
    trace: bool = False

    @property
    def expected_seconds(self) -> float:
        rate = min(self.ITERATIONS_A_SECOND, 1e9 / self.problem.nanoseconds)
        return self.settings.budget.expected_seconds(rate)

    def _search(self, plan: Plan) -> Search[Minimum]:
        return Minimizer(self.problem, self.method, plan, trace=self.trace)


@dataclass(frozen=True)
class QuadraticJob(MinimumJob[QuadraticProblem, Annealing]):
    ITERATIONS_A_SECOND = 3e8

    def _search(self, plan: Plan) -> Search[Minimum]:
        return QuadraticSearch(self.problem, self.method, plan)

    @property
    def _solution_count(self) -> int:
        return self.problem.solutions


@dataclass(frozen=True)
class TourJob(MinimumJob[TourProblem, Annealing]):
    ITERATIONS_A_SECOND = 1e5

    def _search(self, plan: Plan) -> Search[Minimum]:
        return TourSearch(self.problem, self.method, plan)
