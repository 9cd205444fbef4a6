"""How every minimiser restarts, and when it stops."""

import itertools
import math
import time
from abc import abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from plyward_engine.native.random import draw
from plyward_engine.optimize.minimum import LISTED_RUNS, Minimum, Run, Solution, Trace
from plyward_engine.optimize.problem import Problem
from plyward_engine.optimize.schedule import Annealing, Schedule
from plyward_engine.optimize.tally import Tally
from plyward_engine.resumable import UNLIMITED, Search, Steps, StopReason

USUAL_STEPS = 1_000
"""Of an annealing run, for each variable, when the number of runs is given."""

_RUN_NUMBERS_APART = 2**48
_NEGLIGIBLE_GAIN = 1e-9
_FIRST_STEPS = 8
_PROBING_SHARE = 0.1
"""Of the budget, for short runs before the long one."""
_REPEATS = 6
"""Runs of growing length that end at one value this often have found the minimum."""


@dataclass(frozen=True)
class Plan:
    """One part's share of a search. The seed and a run's number decide the run's course."""

    seed: int = 0
    iteration_limit: int = UNLIMITED
    seconds: float | None = None
    runs: range | None = None
    """None: as many as the budget allows, unless they stop gaining."""
    part: int = 0


class Restarter(Search[Minimum]):
    _batch_size = 1
    """How many runs are made side by side."""

    def __init__(self, problem: Problem, plan: Plan) -> None:
        self._plan, self._sign = plan, problem.sign
        target = None if problem.target is None else problem.sign * problem.target
        self._tally = Tally.of(plan.iteration_limit, target)
        self._trace: Trace | None = None
        self._listed: list[Run] = []
        self._hit_step_limit = False
        self._record = math.inf
        self._began = time.perf_counter()
        super().__init__(plan.iteration_limit)

    @property
    def iterations(self) -> int:
        return self._tally.iterations

    def report(self) -> Minimum:
        trace = tuple(self._trace.rows) if self._trace else ()
        history = self._tally.history(self._sign)
        return Minimum(self._solutions(), history, tuple(self._listed), trace)

    @abstractmethod
    def _solutions(self) -> tuple[Solution, ...]:
        """The best so far, with values worked out afresh."""

    @abstractmethod
    def _batch(self, numbers: range) -> Steps[Iterable[Run]]:
        """Make these runs, of the usual length."""

    @abstractmethod
    def _rounds(self, first_number: int) -> Steps[None]:
        """Make runs until they stall."""

    def _run(self) -> Steps[StopReason]:
        runs, tally = self._plan.runs, self._tally
        for _ in (
            self._counted(runs) if runs else self._rounds(self._plan.part * _RUN_NUMBERS_APART)
        ):
            if tally.best <= tally.target:
                break
            yield
        if tally.best <= tally.target:
            return StopReason.TARGET
        if self.iterations >= self.iteration_limit:
            return StopReason.ITERATIONS
        return StopReason.STEP_LIMIT if self._hit_step_limit else StopReason.CONVERGED

    def _counted(self, runs: range) -> Steps[None]:
        for first in range(0, len(runs), self._batch_size):
            numbers = runs[first : first + self._batch_size]
            made = yield from self._batch(numbers)
            self._listed += itertools.islice(made, max(LISTED_RUNS - numbers.start, 0))

    def _finish(self, advance: Callable[[int], bool]) -> Steps[None]:
        """`advance` works until the given iteration, and returns whether it has ended."""
        while not advance(self._pause_at):
            yield

    def _has_gained(self, noise: float) -> bool:
        """Whether the best has fallen since this was last asked. `noise` is a value near zero."""
        best = self._tally.best
        has_gained = best < self._record - _NEGLIGIBLE_GAIN * max(abs(best), noise)
        self._record = best if has_gained else self._record
        return has_gained

    @property
    def _may_stall(self) -> bool:
        """A target is sought for as long as the budget allows."""
        return self._tally.target == -math.inf

    def _stream(self, number: int) -> int:
        return draw(self._plan.seed, number)


class PacedAnnealer(Restarter):
    """For problems that one long run solves best.

    Short runs of doubling length come first: they give an early answer, and settle an easy problem.
    Then one run cools at the pace that just fills the budget.
    """

    def __init__(self, problem: Problem, given: Annealing, plan: Plan) -> None:
        self._given = given
        super().__init__(problem, plan)

    @abstractmethod
    def _begin(self, number: int, steps: int) -> Steps[Schedule]:
        """Set up a run of about so many steps, and return the schedule that it will follow."""

    @abstractmethod
    def _advance(self, pause_at: int) -> bool:
        """Go on with the run, and return whether it has ended."""

    @property
    @abstractmethod
    def _run_value(self) -> float:
        """The least that the run has reached."""

    @property
    @abstractmethod
    def _step_iterations(self) -> int: ...

    def _batch(self, numbers: range) -> Steps[Iterable[Run]]:
        schedule = yield from self._begin(numbers.start, USUAL_STEPS)
        yield from self._finish(self._advance)
        self._hit_step_limit |= schedule.steps == self._given.max_steps
        return [Run((), self._sign * self._run_value, schedule.steps)]

    def _rounds(self, first_number: int) -> Steps[None]:
        # With a target, time is what counts, so runs stay short for longer.
        share, repeats = _PROBING_SHARE if self._may_stall else 0.4, 0
        for doublings, number in enumerate(itertools.count(first_number)):
            if (spent := self._spent()) < share / 2 or not doublings:
                yield from self._begin(number, _FIRST_STEPS << doublings)
                yield from self._finish(self._advance)
            else:
                steps = self.iterations * max(1 / spent - 1, 0) / self._step_iterations
                yield from self._paced((yield from self._begin(number, int(steps) + 1)))
            is_record = self._run_value - self._tally.best <= _NEGLIGIBLE_GAIN * abs(
                self._tally.best
            )
            repeats = 0 if self._has_gained(0.0) else repeats + is_record
            if repeats >= _REPEATS and self._may_stall:
                return

    def _spent(self) -> float:
        """The fraction of the budget."""
        by_time = (time.perf_counter() - self._began) / (self._plan.seconds or math.inf)
        return max(by_time, self.iterations / self.iteration_limit)

    def _paced(self, schedule: Schedule) -> Steps[None]:
        """The last few hundredths of the budget are left for the run to settle."""
        steps = max((self.iteration_limit - self.iterations) // self._step_iterations, 1)
        schedule.end_in(most_steps := steps - min(steps // 2, 2 + steps // 100))
        if not self._plan.seconds:
            yield from self._finish(self._advance)
            return
        ends_at, rate = self._began + 0.97 * self._plan.seconds, 0.0
        before, iterations = time.perf_counter(), self.iterations
        while not self._advance(self._pause_at):
            yield
            now = time.perf_counter()
            latest = (self.iterations - iterations) / (now - before) / self._step_iterations
            rate = 0.9 * rate + 0.1 * latest if rate else latest
            before, iterations = now, self.iterations
            schedule.end_in(max(min(int(rate * (ends_at - now)), most_steps - schedule.steps), 0))
