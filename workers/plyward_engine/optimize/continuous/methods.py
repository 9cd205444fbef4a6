"""One run of each global method, and of the local one, sized for the problem."""

import enum
import math

import numpy as np

from plyward_engine.formulas.interpreter import LANES
from plyward_engine.optimize.continuous.algebra import Array
from plyward_engine.optimize.continuous.annealing import Annealer
from plyward_engine.optimize.continuous.cma import Cma
from plyward_engine.optimize.continuous.evaluator import Evaluator, Found, spread
from plyward_engine.optimize.continuous.evolution import Evolution
from plyward_engine.optimize.continuous.population import Population
from plyward_engine.optimize.continuous.runs import Runs
from plyward_engine.optimize.schedule import Annealing
from plyward_engine.resumable import Steps

_FIRST_STEPS = 100
"""Of annealing, for each variable."""
_MOST_STEPS = 100_000
_LARGEST_POPULATION = 2048
_MOST_NUMBERS = 500_000
"""In a population."""


class Method(enum.Enum):
    """The API's `MinimizeAlgorithm` has the same names."""

    PORTFOLIO = enum.auto()
    LOCAL = enum.auto()
    ANNEALING = enum.auto()
    CMA_ES = enum.auto()
    DIFFERENTIAL_EVOLUTION = enum.auto()


class Methods:
    """A run's `number` decides its course, and 0 begins at the given start. `growth` is how many
    runs of the method came before: each is longer, or has a larger population, than the last."""

    def __init__(self, evaluator: Evaluator, seed: int) -> None:
        self._evaluator, self._seed, self._size = evaluator, seed, evaluator.size
        self._axes, self._is_frugal = evaluator.axes, evaluator.is_frugal
        self.typical_spread = 1.0
        self.last_start = self._axes["start"]

    def survey(self) -> Steps[None]:
        """Learn the scale of the objective, and of each constraint, from random points."""
        evaluator = self._evaluator
        count = min(8 if self._is_frugal else LANES, evaluator.objective.tally.limit // 4)
        if count:
            sample = yield from evaluator.sample(self._scatter(self._random(-1), count))
            self.typical_spread = spread(sample.plain_values)
            evaluator.constraints["scale"] = [1 / spread(row) for row in sample.excesses.T]
        evaluator.objective.linear_penalty = 2 * self.typical_spread

    @property
    def typical_rise(self) -> float:
        """By how much the value changes when one variable is drawn anew."""
        return self.typical_spread / math.sqrt(self._size)

    def run(self, method: Method, number: int, growth: int) -> Steps[Found]:
        if method is Method.ANNEALING:
            return self._anneal(number, growth)
        if method is Method.LOCAL:
            return self._pick_start(number, growth)
        return self._evolve(method, number, growth)

    def _pick_start(self, number: int, growth: int) -> Steps[Found]:
        """The best of a few points. Nothing says how large a variable with no bounds is, so it is
        drawn from all magnitudes."""
        random, axes = self._random(number), self._axes
        is_given = number == 0 and not np.isnan(axes["start"]).all()
        count = 1 if is_given else min(4 if self._is_frugal else LANES, 4 << min(growth, 3))
        points = self._scatter(random, count)
        if growth and (is_open := axes["upper"] / 2 - axes["lower"] / 2 > axes["width"]).any():
            is_hinted = (np.abs(axes["start"]) > 0) & (growth % 4 > 0)
            decades = random.normal(
                0, np.where(is_hinted, 0.25, 1.0) * (1 + growth % 3), points.shape
            )
            signs = np.where(random.random(points.shape) < np.where(is_hinted, 0.1, 0.35), -1, 1)
            anchors = np.where(is_hinted, axes["start"], 1.0)
            origins = np.where(is_hinted, 0.0, self._evaluator.clamped(np.zeros(self._size)))
            with np.errstate(over="ignore"):
                wide = (origins + signs * anchors * 10**decades).clip(-1e300, 1e300)
            points = np.where(is_open & (wide == self._evaluator.clamped(wide)), wide, points)
        points[0] = self._begin_at(number, points[0])
        values = (yield from self._evaluator.sample(points)).values
        self.last_start = points[values.argmin()]
        return Found(self.last_start, values.min())

    def _anneal(self, number: int, growth: int) -> Steps[Found]:
        """Small budgets get fewer runs at once, and shorter ones."""
        affordable = self._evaluator.objective.tally.limit // (2 * self._size)
        count = 1 if self._is_frugal else LANES if self._size <= 20 else 8
        steps = min(int(_FIRST_STEPS * 1.5 ** min(growth, 20)), _MOST_STEPS, max(affordable, 1))
        runs = Runs.of(self._size, self._seed, range(number, number + count))
        annealer = Annealer.of(Annealing(), runs, self.typical_rise, steps * self._size)
        yield from self._evaluator.run(annealer)
        values = annealer.runs.best_values[:count]
        return Found(runs.best_points.array.reshape(count, -1)[np.argmin(values)], min(values))

    def _evolve(self, method: Method, number: int, growth: int) -> Steps[Found]:
        random, size = self._random(number), self._size
        if method is Method.CMA_ES:
            least = 4 + int(3 * math.log(size)) if self._is_frugal else LANES
            count = least * (2 if self._is_frugal else 3) ** min(growth, 9)
        else:
            count = (20 if self._is_frugal else LANES) << min(growth, 10) // 2
        count = min(count, _LARGEST_POPULATION, _MOST_NUMBERS // size)
        population = Population.of(size, count, int(random.integers(2**62)))
        stepper: Cma | Evolution
        if method is Method.CMA_ES:
            self.last_start = self._begin_at(number, self._scatter(random, 1, 0.2)[0])
            objective = self._evaluator.objective
            if self._is_frugal and objective.is_racing and number and not growth:
                self.last_start = objective.best_point.array  # go on from the first descent
            stepper = Cma.of(population, self.last_start, 0.2)
        else:
            members = self._scatter(random, count)
            self.last_start = members[0] = self._begin_at(number, members[0])
            stepper = Evolution.of(population, members)
        yield from self._evaluator.run(stepper)
        return Found(population.best_point.array, stepper.population.best_value)

    def _begin_at(self, number: int, drawn: Array) -> Array:
        starts = self._axes["start"]
        return drawn if number else np.where(np.isnan(starts), drawn, starts)

    def _scatter(self, random: np.random.Generator, count: int, margin: float = 0.0) -> Array:
        places = random.uniform(margin, 1 - margin, (count, self._size))
        return self._evaluator.clamped(self._axes["low"] + self._axes["width"] * places)

    def _random(self, number: int) -> np.random.Generator:
        return np.random.Generator(np.random.Philox(key=self._seed % 2**64 << 64 | number % 2**64))
