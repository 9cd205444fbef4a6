"""Up to 32 restarts that step together, one in each of the objective's lanes."""

from typing import Annotated

from plyward_engine.native import F64, I64, Span, Struct, kernel
from plyward_engine.native.random import draw, fraction
from plyward_engine.optimize.interpreter import LANES
from plyward_engine.optimize.objective import Lanes, Objective, Vector

Counts = Annotated[Span[I64], LANES]


class Runs(Struct):
    """The objective's rows hold each run's current point. A run's course depends only on its
    own random stream, not on which others it is batched with."""

    values: Lanes  # at the current points
    best_values: Lanes
    streams: Counts
    steps: Counts
    count: I64
    draws: I64  # taken so far from each stream
    starts: Span[F64]  # [lane, variable]
    best_points: Span[F64]  # [lane, variable]

    @staticmethod
    def of(variables: int) -> "Runs":
        size = LANES * variables
        return Runs(starts=Span.zeros(F64, size), best_points=Span.zeros(F64, size))

    @kernel
    def begin(self, objective: Objective, seed: int, first: int, count: int, start: Vector) -> None:
        """Begin `count` runs, numbered from `first`, at random points. Run 0 takes whichever
        coordinates of `start` are not NaN."""
        size = len(objective.axes)
        self.count, self.draws = count, size
        for lane in range(count):
            self.streams[lane], self.steps[lane] = draw(seed, first + lane), 0
            for variable in range(size):
                axis, value = objective.axes[variable], start[variable]
                if first + lane or value != value:
                    value = axis.low + axis.width * fraction(draw(self.streams[lane], variable))
                objective.row(variable)[lane] = axis.clamp(value)
            objective.read_lane(lane, self.starts[lane * size :])
            objective.read_lane(lane, self.best_points[lane * size :])
        objective.evaluate(count)
        for lane in range(count):
            self.values[lane] = self.best_values[lane] = objective.values[lane]

    @kernel
    def keep_bests(self, objective: Objective) -> None:
        for lane in range(self.count):
            if self.values[lane] < self.best_values[lane]:
                self.best_values[lane] = self.values[lane]
                objective.read_lane(lane, self.best_points[lane * len(objective.axes) :])
