"""The search for a formula's minimum: runs of its methods, each followed by a polish."""

import itertools
import math
import time
from collections.abc import Iterable

from plyward_engine.formulas.interpreter import LANES
from plyward_engine.optimize.continuous.annealing import Annealer
from plyward_engine.optimize.continuous.evaluator import Evaluator, Found
from plyward_engine.optimize.continuous.hill_climbing import Climber, HillClimbing
from plyward_engine.optimize.continuous.methods import Method, Methods
from plyward_engine.optimize.continuous.polish import polish
from plyward_engine.optimize.continuous.portfolio import Portfolio
from plyward_engine.optimize.continuous.problem import FormulaProblem
from plyward_engine.optimize.continuous.runs import Runs
from plyward_engine.optimize.minimum import Run, Solution, Trace, TraceRow
from plyward_engine.optimize.restarts import USUAL_STEPS, Plan, Restarter
from plyward_engine.optimize.schedule import Annealing
from plyward_engine.resumable import Steps

Stepwise = Annealing | HillClimbing
"""The methods whose runs can be set in detail, and traced."""

_PATIENCE = 0.1
"""A search gives up after this share of its time, at least, has brought no gain."""
_LEAST_ROUNDS = 24


class Minimizer(Restarter):
    def __init__(
        self, problem: FormulaProblem, method: Method | Stepwise, plan: Plan, *, trace: bool = False
    ) -> None:
        """With `trace`, run 0 is recorded."""
        super().__init__(problem, plan)
        self._method = method
        self._evaluator = evaluator = Evaluator(problem, self._tally, lambda: self._pause_at)
        self._objective, self._tally = evaluator.objective, evaluator.objective.tally
        self._methods = Methods(evaluator, plan.seed)
        self._trace = Trace(evaluator.size) if trace else None
        self._batch_size = 1 if isinstance(method, Method) else LANES
        self._has_surveyed = False

    def _solutions(self) -> tuple[Solution, ...]:
        best = self._objective
        point = best.best_point.array.copy()
        return (Solution(self._sign * best.best_value, point, best.best_violation),)

    def _rounds(self, first_number: int) -> Steps[None]:
        method = self._method if isinstance(self._method, Method) else Method.ANNEALING
        portfolio = Portfolio(method, self._evaluator)
        patience = _PATIENCE * (self._plan.seconds or math.inf)
        spent_at_gain, gained_at = 0.0, time.thread_time()
        yield from self._survey()
        if self._trace and not first_number:
            yield from self._batch(range(1))
        self._objective.is_racing = True
        for rounds, number in enumerate(itertools.count(first_number, LANES)):
            method, before = portfolio.next_method(), self.iterations
            # Other parts are making the small runs.
            growth = portfolio.runs[method] + min(self._plan.part, 3)
            found = yield from self._methods.run(method, number, growth)
            # Where evaluations are scarce, a slow descent is left for CMA-ES to better.
            is_brief = self._evaluator.is_frugal and self._method is Method.PORTFOLIO
            yield from polish(self._evaluator, found, is_brief=is_brief)
            self._adapt_penalty(found)
            has_gained = self._has_gained(1e-6 * self._methods.typical_spread)
            portfolio.note_run(method, self.iterations - before, has_gained=has_gained)
            spent = sum(portfolio.spent.values())
            if has_gained:
                spent_at_gain, gained_at = spent, time.thread_time()
            has_stalled = time.thread_time() - gained_at > patience and spent > 11 * spent_at_gain
            if has_stalled and rounds >= _LEAST_ROUNDS and self._may_stall:
                return

    def _batch(self, numbers: range) -> Steps[Iterable[Run]]:
        method, size = self._method, self._evaluator.size
        if isinstance(method, Method):
            return [(yield from self._one_run(method, numbers.start))]
        runs = Runs.of(size, self._plan.seed, numbers)
        stepper: Annealer | Climber
        is_given = isinstance(method, HillClimbing) or method.initial_temperature
        if len(self._evaluator.constraints) or not is_given:
            yield from self._survey()
        if isinstance(method, HillClimbing):
            stepper = Climber.of(method, runs)
        else:
            stepper = Annealer.of(method, runs, self._methods.typical_rise, USUAL_STEPS * size)
        if self._trace and numbers.start == 0:
            yield from self._traced(stepper, self._trace)
        else:
            yield from self._evaluator.run(stepper)
        runs, made = stepper.runs, []
        starts, ends = (span.array.reshape(-1, size) for span in (runs.starts, runs.best_points))
        for lane in range(len(numbers)):
            found = Found(ends[lane], runs.best_values[lane])
            if is_self_tuned(method):
                found = yield from polish(self._evaluator, found)
            self._hit_step_limit |= runs.steps[lane] == method.max_steps
            made.append(
                Run(tuple(starts[lane].tolist()), self._sign * found.value, runs.steps[lane])
            )
        return made

    def _one_run(self, method: Method, number: int) -> Steps[Run]:
        yield from self._survey()
        before = self.iterations
        found = yield from self._methods.run(method, number, number * (method is Method.LOCAL))
        found = yield from polish(self._evaluator, found)
        start = tuple(self._methods.last_start.tolist())
        return Run(start, self._sign * found.value, self.iterations - before)

    def _survey(self) -> Steps[None]:
        if not self._has_surveyed:
            self._has_surveyed = True
            yield from self._methods.survey()

    def _adapt_penalty(self, found: Found) -> None:
        """A penalty is too weak if breaking the constraints pays, and is otherwise eased."""
        best, usual = self._tally.best, self._methods.typical_spread
        pays = found.value < best - 1e-6 * abs(best) if best < math.inf else True
        penalty = self._objective.linear_penalty * (3.0 if pays else 0.8)
        self._objective.linear_penalty = min(max(penalty, 1e-9 * usual), 1e12 * usual, 1e300)

    def _traced(self, stepper: Annealer | Climber, trace: Trace) -> Steps[None]:
        runs = stepper.runs
        step_cost = runs.count * (1 if isinstance(stepper, Annealer) else 2 * self._evaluator.size)
        until, has_ended = self.iterations + runs.count, False

        def add_row() -> None:
            temperature = stepper.schedule.temperature if isinstance(stepper, Annealer) else None
            point = tuple(runs.first_point.array.tolist())
            trace.add(TraceRow(runs.steps[0], point, self._sign * runs.values[0], temperature))

        try:
            while not has_ended:
                has_ended = yield from self._evaluator.run(stepper, until)
                add_row()
                until = self.iterations + trace.stride * step_cost
        finally:
            if runs.have_begun:
                add_row()


def is_self_tuned(method: Stepwise) -> bool:
    return not any(vars(method).values())
