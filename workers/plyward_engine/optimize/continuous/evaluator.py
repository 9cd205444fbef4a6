"""Runs methods on an objective, from Python, as steps that can pause."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from plyward_engine.formulas.interpreter import LANES
from plyward_engine.native import Struct
from plyward_engine.optimize.continuous.algebra import Array
from plyward_engine.optimize.continuous.objective import Given, Objective, drive
from plyward_engine.optimize.continuous.plug_ins import Caller
from plyward_engine.optimize.continuous.problem import DEAR_NANOSECONDS, FormulaProblem
from plyward_engine.optimize.tally import Tally
from plyward_engine.resumable import UNLIMITED, Steps

_AMPLE_EVALUATIONS = 20_000
"""For each variable."""


@dataclass(frozen=True)
class Found:
    """The best point of a run, and its value with any penalties."""

    point: Array
    value: float


@dataclass(frozen=True)
class Sample:
    """By point."""

    values: Array
    plain_values: Array
    violations: Array
    excesses: Array  # [point, constraint]


class Evaluator:
    def __init__(self, problem: FormulaProblem, tally: Tally, pause_at: Callable[[], int]) -> None:
        self.objective = objective = Objective.of(problem, tally)
        self.axes, self.constraints = objective.axes.array, objective.constraints.array
        self.size = len(self.axes)
        self.residual_count = problem.program.residual_count
        self.registers: Array = objective.interpreter.registers.array.reshape(-1, LANES)
        self._caller = Caller(problem.registered) if problem.registered else None
        self._pause_at = pause_at
        self.nanoseconds = problem.nanoseconds
        self.is_frugal = (
            self.nanoseconds >= DEAR_NANOSECONDS or tally.limit < _AMPLE_EVALUATIONS * self.size
        )
        """Evaluations are what is scarce, so none is made just because a lane is free."""

    def run(self, method: Struct, until: int = UNLIMITED) -> Steps[bool]:
        """Whether the method ended before `until` evaluations. If not, it must be run again."""
        objective, tally = self.objective, self.objective.tally
        while not drive(method, objective, min(self._pause_at(), until)):
            if tally.iterations >= until:
                return False
            if tally.iterations >= self._pause_at() or tally.best <= tally.target:
                yield
            elif self._caller and not objective.is_supplied:
                point = self.registers[: self.size, objective.done].copy()
                self.registers[self.size, objective.done] = yield from self._caller.value_at(point)
                objective.is_supplied = True
        return True

    def sample(self, points: Array) -> Steps[Sample]:
        """Whole-number variables are rounded in `points` itself."""
        objective, constraints, batches = self.objective, self.constraints, []
        for first in range(0, len(points), LANES):
            some = points[first : first + LANES]
            registers = self.registers[:, : len(some)]
            registers[: self.size] = some.T
            yield from self.run(Given(len(some)))
            some[:] = registers[: self.size].T
            figures = (objective.values, objective.plain_values, objective.violations)
            with np.errstate(all="ignore"):
                excesses = registers[constraints["lesser"]] - registers[constraints["greater"]]
            batches.append([*(np.array(row[: len(some)]) for row in figures), excesses.T])
        return Sample(*map(np.concatenate, zip(*batches, strict=True)))

    def clamped(self, points: Array) -> Array:
        return points.clip(self.axes["lower"], self.axes["upper"])


def spread(values: Array) -> float:
    """The range of the middle half of those that are finite; 1 if that says nothing."""
    finite = sorted(filter(math.isfinite, values.tolist()))
    width = finite[len(finite) * 3 // 4] - finite[len(finite) // 4] if finite else 0.0
    return width if 1e-300 < width < 1e300 else 1.0
