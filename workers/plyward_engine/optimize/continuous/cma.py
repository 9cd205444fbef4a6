"""CMA-ES with negative weights (Hansen, "The CMA Evolution Strategy: A Tutorial", 2016).

It samples through a Cholesky factor instead of eigenvectors (Krause, Arbonès and Igel, 2016), and
with many variables learns only the diagonal (Ros and Hansen, 2008). Distances are in units of each
variable's range, and a sample that leaves the bounds is mirrored back.
"""

import math

import numpy as np

from plyward_engine.native import F64, Flag, Span, Struct, kernel
from plyward_engine.native.random import draw, normal_deviate
from plyward_engine.optimize.continuous.algebra import Array, add, cholesky, copy, dot, rank_of
from plyward_engine.optimize.continuous.objective import Objective, Vector
from plyward_engine.optimize.continuous.population import Population
from plyward_engine.optimize.continuous.variables import Axis

_MOST_COUPLED = 100
"""Variables."""


class Rates(Struct):
    """The tutorial's constants."""

    selected: F64  # mu_eff
    step_memory: F64  # c_sigma
    step_damping: F64  # d_sigma
    path_memory: F64  # c_c
    rank_one: F64  # c_1
    rank_many: F64  # c_mu
    kept: F64  # of the last covariance
    usual_length: F64  # of a normal vector


