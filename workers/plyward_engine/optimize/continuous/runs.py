"""Up to 32 restarts that step together, one in each of the objective's lanes."""

from typing import Annotated

from plyward_engine.formulas.interpreter import LANES
from plyward_engine.native import F64, I64, Flag, Span, Struct, kernel
from plyward_engine.native.random import draw, fraction
from plyward_engine.optimize.continuous.objective import Lanes, Objective

Counts = Annotated[Span[I64], LANES]


class Runs(Struct):
    """The objective's rows hold each run's current point. A run's course depends only on its
    own random stream, not on which others it is batched with."""

    values: Lanes  # at the current points
    best_values: Lanes
    streams: Counts
    steps: Counts
    seed: I64
    first: I64  # the number of the run in lane 0
    count: I64
    draws: I64  # taken so far from each stream
    have_begun: Flag
    starts: Span[F64]  # [lane, variable]
    best_points: Span[F64]
    first_point: Span[F64]  # where the run in lane 0 stands

    @staticmethod
    def of(variables: int, seed: int, numbers: range) -> "Runs":
        return Runs(
            seed=seed,
            first=numbers.start,
            count=len(numbers),
            starts=Span.zeros(F64, len(numbers) * variables),
            best_points=Span.zeros(F64, len(numbers) * variables),
            first_point=Span.zeros(F64, variables),
        )

    @kernel
    def place(self, objective: Objective) -> int:
        """Runs begin at random points, but run 0 takes whichever starts are given."""
        self.draws = len(objective.axes)
        for lane in range(self.count):
            self.streams[lane] = draw(self.seed, self.first + lane)
            for variable in range(len(objective.axes)):
                axis = objective.axes[variable]
                value = axis.start
                if self.first + lane or value != value:
                    value = axis.low + axis.width * fraction(draw(self.streams[lane], variable))
                objective.row(variable)[lane] = axis.clamp(value)
        return self.count

    @kernel
    def begin(self, objective: Objective) -> None:
        """Once the places have been evaluated."""
        self.have_begun = True
        objective.read_lane(0, self.first_point)
        for lane in range(self.count):
            self.values[lane] = self.best_values[lane] = objective.values[lane]
            objective.read_lane(lane, self.starts[lane * len(objective.axes) :])
            objective.read_lane(lane, self.best_points[lane * len(objective.axes) :])

    @kernel
    def keep_bests(self, objective: Objective) -> None:
        if self.first == 0:
            objective.read_lane(0, self.first_point)
        for lane in range(self.count):
            if self.values[lane] < self.best_values[lane]:
                self.best_values[lane] = self.values[lane]
                objective.read_lane(lane, self.best_points[lane * len(objective.axes) :])
