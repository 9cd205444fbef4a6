"""Simulated annealing (Kirkpatrick, Gelatt and Vecchi, 1983), with geometric cooling."""

import math
from dataclasses import dataclass

from plyward_engine.errors import InputError, check_positive
from plyward_engine.native import F64, I64, Span, Struct, kernel
from plyward_engine.native.bits import float_from_bits
from plyward_engine.native.random import draw, fraction
from plyward_engine.optimize.elementary import LARGEST_EXPONENT, exponential
from plyward_engine.optimize.interpreter import LANES
from plyward_engine.optimize.objective import Lanes, Objective
from plyward_engine.optimize.runs import Runs
from plyward_engine.resumable import UNLIMITED

_USUAL_COOLING = 1e-3
"""A tuned schedule ends at this fraction of its first temperature."""


@dataclass(frozen=True)
class Annealing:
    """What is given is followed exactly, and the rest is tuned."""

    initial_temperature: float | None = None
    cooling_rate: float | None = None
    step: float | None = None
    max_steps: int | None = None
    min_temperature: float | None = None

    def __post_init__(self) -> None:
        check_positive("annealing", vars(self))
        if self.cooling_rate and self.cooling_rate >= 1:
            raise InputError("annealing.cooling_rate", "must be below 1")
        if (self.min_temperature or 0) > (self.initial_temperature or math.inf):
            raise InputError("annealing.min_temperature", "is above the initial temperature")


class Annealer(Struct):
    accepted: Lanes  # 1 or 0
    previous: Span[F64]  # [variable, lane]: what a rejected move restores
    temperature: F64
    cooling_rate: F64
    min_temperature: F64
    step: F64  # 0 for steps that are tuned to each variable's range
    steps: I64
    max_steps: I64

    @staticmethod
    def of(given: Annealing, variables: int, typical_rise: float, usual_steps: int) -> "Annealer":
        """Fill in the schedule, starting where a typical rise in value is likely to be taken."""
        first = given.initial_temperature or max(typical_rise, 10 * (given.min_temperature or 0))
        last = given.min_temperature or first * _USUAL_COOLING
        cooling_rate = given.cooling_rate or (last / first) ** (
            1 / (given.max_steps or usual_steps)
        )
        return Annealer(
            previous=Span.zeros(F64, variables * LANES),
            temperature=first,
            cooling_rate=min(cooling_rate, math.nextafter(1, 0)),
            min_temperature=given.min_temperature or (0 if given.max_steps else last),
            step=given.step or 0,
            max_steps=min(given.max_steps or UNLIMITED, UNLIMITED),
        )

    @kernel
    def advance(self, objective: Objective, runs: Runs, pause_at: int) -> bool:
        """Step until `pause_at` evaluations. Returns whether the schedule has ended."""
        while self.temperature >= self.min_temperature and self.steps < self.max_steps:
            if not objective.goes_on(pause_at):
                return False
            # A given step moves every variable. Tuned steps move one at a time, in turn.
            first = 0 if self.step else self.steps % len(objective.axes)
            end = len(objective.axes) if self.step else first + 1
            for variable in range(first, end):
                self._propose(objective, runs, variable)
            objective.evaluate(runs.count)
            self._judge(objective, runs)
            for variable in range(first, end):
                row, previous = objective.row(variable), self.previous[variable * LANES :]
                for lane in range(runs.count):
                    row[lane] = row[lane] if self.accepted[lane] else previous[lane]
            runs.keep_bests(objective)
            self.temperature *= self.cooling_rate
            self.steps += 1
        return True

    @kernel
    def _propose(self, objective: Objective, runs: Runs, variable: int) -> None:
        row, previous = objective.row(variable), self.previous[variable * LANES :]
        axis, step, position = objective.axes[variable], self.step, runs.draws
        lower, upper, width = axis.lower, axis.upper, axis.width
        runs.draws += 1
        for lane in range(runs.count):
            bits = draw(runs.streams[lane], position)
            # Tuned steps reach across the range times 2^-n, for a random n that is mostly small.
            halvings = (bits >> 53 & 31) * (bits >> 58 & 31) >> 6
            reach = step if step else width * float_from_bits(1022 - halvings << 52)
            previous[lane] = row[lane]
            row[lane] = min(max(row[lane] + reach * (2 * fraction(bits) - 1), lower), upper)

    @kernel
    def _judge(self, objective: Objective, runs: Runs) -> None:
        """Accept a rise of delta with probability exp(-delta / T)."""
        temperature, position = self.temperature, runs.draws
        runs.draws += 1
        for lane in range(runs.count):
            old, new = runs.values[lane], objective.values[lane]
            exponent = (old - new) / temperature if new > old else 0.0
            chance = exponential(max(exponent, -LARGEST_EXPONENT))
            accepted = fraction(draw(runs.streams[lane], position)) < chance
            self.accepted[lane] = accepted
            runs.values[lane] = new if accepted else old
            runs.steps[lane] += 1
