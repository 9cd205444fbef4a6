"""What the evolutionary methods share: generations, taken 32 at a time, and when to give up."""

import math

from plyward_engine.formulas.interpreter import LANES
from plyward_engine.native import F64, I64, Flag, Span, Struct, kernel
from plyward_engine.native.random import draw
from plyward_engine.optimize.continuous.objective import Objective, Vector, lowest_lane

_SETTLED = 1e-12
_HOPELESS = 1e-3
"""A population whose values differ by this fraction of its distance from the record cannot win."""


class Population(Struct):
    values: Vector
    done: I64  # members of this generation
    generations: I64
    patience: I64  # generations without a gain
    gained_at: I64
    alike_since: I64
    best_point: Vector
    best_value: F64
    seed: I64
    streams: I64
    has_ended: Flag

    @staticmethod
    def of(variables: int, count: int, seed: int) -> "Population":
        return Population(
            values=Span.zeros(F64, count),
            patience=120 + 100 * variables // count,
            best_point=Span.zeros(F64, variables),
            best_value=math.inf,
            seed=seed,
        )

    @kernel
    def next_lanes(self) -> int:
        return 0 if self.has_ended else min(LANES, len(self.values) - self.done)

    @kernel
    def new_stream(self) -> int:
        self.streams += 1
        return draw(self.seed, self.streams)

    @kernel
    def count_in(self, objective: Objective) -> bool:
        """Call once `values` is up to date with a batch. Returns whether a generation has ended."""
        lane = lowest_lane(objective.values, objective.asked)
        if objective.values[lane] < self.best_value or not (self.generations or self.done):
            self.best_value, self.gained_at = objective.values[lane], self.generations
            objective.read_lane(lane, self.best_point)
        self.done = (self.done + objective.asked) % len(self.values)
        if self.done:
            return False
        self.generations += 1
        least, most = math.inf, -math.inf
        for member in range(len(self.values)):
            least, most = min(least, self.values[member]), max(most, self.values[member])
        if not most - least <= max(_SETTLED * abs(least), _HOPELESS * objective.lag(least)):
            self.alike_since = self.generations
        is_stuck = self.generations - self.gained_at > self.patience
        self.has_ended = is_stuck or self.generations - self.alike_since >= 3
        return True
