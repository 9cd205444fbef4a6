"""What the minimisers call: it evaluates points, counts them, and remembers the best."""

import math
from typing import Annotated

from plyward_engine.native import F64, I64, Span, Struct, kernel
from plyward_engine.optimize.interpreter import LANES, Interpreter, Row
from plyward_engine.optimize.problem import Problem

Lanes = Annotated[Span[F64], LANES]
Vector = Span[F64]


class Axis(Struct):
    """A variable's bounds, and the region in which it starts."""

    lower: F64
    upper: F64
    low: F64
    width: F64

    @kernel
    def clamp(self, value: float) -> float:
        return min(max(value, self.lower), self.upper)


class Objective(Struct):
    """Lower is better, also when maximising. A point where the formula has no finite value
    gets infinity, and so never wins."""

    values: Lanes  # of the points last evaluated
    interpreter: Interpreter
    axes: Span[Axis]
    sign: F64
    target: F64
    evaluations: I64
    evaluation_limit: I64
    best_value: F64
    best_point: Vector

    @staticmethod
    def of(problem: Problem, evaluation_limit: int) -> "Objective":
        sign = -1.0 if problem.maximize else 1.0
        axes = []
        for variable in problem.variables:
            low, high = variable.region()
            axes.append((variable.lower, variable.upper, low, high - low))
        return Objective(
            interpreter=Interpreter.load(problem.program),
            axes=Span.of(Axis, axes),
            sign=sign,
            target=-math.inf if problem.target is None else sign * problem.target,
            evaluation_limit=evaluation_limit,
            best_value=math.inf,
            best_point=Span.zeros(F64, len(axes)),
        )

    @kernel
    def row(self, variable: int) -> Row:
        """A variable's value in each lane. Set these, and then evaluate."""
        return self.interpreter.row(variable)

    @kernel
    def evaluate(self, lanes: int) -> None:
        """Fill `values`. Lanes past the evaluation limit get no value."""
        allowed = min(lanes, self.evaluation_limit - self.evaluations)
        self.evaluations += allowed
        self.interpreter.run(allowed)
        results, values = self.row(self.interpreter.result), self.values
        sign, best = self.sign, self.best_value
        records = 0
        for lane in range(allowed):
            value = sign * results[lane] if abs(results[lane]) < math.inf else math.inf
            values[lane] = value
            records += value < best
        for lane in range(allowed, lanes):
            values[lane] = math.inf
        if records:
            lane = lowest_lane(values, allowed)
            self.best_value = values[lane]
            self.read_lane(lane, self.best_point)

    @kernel
    def read_lane(self, lane: int, point: Vector) -> None:
        for variable in range(len(self.axes)):
            point[variable] = self.row(variable)[lane]

    @kernel
    def goes_on(self, pause_at: int) -> bool:
        return self.evaluations < pause_at and self.best_value > self.target


@kernel
def lowest_lane(values: Row, lanes: int) -> int:
    lowest = 0
    for lane in range(1, lanes):
        if values[lane] < values[lowest]:
            lowest = lane
    return lowest
