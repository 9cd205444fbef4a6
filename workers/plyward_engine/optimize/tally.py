"""What every minimiser counts: its iterations, and its best value as they go by."""

import math
from typing import Annotated

from plyward_engine.native import F64, I64, Span, Struct, kernel
from plyward_engine.native.bits import bit_length

_MARKS = 4 * 64
"""Four for each doubling of the iterations."""


class Tally(Struct):
    """Lower is better, also when maximising. Only a feasible solution counts."""

    iterations: I64
    limit: I64
    best: F64
    target: F64
    marked_iterations: Annotated[Span[I64], _MARKS]
    marked_values: Annotated[Span[F64], _MARKS]

    @staticmethod
    def of(limit: int, target: float | None) -> "Tally":
        return Tally(limit=limit, best=math.inf, target=-math.inf if target is None else target)

    @kernel
    def record(self, value: float) -> None:
        """Note a new best."""
        count = max(self.iterations, 1)
        doublings = bit_length(count) - 1
        mark = 4 * doublings + (count >> max(doublings - 2, 0) & 3)
        self.best, self.marked_iterations[mark], self.marked_values[mark] = value, count, value

    @kernel
    def goes_on(self, pause_at: int) -> bool:
        return self.iterations < pause_at and self.best > self.target

    def history(self, sign: float) -> tuple[tuple[int, float], ...]:
        marks = zip(self.marked_iterations[:], self.marked_values[:], strict=True)
        return tuple((iterations, sign * value) for iterations, value in marks if iterations)
