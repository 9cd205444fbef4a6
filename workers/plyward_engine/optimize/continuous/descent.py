"""Takes a point to the bottom of its basin: L-BFGS (Nocedal, 1980), projected onto the bounds.

Slopes come from central differences, and the line search tries a ladder of 32 lengths at once.
Whenever no length helps, the differences are made finer, which also gets close to kinks.
"""

import math

import numpy as np

from plyward_engine.formulas.interpreter import LANES
from plyward_engine.native import F64, I64, Flag, Span, Struct, kernel
from plyward_engine.optimize.continuous.algebra import Array, add, copy, dot
from plyward_engine.optimize.continuous.objective import Objective, Vector, lowest_lane

_MEMORY = 24
_FIRST_SPACING = 1e-6
_LAST_SPACING = 1e-15
_NEGLIGIBLE_GAIN = 1e-14
_LADDER = np.array(
    [*(16 * 2 ** (-rung / 2) for rung in range(16)), *(4.0**-n for n in range(2, 18))]
)
_CHECKED_STEPS, _HOPELESS = 4, 0.02
"""It gives up when so many steps close less than this fraction of its lag."""
_FULL_STEP = 8
"""The rung whose length is 1."""


class Descent(Struct):
    point: Vector
    value: F64
    scales: Vector  # what counts as a long way in each variable
    slope: Vector
    slopes_known: I64
    direction: Vector
    moves: Span[F64]  # [pair, variable]: the latest changes of point and of slope, in a ring
    turns: Span[F64]
    weights: Span[F64]
    pairs: I64  # made since the memory was last cleared
    spacing: F64  # of the differences, relative to `scales`
    steps_left: I64
    moves_integers: Flag
    is_frugal: Flag  # it tries one rung at a time, beginning with the full step
    rung: I64
    candidate: Vector  # the best that the line search has found
    candidate_value: F64
    earlier_value: F64  # when its progress was last checked

    @staticmethod
    def of(start: Array, value: float, steps: int, *, is_frugal: bool) -> "Descent":
        size, vectors = len(start), ("scales", "slope", "direction", "candidate")
        return Descent(
            **{name: Span.zeros(F64, size) for name in vectors},
            point=Span.of(F64, start),
            value=value,
            moves=Span.zeros(F64, _MEMORY * size),
            turns=Span.zeros(F64, _MEMORY * size),
            weights=Span.zeros(F64, _MEMORY),
            spacing=_FIRST_SPACING,
            steps_left=steps,
            earlier_value=math.inf,
            moves_integers=True,
            is_frugal=is_frugal,
        )

    @kernel
    def ask(self, objective: Objective) -> int:
        if not (self.spacing >= _LAST_SPACING and self.steps_left and self.value < math.inf):
            return 0
        if self.slopes_known < len(self.point):
            return self._ask_for_slopes(objective)
        first, count = (self.rung, 1) if self.is_frugal else (0, LANES)
        for variable in range(len(self.point)):
            axis, here = objective.axes[variable], self.point[variable]
            row = objective.row(variable)
            stride = self.direction[variable] * self.scales[variable]
            for lane in range(count):
                row[lane] = axis.clamp(here + stride * _LADDER[first + lane])
        return count

    @kernel
    def tell(self, objective: Objective) -> None:
        if self.slopes_known < len(self.point):
            self._read_slopes(objective)
            return
        lane, bar = lowest_lane(objective.values, objective.asked), self.candidate_value
        is_better = objective.values[lane] < bar - _NEGLIGIBLE_GAIN * abs(bar)
        if is_better:
            self.candidate_value = objective.values[lane]
            objective.read_lane(lane, self.candidate)
        if self.is_frugal:
            # Lengthen a full step while that helps, or shorten it until it does.
            is_longer = is_better and 0 < self.rung <= _FULL_STEP
            is_shorter = self.candidate_value == self.value and self.rung < 20
            self.rung += -2 if is_longer else 3
            if is_longer or is_shorter:
                return
        self.steps_left -= 1
        if self.candidate_value < self.value:
            self._move()
        else:
            self._stumble(objective)
        if self.steps_left % _CHECKED_STEPS == 0:
            is_hopeless = self.earlier_value - self.value < _HOPELESS * objective.lag(self.value)
            self.steps_left, self.earlier_value = self.steps_left * (not is_hopeless), self.value

    @kernel
    def _move(self) -> None:
        move = self._ring(self.moves, self.pairs)
        for variable in range(len(self.point)):
            change = self.candidate[variable] - self.point[variable]
            move[variable] = change / self.scales[variable] if change else 0.0
        copy(self.point, self.candidate)
        self.value, self.slopes_known = self.candidate_value, 0
        self.pairs += 1

    @kernel
    def _stumble(self, objective: Objective) -> None:
        """Forget the curvature. If there was none to blame, look closer."""
        if self.pairs <= 1:
            if not (self.moves_integers and len(objective.integers)):
                self.spacing *= 1e-5 if self.is_frugal else 0.01
            self.moves_integers = False
        self.pairs = self.slopes_known = 0

    @kernel
    def _ask_for_slopes(self, objective: Objective) -> int:
        """The next 16 variables, two lanes each."""
        first = self.slopes_known
        count = min(LANES // 2, len(self.point) - first)
        objective.fill_lanes(2 * count, self.point)
        for pair in range(count):
            variable = first + pair
            axis, here = objective.axes[variable], self.point[variable]
            if not self.pairs:
                self.scales[variable] = max(abs(here), 0.1 * axis.width * self.spacing**0.25)
            spacing = (
                self.moves_integers if axis.is_integer else self.spacing * self.scales[variable]
            )
            objective.straddle(variable, pair, spacing)
        return 2 * count

    @kernel
    def _read_slopes(self, objective: Objective) -> None:
        turn = self._ring(self.turns, self.pairs - 1)
        for pair in range(objective.asked // 2):
            variable = self.slopes_known
            slope = self._slope(objective, variable, 2 * pair)
            turn[variable], self.slope[variable] = slope - self.slope[variable], slope
            self.slopes_known += 1
        if self.slopes_known == len(self.point):
            self._choose_direction()
            self.rung, self.candidate_value = _FULL_STEP, self.value
            if not math.isfinite(dot(self.direction, self.direction)):
                self.steps_left -= 1
                self._stumble(objective)

    @kernel
    def _slope(self, objective: Objective, variable: int, lane: int) -> float:
        """Per unit of scale. It is 0 where downhill is barred, by a bound or by lack of values."""
        here, row = self.point[variable], objective.row(variable)
        left, low = row[lane], objective.values[lane]
        right, high = row[lane + 1], objective.values[lane + 1]
        if low == math.inf:
            left, low = here, self.value
        if high == math.inf:
            right, high = here, self.value
        slope = (high - low) / (right - left) * self.scales[variable]
        barred = left == here if slope > 0 else right == here
        return 0.0 if barred or not math.isfinite(slope) else slope

    @kernel
    def _choose_direction(self) -> None:
        """The two-loop recursion, in units of scale. It skips pairs that curve the wrong way."""
        direction, oldest = self.direction, max(self.pairs - _MEMORY, 0)
        for variable in range(len(direction)):
            direction[variable] = -self.slope[variable]
        stretch = 0.0
        for pair in range(self.pairs - 1, oldest - 1, -1):
            move, turn = self._ring(self.moves, pair), self._ring(self.turns, pair)
            curvature = dot(move, turn)
            if curvature > 0:
                self.weights[pair % _MEMORY] = dot(move, direction) / curvature
                add(direction, -self.weights[pair % _MEMORY], turn)
                stretch = stretch or curvature / dot(turn, turn)
        stretch = stretch or 1e5 * self.spacing / math.sqrt(dot(direction, direction))
        for variable in range(len(direction)):
            direction[variable] *= stretch
        for pair in range(oldest, self.pairs):
            move, turn = self._ring(self.moves, pair), self._ring(self.turns, pair)
            curvature = dot(move, turn)
            if curvature > 0:
                weight = self.weights[pair % _MEMORY] - dot(turn, direction) / curvature
                add(direction, weight, move)

    @kernel
    def _ring(self, vectors: Span[F64], pair: int) -> Vector:
        start = pair % _MEMORY * len(self.point)
        return vectors[start : start + len(self.point)]
