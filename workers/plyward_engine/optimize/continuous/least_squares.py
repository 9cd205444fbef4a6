"""Levenberg and Marquardt's method (1944, 1963), for a formula that is a sum of squares.

Each step tries several dampings at once, one in each lane, and takes the best.
"""

import math

from plyward_engine.formulas.interpreter import LANES
from plyward_engine.native import F64, I64, Flag, Span, Struct, kernel
from plyward_engine.optimize.continuous.algebra import Array, cholesky, copy, dot, solve
from plyward_engine.optimize.continuous.objective import Objective, Vector, lowest_lane

_SPACING = 1e-6
_LEAST_DAMPING, _MOST_DAMPING = 1e-18, 1e12
_DAMPING_RANGE = 1e4
"""From the least to the most that one step tries."""
_NEGLIGIBLE_GAIN = 1e-14
_MOST_VARIABLES = 200
_MOST_SLOPES = 20_000_000


def is_affordable(variables: int, residuals: int) -> bool:
    return variables <= _MOST_VARIABLES and 0 < variables * residuals <= _MOST_SLOPES


class LeastSquares(Struct):
    point: Vector
    value: F64
    residuals: Vector
    jacobian: Span[F64]  # [variable, residual]
    slopes_known: I64  # -1 until the first point's residuals are
    floors: Vector  # how far a variable must move to matter, for when it is near zero
    norms: Vector  # the greatest that each column has had (Moré, 1978); steps are scaled by them
    normal: Span[F64]  # the scaled Jacobian times its transpose
    factor: Span[F64]
    downhill: Vector
    step: Vector
    damping: F64  # the middle of those tried
    lanes: I64
    steps_left: I64
    has_moved: Flag

    @staticmethod
    def of(start: Array, residuals: int, steps: int, *, is_frugal: bool) -> "LeastSquares":
        size, vectors = len(start), ("floors", "norms", "downhill", "step")
        return LeastSquares(
            **{name: Span.zeros(F64, size) for name in vectors},
            point=Span.of(F64, start),
            residuals=Span.zeros(F64, residuals),
            jacobian=Span.zeros(F64, size * residuals),
            slopes_known=-1,
            normal=Span.zeros(F64, size * size),
            factor=Span.zeros(F64, size * size),
            damping=1e-2,
            lanes=3 if is_frugal or size > 30 else 8,
            steps_left=steps,
        )

    @kernel
    def ask(self, objective: Objective) -> int:
        goes_on = self.steps_left > 0 and self.damping < _MOST_DAMPING
        objective.interpreter.keeps_residuals = goes_on
        if not goes_on:
            return 0
        if self.slopes_known < 0:
            objective.fill_lanes(1, self.point)
            return 1
        if self.slopes_known < len(self.point):
            return self._ask_for_slopes(objective)
        for lane in range(self.lanes):
            self._propose(objective, lane)
        return self.lanes

    @kernel
    def tell(self, objective: Objective) -> None:
        if self.slopes_known < 0:
            self._take(objective, 0)
            self.steps_left *= math.isfinite(dot(self.residuals, self.residuals))
        elif self.slopes_known < len(self.point):
            self._read_slopes(objective)
        else:
            lane = lowest_lane(objective.values, self.lanes)
            gain = self.value - objective.values[lane]
            if gain > 0:
                is_done = gain <= _NEGLIGIBLE_GAIN * abs(self.value)
                self.steps_left = 0 if is_done else self.steps_left - 1
                self.damping, self.has_moved = max(self._damping(lane) / 3, _LEAST_DAMPING), True
                self._take(objective, lane)
            else:
                self.damping *= _DAMPING_RANGE

    @kernel
    def _take(self, objective: Objective, lane: int) -> None:
        objective.read_lane(lane, self.point)
        copy(self.residuals, objective.interpreter.residuals[lane * len(self.residuals) :])
        self.value, self.slopes_known = objective.values[lane], 0

    @kernel
    def _ask_for_slopes(self, objective: Objective) -> int:
        """Two lanes for each variable, and few enough that their residuals stay in the cache."""
        room = max(1, 32_768 // len(self.residuals))
        count = min(LANES // 2, len(self.point) - self.slopes_known, room)
        objective.fill_lanes(2 * count, self.point)
        for pair in range(count):
            variable = self.slopes_known + pair
            axis, here = objective.axes[variable], self.point[variable]
            size = max(abs(here), self.floors[variable]) or 1e-3 * axis.width
            spacing = 0.0 if axis.is_integer else _SPACING * size
            objective.straddle(variable, pair, spacing)
        return 2 * count

    @kernel
    def _read_slopes(self, objective: Objective) -> None:
        size, count, found = len(self.point), len(self.residuals), objective.interpreter.residuals
        for lane in range(0, objective.asked, 2):
            variable = self.slopes_known
            axis, row, column = (
                objective.axes[variable],
                objective.row(variable),
                self._column(variable),
            )
            low, high, scale = (
                found[lane * count :],
                found[(lane + 1) * count :],
                1 / (row[lane + 1] - row[lane]),
            )
            for index in range(count):
                column[index] = (high[index] - low[index]) * scale
            norm, downhill = math.sqrt(dot(column, column)), -dot(column, self.residuals)
            wall = axis.upper if downhill > 0 else axis.lower
            if 0 < norm < math.inf and self.point[variable] != wall:
                self.norms[variable] = max(0.5 * self.norms[variable], norm)
                self.downhill[variable] = downhill / self.norms[variable]
                reach = math.sqrt(dot(self.residuals, self.residuals)) / norm
                self.floors[variable] = min(reach, 1e-3 * axis.width)
            else:
                self.downhill[variable] = 0.0  # it stays where it is
            for other in range(variable + 1):
                is_free = self.downhill[variable] and self.downhill[other]
                product = dot(column, self._column(other)) if is_free else 0.0
                scaled = product / self.norms[variable] / self.norms[other] if is_free else 0.0
                self.normal[variable * size + other] = scaled
            self.slopes_known += 1

    @kernel
    def _propose(self, objective: Objective, lane: int) -> None:
        is_solvable = cholesky(self.normal, self._damping(lane), self.factor, len(self.point))
        copy(self.step, self.downhill)
        solve(self.factor, self.step)
        for variable in range(len(self.point)):
            is_free = is_solvable and self.downhill[variable]
            change = self.step[variable] / self.norms[variable] if is_free else 0.0
            moved = objective.axes[variable].clamp(self.point[variable] + change)
            objective.row(variable)[lane] = moved

    @kernel
    def _damping(self, lane: int) -> float:
        spread: float = _DAMPING_RANGE ** ((lane + 0.5) / self.lanes - 0.5)
        return self.damping * spread

    @kernel
    def _column(self, variable: int) -> Vector:
        count = len(self.residuals)
        return self.jacobian[variable * count : (variable + 1) * count]
