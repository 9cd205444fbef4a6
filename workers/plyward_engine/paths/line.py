"""The number line, walked in equal steps."""

import math
from dataclasses import dataclass
from typing import Annotated

from plyward_engine.errors import LARGEST_NUMBER, InputError, check_count, check_positive
from plyward_engine.formulas.interpreter import Interpreter
from plyward_engine.formulas.program import Program
from plyward_engine.formulas.tabulate import compile_function
from plyward_engine.native import F64, I64, Flag, Span, kernel, subroutine
from plyward_engine.paths.space import Space, Step, World

MOST_STEPS = 1_000_000

_ROUNDING = 1e-9
"""In steps."""


class Walk(Space):
    start: F64
    step: F64
    reach: I64
    has_formula: Flag
    formula: Interpreter
    result: I64  # its register
    goal: I64
    steps: Annotated[Span[Step], 2]

    @kernel
    def aim(self, goal: int) -> None:
        self.goal = goal

    @subroutine
    def estimate(self, node: int) -> float:
        if not self.has_formula:
            return self.step * abs(node - self.goal) if self.goal <= 2 * self.reach else 0.0
        formula = self.formula
        formula.row(0)[0] = self.start + (node - self.reach) * self.step
        formula.run(0, 1)
        value = formula.row(self.result)[0]
        return max(value, -LARGEST_NUMBER) if value < LARGEST_NUMBER else LARGEST_NUMBER

    @kernel
    def successors(self, node: int, parent: int) -> Span[Step]:
        left, right = self.steps[0], self.steps[1]
        left.node, left.cost, right.node, right.cost = node - 1, self.step, node + 1, self.step
        return self.steps[int(node == 0) : 1 + (node < 2 * self.reach)]


@dataclass(frozen=True)
class Line(World):
    """It ends a step past the goal, and as far the other way. The start is its middle node."""

    start: float
    step: float
    reach: int
    goal: int
    """The nearest node within the tolerance. If there is none, one that no step leads to."""
    heuristic: Program | None

    @staticmethod
    def of(start: float, step: float, goal: float, tolerance: float, heuristic: str) -> "Line":
        for name, value in (("start", start), ("step", step), ("goal", goal)):
            if not abs(value) <= LARGEST_NUMBER:
                raise InputError(f"line.{name}", f"{value} is not within ±{LARGEST_NUMBER:g}")
        check_positive("line", {"step": step, "tolerance": tolerance or None})
        distance = min(abs(goal - start) / step, 1e18)
        check_count("line.step", math.ceil(distance), MOST_STEPS, " steps to the goal")
        slack = tolerance / step + _ROUNDING
        reach, steps = math.ceil(distance) + 1, math.ceil(max(distance - slack, 0))
        node = reach + (steps if goal > start else -steps)
        try:
            program = compile_function(heuristic, ["x"]) if heuristic.strip() else None
        except ValueError as fault:
            raise InputError("line.heuristic", str(fault)) from None
        return Line(
            start, step, reach, node if steps <= distance + slack else 2 * reach + 1, program
        )

    @property
    def node_count(self) -> int:
        return 2 * self.reach + 2

    @property
    def usual_step(self) -> float:
        return self.step

    def space(self) -> Space:
        walk = Walk(self.start, self.step, self.reach)
        if program := self.heuristic:
            walk.has_formula, walk.formula = True, Interpreter.load(program)
            walk.result = program.outputs[0]
        return walk

    def number_at(self, node: int) -> float:
        """Rounded, so that thirty steps of 0.1 make 3."""
        digits = 9 - math.floor(math.log10(self.step))
        return round(self.start + (node - self.reach) * self.step, digits)
