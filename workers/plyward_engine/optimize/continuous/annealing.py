"""Annealing's moves for a formula."""

import math

from plyward_engine.formulas.interpreter import LANES
from plyward_engine.native import F64, Span, Struct, kernel
from plyward_engine.native.bits import float_from_bits
from plyward_engine.native.random import draw, fraction
from plyward_engine.optimize.continuous.objective import Lanes, Objective
from plyward_engine.optimize.continuous.runs import Runs
from plyward_engine.optimize.schedule import Annealing, Schedule, tolerated_rise

_COOLING = 1e-3
"""A tuned schedule ends at this fraction of its first temperature."""


class Annealer(Struct):
    runs: Runs
    schedule: Schedule
    accepted: Lanes  # 1 or 0
    previous: Span[F64]  # [variable, lane]: what a rejected move restores
    step: F64  # 0 for steps that are tuned to each variable's range

    @staticmethod
    def of(given: Annealing, runs: Runs, typical_rise: float, usual_steps: int) -> "Annealer":
        return Annealer(
            runs=runs,
            schedule=Schedule.of(given, typical_rise, typical_rise * _COOLING, usual_steps),
            previous=Span.zeros(F64, len(runs.first_point.array) * LANES),
            step=given.step or 0,
        )

    @kernel
    def ask(self, objective: Objective) -> int:
        if not self.runs.have_begun:
            return self.runs.place(objective)
        if self.schedule.has_ended():
            return 0
        first, end = self._moving(objective)
        for variable in range(first, end):
            self._propose(objective, variable)
        return self.runs.count

    @kernel
    def tell(self, objective: Objective) -> None:
        runs, temperature = self.runs, self.schedule.temperature
        if not runs.have_begun:
            runs.begin(objective)
            return
        position, runs.draws = runs.draws, runs.draws + 1
        for lane in range(runs.count):
            old, new = runs.values[lane], objective.values[lane]
            accepted = new <= old + tolerated_rise(temperature, draw(runs.streams[lane], position))
            self.accepted[lane], runs.values[lane] = accepted, new if accepted else old
            runs.steps[lane] += 1
        first, end = self._moving(objective)
        for variable in range(first, end):
            row, previous = objective.row(variable), self.previous[variable * LANES :]
            for lane in range(runs.count):
                row[lane] = row[lane] if self.accepted[lane] else previous[lane]
        runs.keep_bests(objective)
        self.schedule.cool()

    @kernel
    def _moving(self, objective: Objective) -> tuple[int, int]:
        """A given step moves every variable. Tuned steps move one at a time, in turn."""
        first = 0 if self.step else self.schedule.steps % len(objective.axes)
        return first, len(objective.axes) if self.step else first + 1

    @kernel
    def _propose(self, objective: Objective, variable: int) -> None:
        row, previous, runs = objective.row(variable), self.previous[variable * LANES :], self.runs
        axis, step, position = objective.axes[variable], self.step, runs.draws
        lower, upper, width = axis.lower, axis.upper, axis.width
        least = 0.5 * axis.is_integer  # so that a whole number always moves
        runs.draws += 1
        for lane in range(runs.count):
            bits = draw(runs.streams[lane], position)
            # Tuned steps reach across the range times 2^-n, for a random n that is mostly small.
            halvings = (bits >> 53 & 31) * (bits >> 58 & 31) >> 6
            reach = step if step else width * float_from_bits(1022 - halvings << 52)
            move = reach * (2 * fraction(bits) - 1)
            previous[lane] = row[lane]
            row[lane] = min(max(row[lane] + move + math.copysign(least, move), lower), upper)
