"""The search for a quadratic problem's best assignments."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plyward_engine.native import F64, I32, Span
from plyward_engine.optimize.binary.flips import Flipper
from plyward_engine.optimize.binary.keep import Keep
from plyward_engine.optimize.binary.problem import QuadraticProblem
from plyward_engine.optimize.minimum import Run, Solution
from plyward_engine.optimize.restarts import PacedAnnealer, Plan
from plyward_engine.optimize.schedule import Annealing, Schedule
from plyward_engine.resumable import Steps

_WARM_START = 0.4
"""Runs from a given start begin at this fraction of the usual temperature."""


class QuadraticSearch(PacedAnnealer):
    """A step is a sweep, and an iteration is one variable's offer of a flip."""

    def __init__(self, problem: QuadraticProblem, given: Annealing, plan: Plan) -> None:
        super().__init__(problem, given, plan)
        self._problem, self._size = problem, len(problem.linear)
        couplings = problem.couplings
        starts, others = (
            part.astype(np.int32, copy=False) for part in (couplings.indptr, couplings.indices)
        )
        self._flipper = Flipper.over(
            Span.over(I32, starts), Span.over(I32, others), Span.over(F64, couplings.data)
        )
        self._keep = Keep.of(self._size, problem.solutions)
        self._known: dict[int, Solution] = {}  # by hash
        self._explored: set[int] = set()

    def _solutions(self) -> tuple[Solution, ...]:
        hashes = self._keep.hashes.array.tolist()
        self._known = {
            hashes[slot]: self._known.get(hashes[slot]) or self._solution(self._kept(slot))
            for slot in np.flatnonzero(self._keep.energies.array < math.inf).tolist()
        }
        return tuple(sorted(self._known.values(), key=lambda kept: self._sign * kept.value))

    def _begin(self, number: int, steps: int) -> Steps[Schedule]:
        """With a start, every other run begins from it, or from the best since."""
        yield from self._explore_neighbours()
        problem, flipper, seed = self._problem, self._flipper, self._stream(number)
        is_warm = problem.start is not None and number % 2 == 0
        if is_warm and (self._plan.runs or self._tally.best == math.inf):
            values = problem.start
        elif is_warm:
            values = self._kept(int(self._keep.energies.array.argmin()))
        else:
            values = self._values(np.random.default_rng(seed % 2**64).integers(2, size=self._size))
        self._load(values, seed)
        self._keep.consider(flipper.steps, flipper.energy, self._tally)
        hot, cold = problem.temperatures
        hot = max(_WARM_START * hot, cold) if is_warm else hot
        flipper.schedule = Schedule.of(self._given, hot, cold, steps)
        return flipper.schedule

    def _batch(self, numbers: range) -> Steps[Iterable[Run]]:
        runs = yield from super()._batch(numbers)
        yield from self._explore_neighbours()
        return runs

    def _advance(self, pause_at: int) -> bool:
        return self._flipper.advance(self._tally, self._keep, pause_at)

    @property
    def _run_value(self) -> float:
        return self._flipper.least_energy

    @property
    def _step_iterations(self) -> int:
        return self._size

    def _explore_neighbours(self) -> Steps[None]:
        """The runners-up are often a flip away from one another."""
        keep = self._keep
        while self._problem.solutions > 1:
            kept = zip(keep.energies.array.tolist(), keep.hashes.array.tolist(), strict=True)
            new = [
                (energy, hashed, slot)
                for slot, (energy, hashed) in enumerate(kept)
                if hashed not in self._explored
            ]
            if not new or min(new)[0] == math.inf:
                return
            _, hashed, slot = min(new)
            self._explored.add(hashed)
            self._load(self._kept(slot), 0)
            self._offer_cheapest_flips()
            self._tally.iterations = min(self.iterations + self._size, self.iteration_limit)
            if not self._tally.goes_on(self._pause_at):
                yield

    def _offer_cheapest_flips(self) -> None:
        flipper, count = self._flipper, min(self._problem.solutions, self._size)
        steps = flipper.steps.array
        rises = (steps * flipper.fields.array)[: self._size]
        for variable in np.argpartition(rises, count - 1)[:count].tolist():
            steps[variable] *= -1
            self._keep.consider(flipper.steps, flipper.energy + rises[variable], self._tally)
            steps[variable] *= -1

    def _load(self, values: Any, seed: int) -> None:
        problem, flipper = self._problem, self._flipper
        fields = flipper.fields.array[: self._size] = problem.fields(values)
        flipper.steps.array[: self._size] = 1 + problem.low - 2 * values
        flipper.begin(seed, problem.energy(values, fields))

    def _kept(self, slot: int) -> NDArray[np.int8]:
        return self._values(self._keep.are_high.array.reshape(-1, self._size)[slot])

    def _values(self, are_high: NDArray[Any]) -> NDArray[np.int8]:
        return np.where(are_high, np.int8(1), np.int8(self._problem.low))

    def _solution(self, values: NDArray[np.int8]) -> Solution:
        energy = self._problem.energy(values, self._problem.fields(values))
        return Solution(self._sign * energy + 0.0, values)
