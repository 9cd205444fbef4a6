"""Takes a point to the bottom of its basin, by the local method that suits the problem."""

import math

import numpy as np

from plyward_engine.optimize.continuous import least_squares
from plyward_engine.optimize.continuous.algebra import Array
from plyward_engine.optimize.continuous.constraints import Relation
from plyward_engine.optimize.continuous.descent import Descent
from plyward_engine.optimize.continuous.evaluator import Evaluator, Found, Sample
from plyward_engine.optimize.continuous.least_squares import LeastSquares
from plyward_engine.resumable import Steps

_FITTING_STEPS = 2_000
_LAGRANGIAN_ROUNDS = 16
_PROJECTIONS = 8
_SPACING = 1e-7
_MOST_PROJECTED = 200_000
"""Variables times constraints."""


def polish(evaluator: Evaluator, found: Found, *, is_brief: bool = False) -> Steps[Found]:
    """With constraints, the value that comes back is infinite unless the point is feasible."""
    if found.value == math.inf:
        return found
    if len(evaluator.constraints):
        return (yield from _Lagrangian(evaluator).descend(found.point))
    if least_squares.is_affordable(evaluator.size, evaluator.residual_count):
        fit = LeastSquares.of(
            found.point, evaluator.residual_count, _FITTING_STEPS, is_frugal=evaluator.is_frugal
        )
        yield from evaluator.run(fit)
        found = Found(fit.point.array, fit.value)
        if fit.has_moved and not evaluator.axes["is_integer"].any():
            return found
    return (yield from _descend(evaluator, found, is_brief=is_brief))


def _descend(evaluator: Evaluator, found: Found, *, is_brief: bool = False) -> Steps[Found]:
    steps = 20 * evaluator.size + (0 if is_brief else 1000)
    descent = Descent.of(found.point, found.value, steps, is_frugal=evaluator.is_frugal)
    yield from evaluator.run(descent)
    return Found(descent.point.array, descent.value)


class _Lagrangian:
    """The method of multipliers (Hestenes, 1969; Powell, 1969). It nears the constraints from
    outside, so Newton's method then takes the last step onto them."""

    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator, self._constraints = evaluator, evaluator.constraints
        self._is_equality = self._constraints["relation"] == Relation.EQUAL

    def descend(self, point: Array) -> Steps[Found]:
        objective, constraints = self._evaluator.objective, self._constraints
        before, linear_penalty = constraints.copy(), objective.linear_penalty
        if not self._evaluator.axes["is_integer"].all():
            objective.linear_penalty = 0.0
            point = yield from self._approach(point, linear_penalty)
        found = yield from self._project(point)
        constraints[:], objective.linear_penalty, objective.square_penalty = (
            before,
            linear_penalty,
            0,
        )
        return found

    def _approach(self, point: Array, usual_penalty: float) -> Steps[Array]:
        objective, constraints = self._evaluator.objective, self._constraints
        slopes, normals = yield from self._slopes(point)
        lengths = np.linalg.norm(normals, axis=0)
        np.divide(1, lengths, out=constraints["scale"], where=lengths > 1e-300)
        objective.square_penalty = 10 * max(float(np.linalg.norm(slopes)), 1e-9 * usual_penalty)
        last_error = math.inf
        for _ in range(_LAGRANGIAN_ROUNDS):
            here = yield from self._at(point)
            found = yield from _descend(self._evaluator, Found(point, here.values[0]))
            there = yield from self._at(found.point)
            shifts = constraints["shift"] + constraints["scale"] * there.excesses[0]
            shifts = np.where(self._is_equality, shifts, np.maximum(shifts, 0))
            error = np.abs(shifts - constraints["shift"]).max()
            if error < 1e3 + np.abs(constraints["scale"] * here.excesses[0]).max():
                point, constraints["shift"] = found.point, shifts  # else it ran away
            if error < 1e-9:
                break
            if not error < min(last_error / 10, 1e3):
                objective.square_penalty *= 10
                constraints["shift"] /= 10
            last_error = error
        return point

    def _project(self, point: Array) -> Steps[Found]:
        """Inequalities are aimed at from just inside, and further inside each time."""
        axes, is_active = self._evaluator.axes, self._is_equality.copy()
        is_affordable = len(axes) * len(is_active) <= _MOST_PROJECTED
        for attempt in range(_PROJECTIONS + 1):
            here = yield from self._at(point)
            excesses, violation = here.excesses[0], here.violations[0]
            is_exact = attempt or not is_active.any()
            if (
                (not violation and is_exact)
                or violation == math.inf
                or attempt == _PROJECTIONS
                or not is_affordable
            ):
                break
            _, normals = yield from self._slopes(point)
            lengths = np.maximum(np.linalg.norm(normals, axis=0), 1e-300)
            is_active |= excesses > -1e-9 * lengths
            margins = np.where(self._is_equality, 0, 1e-16 * 8.0**attempt)
            normals[(point == axes["lower"]) | (point == axes["upper"])] *= 1e-3
            wanted = -(excesses / lengths + margins)[is_active].clip(-1e100, 1e100)
            step = np.linalg.lstsq((normals / lengths).T[is_active], wanted)[0]
            point = self._evaluator.clamped(point + step * self._reaches(point))
        return Found(point, math.inf if violation else here.plain_values[0])

    def _at(self, point: Array) -> Steps[Sample]:
        return self._evaluator.sample(point[None].copy())

    def _reaches(self, point: Array) -> Array:
        """What counts as a long way in each variable; none in a whole number."""
        axes = self._evaluator.axes
        reaches = np.maximum(np.abs(point), np.minimum(0.01 * axes["width"], 1.0))
        return np.where(axes["is_integer"], 0.0, reaches)

    def _slopes(self, point: Array) -> Steps[tuple[Array, Array]]:
        """Of the objective, and of each constraint's excess, per unit of `_reaches`."""
        reaches = self._reaches(point)
        spacings = np.where(
            point + _SPACING * reaches > self._evaluator.axes["upper"], -_SPACING, _SPACING
        )
        points = self._evaluator.clamped(np.vstack([point, point + np.diag(spacings * reaches)]))
        sample = yield from self._evaluator.sample(points)
        figures = np.column_stack([sample.plain_values, sample.excesses])
        with np.errstate(all="ignore"):
            slopes = (figures[1:] - figures[0]) / spacings[:, None]
            slopes[~(np.abs(slopes) < 1e150)] = 0.0
        return slopes[:, 0], slopes[:, 1:]
