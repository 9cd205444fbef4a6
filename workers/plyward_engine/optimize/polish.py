"""Takes a point to the bottom of its basin: L-BFGS (Nocedal, 1980), projected onto the bounds.

Slopes come from central differences, and the line search tries 32 lengths at once. Whenever no
length helps, the differences are made finer, which also gets close to kinks.
"""

import math

from plyward_engine.native import F64, I64, Span, Struct, kernel
from plyward_engine.optimize.interpreter import LANES
from plyward_engine.optimize.objective import Objective, Vector, lowest_lane

_MEMORY = 16
_FIRST_SPACING = 1e-6
_LAST_SPACING = 1e-15
_NEGLIGIBLE_GAIN = 1e-14


class Polisher(Struct):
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

    @staticmethod
    def of(variables: int) -> "Polisher":
        vectors = ("point", "scales", "slope", "direction")
        return Polisher(
            **{name: Span.zeros(F64, variables) for name in vectors},
            moves=Span.zeros(F64, _MEMORY * variables),
            turns=Span.zeros(F64, _MEMORY * variables),
            weights=Span.zeros(F64, _MEMORY),
        )

    @kernel
    def begin(self, objective: Objective, points: Vector, index: int, value: float) -> None:
        """Start from one row of `points`."""
        size = len(self.point)
        for variable in range(size):
            self.point[variable] = points[index * size + variable]
        self.value, self.spacing, self.steps_left = value, _FIRST_SPACING, 1000 + 20 * size
        self._forget(objective)

    @kernel
    def advance(self, objective: Objective, pause_at: int) -> bool:
        """Go on until `pause_at` evaluations. Returns whether the bottom is reached."""
        while self.spacing >= _LAST_SPACING and self.steps_left and self.value < math.inf:
            if not objective.goes_on(pause_at):
                return False
            if self.slopes_known < len(self.point):
                self._measure_slopes(objective)
                continue
            self._choose_direction(objective)
            self.steps_left -= 1
            if not self._search_line(objective):
                self.spacing *= 1.0 if self.pairs > 1 else 0.01
                self._forget(objective)
        return True

    @kernel
    def _forget(self, objective: Objective) -> None:
        self.pairs = self.slopes_known = 0
        for variable in range(len(self.point)):
            width = objective.axes[variable].width
            self.scales[variable] = max(abs(self.point[variable]), 0.1 * width * self.spacing**0.25)

    @kernel
    def _measure_slopes(self, objective: Objective) -> None:
        """The next 16 variables, two lanes each."""
        first, size = self.slopes_known, len(self.point)
        count = min(LANES // 2, size - first)
        for variable in range(size):
            row = objective.row(variable)
            for lane in range(2 * count):
                row[lane] = self.point[variable]
        for pair in range(count):
            axis, row = objective.axes[first + pair], objective.row(first + pair)
            spacing = self.spacing * self.scales[first + pair]
            row[2 * pair] = axis.clamp(row[2 * pair] - spacing)
            row[2 * pair + 1] = axis.clamp(row[2 * pair + 1] + spacing)
        objective.evaluate(2 * count)
        turn = self._ring(self.turns, self.pairs - 1)
        for pair in range(count):
            slope = self._slope(objective, first + pair, 2 * pair)
            turn[first + pair] = slope - self.slope[first + pair]
            self.slope[first + pair] = slope
        self.slopes_known += count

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
    def _choose_direction(self, objective: Objective) -> None:
        """The two-loop recursion, in units of scale. It skips pairs that curve the wrong way."""
        direction, oldest = self.direction, max(self.pairs - _MEMORY, 0)
        for variable in range(len(direction)):
            direction[variable] = -self.slope[variable]
        stretch = 0.0
        for pair in range(self.pairs - 1, oldest - 1, -1):
            move, turn = self._ring(self.moves, pair), self._ring(self.turns, pair)
            curvature = _dot(move, turn)
            if curvature > 0:
                self.weights[pair % _MEMORY] = _dot(move, direction) / curvature
                _add(direction, -self.weights[pair % _MEMORY], turn)
                stretch = stretch or curvature / _dot(turn, turn)
        stretch = stretch or 1e5 * self.spacing / math.sqrt(_dot(direction, direction))
        for variable in range(len(direction)):
            direction[variable] *= stretch
        for pair in range(oldest, self.pairs):
            move, turn = self._ring(self.moves, pair), self._ring(self.turns, pair)
            curvature = _dot(move, turn)
            if curvature > 0:
                weight = self.weights[pair % _MEMORY] - _dot(turn, direction) / curvature
                _add(direction, weight, move)

    @kernel
    def _search_line(self, objective: Objective) -> bool:
        """Move to the best of 32 points along the direction, if that is a real gain."""
        if not math.isfinite(_dot(self.direction, self.direction)):
            return False
        for variable in range(len(self.point)):
            axis, row = objective.axes[variable], objective.row(variable)
            stride = 16 * self.direction[variable] * self.scales[variable]
            for lane in range(LANES):
                row[lane] = axis.clamp(self.point[variable] + stride)
                stride *= 2**-0.5 if lane < LANES // 2 else 0.25
        objective.evaluate(LANES)
        lane = lowest_lane(objective.values, LANES)
        if not objective.values[lane] < self.value - _NEGLIGIBLE_GAIN * abs(self.value):
            return False
        move = self._ring(self.moves, self.pairs)
        for variable in range(len(self.point)):
            change = objective.row(variable)[lane] - self.point[variable]
            move[variable] = change / self.scales[variable] if change else 0.0
        objective.read_lane(lane, self.point)
        self.value, self.slopes_known = objective.values[lane], 0
        self.pairs += 1
        return True

    @kernel
    def _ring(self, vectors: Span[F64], pair: int) -> Vector:
        start = pair % _MEMORY * len(self.point)
        return vectors[start : start + len(self.point)]


@kernel
def _dot(left: Vector, right: Vector) -> float:
    total = 0.0
    for index in range(len(left)):
        total += left[index] * right[index]
    return total


@kernel
def _add(vector: Vector, factor: float, other: Vector) -> None:
    for index in range(len(vector)):
        vector[index] += factor * other[index]
