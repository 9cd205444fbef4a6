"""Jobs that look for a minimum. Parts divide the restarts among them."""

import contextlib
import dataclasses
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from plyward_engine.errors import InputError
from plyward_engine.optimize.annealing import Annealing
from plyward_engine.optimize.hill_climbing import HillClimbing
from plyward_engine.optimize.minimizer import Minimizer, Restarts, is_self_tuned
from plyward_engine.optimize.minimum import Minimum
from plyward_engine.optimize.problem import Problem
from plyward_engine.resumable import Search
from plyward_workers.jobs.job import Job, Part
from plyward_workers.workspace import Workspace

MOST_RESTARTS = 1_000_000

_RUN_NUMBERS_APART = 2**48
"""Open-ended parts number their runs from multiples of this."""
_PATIENCE_FOR_EACH_SECOND = 2_000_000
"""Evaluations with no gain after which a search gives up the rest of its time."""


@dataclass(frozen=True)
class FormulaJob(Job[Minimum, Minimum]):
    problem: Problem
    method: Annealing | HillClimbing
    restarts: int | None = None
    trace: bool = False

    def __post_init__(self) -> None:
        self.settings.budget.refuse_depth_alone("minimisation")
        if self.restarts is not None and not 1 <= self.restarts <= MOST_RESTARTS:
            raise InputError("restarts", f"must be from 1 to {MOST_RESTARTS:,}")

    @property
    def kernels(self) -> str:
        return "formula"

    @property
    def _run_count(self) -> int | None:
        restarts_itself = isinstance(self.method, Annealing) and is_self_tuned(self.method)
        return self.restarts or (None if restarts_itself else 1)

    @property
    def most_parts(self) -> int:
        return min(self._run_count or super().most_parts, super().most_parts)

    @property
    def is_open_ended(self) -> bool:
        return super().is_open_ended and self._run_count is None

    @contextlib.contextmanager
    def start(self, part: Part, workspace: Workspace) -> Iterator[Search[Minimum]]:
        budget = self.settings.budget
        if self._run_count:
            numbers = part.share(self._run_count)
            restarts = Restarts(numbers.start, len(numbers))
        else:
            patience = budget.iterations or int(_PATIENCE_FOR_EACH_SECOND * (budget.seconds or 1))
            restarts = Restarts(part.index * _RUN_NUMBERS_APART, None, patience)
        seed, limit = self._stream(0), self._iteration_limit(part)
        yield Minimizer(self.problem, self.method, restarts, seed, limit, trace=self.trace)

    def merge(self, reports: Sequence[Minimum]) -> Minimum:
        best = (max if self.problem.maximize else min)(reports, key=lambda report: report.value)
        runs = tuple(run for report in reports for run in report.runs)
        return dataclasses.replace(best, runs=runs, trace=reports[0].trace)
