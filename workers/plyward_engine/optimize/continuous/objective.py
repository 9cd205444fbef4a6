"""What the methods ask for values. It evaluates points, counts them, and remembers the best.

A method is a struct with two kernels. `ask` puts points in the objective's lanes and returns how
many, or 0 once it has ended; `tell` reads their values. `drive` runs the two in turn.
"""

import math
from typing import Annotated, Any

import numpy as np

from plyward_engine.formulas.interpreter import LANES, Interpreter
from plyward_engine.formulas.operations import Row
from plyward_engine.native import F64, I64, Flag, Span, Struct, kernel, subroutine
from plyward_engine.optimize.continuous.constraints import Constraint
from plyward_engine.optimize.continuous.problem import FormulaProblem
from plyward_engine.optimize.continuous.variables import Axis
from plyward_engine.optimize.tally import Tally

Lanes = Annotated[Span[F64], LANES]
Vector = Span[F64]

_BATCH_WORK = 2_000_000
"""About a millisecond's operations."""


class Objective(Struct):
    values: Lanes  # what methods minimise: with penalties, and infinite where there is no value
    plain_values: Lanes  # without penalties
    violations: Lanes
    tally: Tally
    interpreter: Interpreter
    result: I64
    axes: Span[Axis]
    integers: Span[I64]  # which of the axes are
    constraints: Span[Constraint]
    linear_penalty: F64
    square_penalty: F64
    sign: F64
    asked: I64  # lanes
    done: I64
    stride: I64  # how many lanes are evaluated between pauses
    is_external: Flag  # Python puts each value in the `result` register
    is_supplied: Flag
    is_racing: Flag  # a run that cannot beat the record may be cut short
    best_point: Vector  # feasible if any was, and else the least infeasible
    best_value: F64
    best_violation: F64

    @staticmethod
    def of(problem: FormulaProblem, tally: Tally) -> "Objective":
        axes = Span.of(Axis, [axis for variable in problem.variables for axis in variable.axes()])
        result, *sides = problem.program.outputs
        pairs = zip(sides[::2], sides[1::2], problem.relations, strict=True)
        return Objective(
            tally=tally,
            interpreter=Interpreter.load(problem.program),
            result=result,
            axes=axes,
            integers=Span.of(I64, axes.array["is_integer"].nonzero()[0]),
            constraints=Span.of(Constraint, [(*pair, 1.0, 0.0) for pair in pairs]),
            sign=problem.sign,
            stride=1 if problem.registered else max(_BATCH_WORK // (problem.program.work + 1), 1),
            is_external=bool(problem.registered),
            best_point=Span.zeros(F64, len(axes.array)),
            best_value=math.inf,
            best_violation=math.inf,
        )

    @kernel
    def row(self, variable: int) -> Row:
        """A variable's value in each lane."""
        return self.interpreter.row(variable)

    @kernel
    def straddle(self, variable: int, pair: int, spacing: float) -> None:
        """Move a variable down in one lane of a pair, and up in the other."""
        axis, row = self.axes[variable], self.row(variable)[2 * pair :]
        row[0], row[1] = axis.clamp(row[0] - spacing), axis.clamp(row[1] + spacing)

    @kernel
    def read_lane(self, lane: int, point: Vector) -> None:
        for variable in range(len(self.axes)):
            point[variable] = self.row(variable)[lane]

    @kernel
    def fill_lanes(self, lanes: int, point: Vector) -> None:
        for variable in range(len(self.axes)):
            row, value = self.row(variable), point[variable]
            for lane in range(lanes):
                row[lane] = value

    @kernel
    def lag(self, value: float) -> float:
        """How far a value is behind the record, in a race."""
        return value - self.tally.best if self.is_racing and self.tally.best < value else 0.0

    @kernel
    def round_integers(self) -> None:
        for index in range(len(self.integers)):
            row = self.row(self.integers[index])
            for lane in range(self.asked):
                row[lane] = np.rint(row[lane]) + 0.0  # never -0

    @subroutine
    def evaluate_some(self) -> None:
        first, tally = self.done, self.tally
        end = min(first + self.stride, self.asked, first + tally.limit - tally.iterations)
        self.done, self.is_supplied = end, False
        tally.iterations += end - first
        self.interpreter.run(first, end)
        results, sign, best, records = self.row(self.result), self.sign, tally.best, 0
        for lane in range(first, end):
            value = sign * results[lane] if abs(results[lane]) < math.inf else math.inf
            self.values[lane] = self.plain_values[lane] = value
            records += value < best
        if len(self.constraints):
            self._penalise(first, end)
        for lane in range(first, end if records else first):
            value, violation = self.plain_values[lane], self.violations[lane]
            is_as_feasible = violation == self.best_violation and value < self.best_value
            if value < math.inf and (violation < self.best_violation or is_as_feasible):
                self.best_value, self.best_violation = value, violation
                self.read_lane(lane, self.best_point)
                if not violation:
                    tally.record(value)

    @kernel
    def _penalise(self, first: int, end: int) -> None:
        linear, square = self.linear_penalty, self.square_penalty
        for lane in range(first, end):
            self.violations[lane] = 0.0
        for index in range(len(self.constraints)):
            constraint = self.constraints[index]
            lesser, greater = self.row(constraint.lesser), self.row(constraint.greater)
            for lane in range(first, end):
                violation = constraint.violation(lesser[lane], greater[lane])
                strain = constraint.strain(lesser[lane], greater[lane])
                self.violations[lane] = max(self.violations[lane], violation)
                # Equality breaks a strict constraint without straining it.
                strain = 1.0 if violation > 0 and lesser[lane] == greater[lane] else strain
                penalised = self.values[lane] + strain * (linear + square * strain)
                self.values[lane] = penalised if violation < math.inf > penalised else math.inf


@kernel
def drive(method: Any, objective: Objective, pause_at: int) -> bool:
    """Whether the method has ended. If not, it is time to pause, or to supply a value."""
    while True:
        if not objective.asked:
            objective.asked, objective.done = method.ask(objective), 0
            if not objective.asked:
                return True
            objective.round_integers()
        while objective.done < objective.asked:
            is_ready = objective.is_supplied or not objective.is_external
            if not (is_ready and objective.tally.goes_on(pause_at)):
                return False
            objective.evaluate_some()
        method.tell(objective)
        objective.asked = 0


class Given(Struct):
    """The method that only evaluates the points that are already in the lanes."""

    lanes: I64

    @kernel
    def ask(self, objective: Objective) -> int:
        return self.lanes

    @kernel
    def tell(self, objective: Objective) -> None:
        self.lanes = 0


@kernel
def lowest_lane(values: Row, lanes: int) -> int:
    lowest = 0
    for lane in range(1, lanes):
        if values[lane] < values[lowest]:
            lowest = lane
    return lowest
