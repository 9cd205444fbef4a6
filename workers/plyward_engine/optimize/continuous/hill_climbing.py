"""Steepest-descent hill climbing: look one step along each axis, both ways, and take the best."""

from dataclasses import dataclass

import numpy as np

from plyward_engine.errors import check_positive
from plyward_engine.formulas.interpreter import LANES
from plyward_engine.native import F64, I64, Struct, kernel
from plyward_engine.optimize.continuous.objective import Lanes, Objective
from plyward_engine.optimize.continuous.runs import Counts, Runs
from plyward_engine.resumable import UNLIMITED

# Tuned steps are fractions of each variable's range, halved whenever no neighbour is better.
_FIRST_FRACTION = 0.02
_LAST_FRACTION = 1e-9
_USUAL_STEPS = 100
"""For each variable, when a polish follows."""


@dataclass(frozen=True)
class HillClimbing:
    """What is given is followed exactly, and the rest is tuned."""

    step: float | None = None
    max_steps: int | None = None

    def __post_init__(self) -> None:
        check_positive("hill_climbing", vars(self))


class Climber(Struct):
    runs: Runs
    fractions: Lanes  # 0 once a run has stopped
    homes: Lanes
    lowest: Lanes  # of the neighbours seen in this step
    directions: Counts  # where `lowest` was: 2 * variable, plus 1 for downwards
    direction: I64  # the next to look in
    step: F64  # 0 for tuned steps
    max_steps: I64
    climbing: I64

    @staticmethod
    def of(given: HillClimbing, runs: Runs) -> "Climber":
        usual_steps = UNLIMITED if given.step else _USUAL_STEPS * len(runs.first_point.array)
        steps = given.max_steps or usual_steps
        climber = Climber(runs, step=given.step or 0, max_steps=steps, climbing=runs.count)
        for lane in range(LANES):
            climber.fractions[lane] = _FIRST_FRACTION
        return climber

    @kernel
    def ask(self, objective: Objective) -> int:
        if not self.runs.have_begun:
            return self.runs.place(objective)
        for lane in range(self.runs.count):
            self.homes[lane] = objective.row(self.direction // 2)[lane]
            self._shift(objective, lane, self.direction)
        return self.runs.count if self.climbing else 0

    @kernel
    def tell(self, objective: Objective) -> None:
        if not self.runs.have_begun:
            self.runs.begin(objective)
            return
        for lane in range(self.runs.count):
            objective.row(self.direction // 2)[lane] = self.homes[lane]
            if self.direction == 0 or objective.values[lane] < self.lowest[lane]:
                self.lowest[lane], self.directions[lane] = objective.values[lane], self.direction
        self.direction = (self.direction + 1) % (2 * len(objective.axes))
        if not self.direction:
            self._move(objective)

    @kernel
    def _move(self, objective: Objective) -> None:
        """Take each run to its best neighbour."""
        runs, self.climbing = self.runs, 0
        for lane in range(runs.count):
            if not self.fractions[lane]:
                continue
            if self.lowest[lane] < runs.values[lane]:
                self._shift(objective, lane, self.directions[lane])
                runs.values[lane] = self.lowest[lane]
                runs.steps[lane] += 1
            else:
                self.fractions[lane] *= 0.0 if self.step else 0.5
            if self.fractions[lane] < _LAST_FRACTION or runs.steps[lane] == self.max_steps:
                self.fractions[lane] = 0.0
            self.climbing += self.fractions[lane] > 0
        runs.keep_bests(objective)

    @kernel
    def _shift(self, objective: Objective, lane: int, direction: int) -> None:
        if self.fractions[lane]:
            axis, row = objective.axes[direction // 2], objective.row(direction // 2)
            step = self.step or axis.width * self.fractions[lane]
            step = np.ceil(step) if axis.is_integer else step
            row[lane] = axis.clamp(row[lane] - step if direction % 2 else row[lane] + step)
