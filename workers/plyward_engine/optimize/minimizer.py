"""Runs restarts of annealing or hill climbing in batches, and polishes what they find."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass

from plyward_engine.native import F64, Span
from plyward_engine.optimize.annealing import Annealer, Annealing
from plyward_engine.optimize.hill_climbing import Climber, HillClimbing
from plyward_engine.optimize.interpreter import LANES
from plyward_engine.optimize.minimum import LISTED_RUNS, Minimum, Run, Trace, TraceRow
from plyward_engine.optimize.objective import Objective, lowest_lane
from plyward_engine.optimize.polish import Polisher
from plyward_engine.optimize.problem import Problem
from plyward_engine.optimize.runs import Runs
from plyward_engine.resumable import UNLIMITED, Search, Steps, StopReason

# Annealing steps for each variable: of a run, and of the first and the longest open-ended round.
_RUN_STEPS = 1_000
_FIRST_ROUND_STEPS = 100
_LONGEST_ROUND_STEPS = 100_000

_SAMPLE_RUNS = -LANES
"""The runs from this number to -1 only sample the formula's scale."""
_NEGLIGIBLE_GAIN = 1e-9


@dataclass(frozen=True)
class Restarts:
    """Which runs to make. A run's number and the seed decide its course."""

    first: int = 0
    count: int | None = None
    """None: rounds of ever longer runs, until a limit is reached or they stop gaining."""
    patience: int = UNLIMITED
    """Open-ended rounds go on for at least this many evaluations after a gain."""


def is_self_tuned(method: Annealing | HillClimbing) -> bool:
    return not any(vars(method).values())


class Minimizer(Search[Minimum]):
    def __init__(
        self,
        problem: Problem,
        method: Annealing | HillClimbing,
        restarts: Restarts,
        seed: int,
        iteration_limit: int,
        *,
        trace: bool = False,
    ) -> None:
        """With `trace`, run 0 is recorded."""
        self._method, self._restarts, self._seed = method, restarts, seed
        self._size = len(problem.variables)
        starts = [math.nan if item.start is None else item.start for item in problem.variables]
        self._start = Span.of(F64, starts)
        self._objective = Objective.of(problem, iteration_limit)
        self._runs = Runs.of(self._size)
        self._polisher = Polisher.of(self._size)
        self._trace = Trace(self._size) if trace else None
        self._listed: list[Run] = []
        self._typical_rise = 0.0
        self._hit_step_limit = False
        super().__init__(iteration_limit)

    @property
    def iterations(self) -> int:
        return self._objective.evaluations

    def report(self) -> Minimum:
        objective = self._objective
        return Minimum(
            tuple(objective.best_point.array.tolist()),
            objective.sign * objective.best_value,
            tuple(self._listed),
            tuple(self._trace.rows) if self._trace else (),
        )

    def _run(self) -> Steps[StopReason]:
        first, count = self._restarts.first, self._restarts.count
        for _ in self._rounds(first) if count is None else self._counted(first, first + count):
            if self._is_on_target():
                break
            yield
        if self._is_on_target():
            return StopReason.TARGET
        if self.iterations >= self.iteration_limit:
            return StopReason.ITERATIONS
        return StopReason.STEP_LIMIT if self._hit_step_limit else StopReason.CONVERGED

    def _is_on_target(self) -> bool:
        return self._objective.best_value <= self._objective.target

    def _counted(self, first: int, end: int) -> Steps[None]:
        for number in range(first, end, LANES):
            count = min(LANES, end - number)
            yield from self._batch(number, count, _RUN_STEPS)
            for lane in range(count):
                value, steps = self._runs.best_values[lane], self._runs.steps[lane]
                if is_self_tuned(self._method):
                    value = yield from self._polish(lane)
                self._hit_step_limit |= steps == self._method.max_steps
                if number + lane < LISTED_RUNS:
                    start = self._runs.starts.array.reshape(LANES, -1)[lane].tolist()
                    self._listed.append(Run(tuple(start), self._objective.sign * value, steps))

    def _rounds(self, first: int) -> Steps[None]:
        """Each round is half as long again as the last. Small budgets get fewer runs at once."""
        affordable = self.iteration_limit // (2 * self._size)
        count = min(max(affordable // _FIRST_ROUND_STEPS, 1), LANES)
        steps = min(max(affordable, 1), _FIRST_ROUND_STEPS)
        record, gained_at = math.inf, 0
        for number in itertools.count(first, count):
            yield from self._batch(number, count, steps)
            yield from self._polish(lowest_lane(Span.of(F64, self._runs.best_values), count))
            best = self._objective.best_value
            if best < record - _NEGLIGIBLE_GAIN * max(abs(best), 1e-3 * self._typical_rise) or (
                record == math.inf > best
            ):
                record, gained_at = best, self.iterations
            if self.iterations - gained_at > max(self._restarts.patience, 20 * gained_at):
                return
            steps = min(steps + (steps + 1) // 2, _LONGEST_ROUND_STEPS)

    def _batch(self, first: int, count: int, steps_per_variable: int) -> Steps[None]:
        objective, runs = self._objective, self._runs
        stepper: Annealer | Climber
        if isinstance(self._method, HillClimbing):
            stepper = Climber.of(self._method, self._size)
        else:
            if not (self._typical_rise or self._method.initial_temperature):
                self._typical_rise = self._sample_rise()
            steps = steps_per_variable * self._size
            stepper = Annealer.of(self._method, self._size, self._typical_rise, steps)
        runs.begin(objective, self._seed, first, count, self._start)
        if self._trace and first == 0:
            yield from self._traced(stepper, self._trace)
        else:
            yield from self._finish(lambda pause_at: stepper.advance(objective, runs, pause_at))

    def _sample_rise(self) -> float:
        """By how much the value typically changes when one variable is drawn anew."""
        count = min(LANES, self.iteration_limit // 4)
        self._runs.begin(self._objective, self._seed, _SAMPLE_RUNS, count, self._start)
        values = sorted(value for value in self._runs.values[:count] if value < math.inf)
        spread = values[len(values) * 3 // 4] - values[len(values) // 4] if values else 0.0
        return spread / math.sqrt(self._size) if 1e-300 < spread < math.inf else 1.0

    def _traced(self, stepper: Annealer | Climber, trace: Trace) -> Steps[None]:
        objective, runs = self._objective, self._runs
        points = objective.interpreter.registers.array.reshape(-1, LANES)[: self._size]
        step_cost = runs.count * (1 if isinstance(stepper, Annealer) else 2 * self._size)
        ended, next_row_at = False, self.iterations
        while True:
            if ended or self.iterations >= next_row_at or self._is_on_target():
                temperature = stepper.temperature if isinstance(stepper, Annealer) else None
                value = objective.sign * runs.values[0]
                trace.add(TraceRow(runs.steps[0], tuple(points[:, 0].tolist()), value, temperature))
                next_row_at = self.iterations + trace.stride * step_cost
            if ended:
                return
            if not objective.goes_on(self._pause_at):
                yield
            ended = stepper.advance(objective, runs, min(next_row_at, self._pause_at))

    def _polish(self, lane: int) -> Steps[float]:
        objective, runs, polisher = self._objective, self._runs, self._polisher
        polisher.begin(objective, runs.best_points, lane, runs.best_values[lane])
        yield from self._finish(lambda pause_at: polisher.advance(objective, pause_at))
        return polisher.value

    def _finish(self, advance: Callable[[int], bool]) -> Steps[None]:
        while not advance(self._pause_at):
            yield