def _tune(size: int, count: int) -> tuple[Rates, Array]:
    """Also gives the weight of each rank."""
    weights = math.log((count + 1) / 2) - np.log(np.arange(1, count + 1))
    good, bad = weights[: count // 2], weights[count // 2 :]
    selected, rejected = (part.sum() ** 2 / (part @ part) for part in (good, bad))
    haste = (size + 2) / 3 if size > _MOST_COUPLED else 1
    one = haste * 2 / ((size + 1.3) ** 2 + selected)
    many = min(1 - one, haste * 2 * (selected - 1.75 + 1 / selected) / ((size + 2) ** 2 + selected))
    good /= good.sum()
    limits = 1 + one / many, 1 + 2 * rejected / (selected + 2), (1 - one - many) / (size * many)
    bad *= min(limits) / -bad.sum()
    step_memory = (selected + 2) / (size + selected + 3)
    return Rates(
        selected,
        step_memory,
        1 + 2 * max(0, math.sqrt((selected - 1) / (size + 1)) - 1) + step_memory,
        (4 + selected / size) / (size + 4 + 2 * selected / size),
        one,
        many,
        1 - one - many * weights.sum(),
        math.sqrt(size) * (1 - 1 / (4 * size) + 1 / (21 * size * size)),
    ), weights


class Cma(Struct):
    population: Population
    rates: Rates
    rank_weights: Vector
    mean: Vector
    sigma: F64
    is_coupled: Flag
    covariance: Span[F64]  # [variable, variable]; unless coupled, only the diagonal, as one row
    factor: Span[F64]
    normals: Span[F64]  # [variable, sample]
    steps: Span[F64]  # the normals times the factor
    pulls: Vector  # by sample: its weight in the mean
    stretches: Vector  # and in the covariance
    stretched: Vector
    step_path: Vector
    path: Vector

    @staticmethod
    def of(population: Population, mean: Array, sigma: float) -> "Cma":
        size, count = len(mean), len(population.values.array)
        shape = np.ones(size) if size > _MOST_COUPLED else np.eye(size)
        rates, weights = _tune(size, count)
        return Cma(
            population,
            rates,
            Span.over(F64, weights),
            Span.of(F64, mean),
            sigma,
            size <= _MOST_COUPLED,
            *(Span.of(F64, shape) for _ in range(2)),
            *(Span.zeros(F64, length) for length in [size * count] * 2 + [count] * 3 + [size] * 2),
        )

    @kernel
    def ask(self, objective: Objective) -> int:
        population = self.population
        first, count = population.done, population.next_lanes()
        for variable in range(len(self.mean)):
            normals, stream = self._row(self.normals, variable)[first:], population.new_stream()
            for lane in range(count):
                normals[lane] = normal_deviate(draw(stream, lane))
            steps = self._row(self.steps, variable)[first : first + count]
            factor, first_other = self._coupling(self.factor, variable)
            for lane in range(count):
                steps[lane] = factor[variable] * normals[lane]
            for other in range(first_other, variable):
                add(steps, factor[other], self._row(self.normals, other)[first:])
            self._place(
                objective.axes[variable], self.mean[variable], steps, objective.row(variable)
            )
        return count

    @kernel
    def tell(self, objective: Objective) -> None:
        population = self.population
        copy(
            population.values[population.done : population.done + objective.asked], objective.values
        )
        if population.count_in(objective):
            self._weigh()
            is_steady = self._move(objective)
            population.has_ended |= not self._reshape(objective, is_steady)

    @kernel
    def _place(self, axis: Axis, centre: float, steps: Vector, row: Vector) -> None:
        lower, upper, reach, outside = axis.lower, axis.upper, self.sigma * axis.width, 0
        for lane in range(len(steps)):
            value = row[lane] = centre + reach * steps[lane]
            outside += (value < lower) | (value > upper)
        for lane in range(len(steps) if outside else 0):
            value, period = row[lane], 2 * (upper - lower)
            if period < 1e300:
                value = lower + abs(value - lower - period * np.rint((value - lower) / period))
            value = 2 * lower - value if value < lower else value
            row[lane] = axis.clamp(2 * upper - value if value > upper else value)

    @kernel
    def _weigh(self) -> None:
        """A bad sample's weight is divided by its squared length, so variances stay above 0."""
        values, size = self.population.values, len(self.mean)
        for sample in range(len(values)):
            self.stretched[sample] = 0.0
        for variable in range(size):
            normals = self._row(self.normals, variable)
            for sample in range(len(values)):
                self.stretched[sample] += normals[sample] * normals[sample]
        for sample in range(len(values)):
            weight = self.rank_weights[rank_of(values, sample)]
            self.pulls[sample] = max(weight, 0.0)
            self.stretches[sample] = (
                weight if weight > 0 else weight * size / self.stretched[sample]
            )

    @kernel
    def _move(self, objective: Objective) -> bool:
        """Update the mean, both paths and sigma. False while sigma is much too small."""
        rates, memory = self.rates, self.rates.step_memory
        gain = math.sqrt(memory * (2 - memory) * rates.selected)
        for variable in range(len(self.mean)):
            pull = dot(self.pulls, self._row(self.normals, variable))
            self.step_path[variable] = (1 - memory) * self.step_path[variable] + gain * pull
        length = math.sqrt(dot(self.step_path, self.step_path)) / rates.usual_length
        warmth = math.sqrt(1 - (1 - memory) ** (2.0 * self.population.generations))
        is_steady = length / warmth < 1.4 + 2 / (len(self.mean) + 1)
        gain = is_steady * math.sqrt(rates.path_memory * (2 - rates.path_memory) * rates.selected)
        for variable in range(len(self.mean)):
            pull = dot(self.pulls, self._row(self.steps, variable))
            self.mean[variable] += self.sigma * objective.axes[variable].width * pull
            self.path[variable] = (1 - rates.path_memory) * self.path[variable] + gain * pull
        self.sigma *= math.exp(min(memory / rates.step_damping * (length - 1), 1.0))
        return is_steady

    @kernel
    def _reshape(self, objective: Objective, is_steady: bool) -> bool:
        """Update the covariance. False once it has collapsed, or grown out of all measure."""
        rates, size, is_moving = self.rates, len(self.mean), False
        memory = rates.path_memory
        kept = rates.kept + (not is_steady) * rates.rank_one * memory * (2 - memory)
        for variable in range(size):
            steps, (row, first_other) = (
                self._row(self.steps, variable),
                self._coupling(self.covariance, variable),
            )
            for sample in range(len(steps)):
                self.stretched[sample] = self.stretches[sample] * steps[sample]
            for other in range(first_other, variable + 1):
                learned = rates.rank_many * dot(self.stretched, self._row(self.steps, other))
                followed = rates.rank_one * self.path[variable] * self.path[other]
                row[other] = kept * row[other] + learned + followed
            deviation, width = math.sqrt(row[variable]), objective.axes[variable].width
            if not self.sigma * deviation * width < 1e150:
                return False
            is_moving |= self.sigma * deviation * width > 1e-14 * max(
                abs(self.mean[variable]), 1e-3 * width
            )
            if not self.is_coupled:
                self.factor[variable] = deviation
        return is_moving and (
            not self.is_coupled or cholesky(self.covariance, 0.0, self.factor, size)
        )

    @kernel
    def _row(self, samples: Span[F64], variable: int) -> Vector:
        count = len(self.pulls)
        return samples[variable * count : (variable + 1) * count]

    @kernel
    def _coupling(self, matrix: Span[F64], variable: int) -> tuple[Vector, int]:
        """A variable's row of a matrix, and the first column in use."""
        return matrix[variable * len(self.mean) * self.is_coupled :], variable * (
            not self.is_coupled
        )
