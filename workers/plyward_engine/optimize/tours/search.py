"""The search for a short tour."""

import math

import numpy as np
from numpy.typing import NDArray

from plyward_engine.native import F64, I32, I64, U8, Span
from plyward_engine.native.random import Random
from plyward_engine.optimize.minimum import Solution
from plyward_engine.optimize.restarts import PacedAnnealer, Plan
from plyward_engine.optimize.schedule import Annealing, Schedule
from plyward_engine.optimize.tours.cycle import Cycle
from plyward_engine.optimize.tours.kicks import KICKS_IN_A_STEP, Kicker
from plyward_engine.optimize.tours.moves import LocalSearch
from plyward_engine.optimize.tours.problem import TourProblem
from plyward_engine.resumable import Steps

_HOT, _COOLING = 0.5, 0.05
"""Of the mean edge, and of the first temperature."""
_AMPLE_KICKS = 100
"""For each city. A run with fewer is cooler, as it has less time to repair what heat undoes."""


class TourSearch(PacedAnnealer):
    """An iteration is a kick, or one city's look for a move in a run's first local search."""

    def __init__(self, problem: TourProblem, given: Annealing, plan: Plan) -> None:
        super().__init__(problem, given, plan)
        self._problem, self._size = problem, len(problem.start)
        self._best = Span.of(I32, problem.start)
        self._tally.record(problem.length(problem.start))
        self._kicker = self._new_kicker(problem.start, 0)

    def _solutions(self) -> tuple[Solution, ...]:
        order, search = self._best, self._kicker.search
        if search.length < self._tally.best - search.rounding:
            search.cycle.write(order := Span.zeros(I32, self._size))
        from_first = np.roll(order.array, -order.array.argmin())
        return (Solution(self._sign * self._problem.length(from_first) + 0.0, from_first),)

    def _begin(self, number: int, steps: int) -> Steps[Schedule]:
        """Runs of a given number all begin afresh. Others go on from the best tour."""
        order = self._problem.start if self._plan.runs else self._best.array
        is_settled = self._kicker.is_settled and not self._plan.runs
        self._kicker = kicker = self._new_kicker(order, self._stream(number))
        kicker.is_settled, kicker.search.waiting_count = is_settled, self._size * (not is_settled)
        kicker.search.is_waiting.array[:] = not is_settled
        edges = self._problem.distances.of_pairs(order, np.roll(order, -1))
        usual_edge = (
            float(np.mean(np.minimum(edges, np.quantile(edges, 0.9)) - min(edges.min(), 0)))
            or 1e-290
        )
        hot = (
            _HOT
            * usual_edge
            * min(math.sqrt(steps * KICKS_IN_A_STEP / self._size / _AMPLE_KICKS), 1)
        )
        kicker.schedule = Schedule.of(self._given, hot, hot * _COOLING, steps)
        yield from ()
        return kicker.schedule

    def _advance(self, pause_at: int) -> bool:
        return self._kicker.advance(self._tally, pause_at)

    @property
    def _run_value(self) -> float:
        return self._kicker.least_length

    @property
    def _step_iterations(self) -> int:
        return KICKS_IN_A_STEP

    def _new_kicker(self, order: NDArray[np.int32], seed: int) -> Kicker:
        problem, length = self._problem, self._problem.length(order)
        search = LocalSearch(
            Cycle.of(order),
            problem.distances,
            Span.over(I32, problem.neighbours),
            Span.over(F64, problem.neighbour_distances),
            problem.is_symmetric,
            1e-13 * abs(length),
            length,
            Span.of(I32, order),
            Span.zeros(U8, self._size),
        )
        return Kicker(search, Schedule(), Random(seed), self._best, Span.zeros(I64, 3), length)
