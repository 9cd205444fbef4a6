"""What a minimisation reports. Values are the objective's own, also when maximising."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

Point = tuple[float, ...]

LISTED_RUNS = 32
_MOST_TRACE_ROWS = 10_000
_MOST_TRACE_NUMBERS = 100_000


@dataclass(frozen=True)
class TraceRow:
    iteration: int
    point: Point
    value: float
    temperature: float | None


@dataclass(frozen=True)
class Run:
    """One restart."""

    start: Point
    value: float
    steps: int


@dataclass(frozen=True, eq=False)
class Solution:
    value: float
    """Infinite if no point had a value."""
    parts: NDArray[Any]
    """A point, an assignment or an order."""
    violation: float = 0.0
    """By how much the worst constraint is broken."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Solution) and self.identity == other.identity

    def __hash__(self) -> int:
        return hash(self.identity)

    @property
    def identity(self) -> bytes:
        return self.parts.tobytes()


@dataclass(frozen=True)
class Minimum:
    solutions: tuple[Solution, ...]
    """Best first."""
    history: tuple[tuple[int, float], ...] = ()
    """The best value after so many iterations."""
    runs: tuple[Run, ...] = ()
    trace: tuple[TraceRow, ...] = ()

    @property
    def value(self) -> float:
        return self.solutions[0].value

    @property
    def point(self) -> Point:
        return tuple(self.solutions[0].parts.tolist())


class Trace:
    """The course of one run. When it grows too long, every other row is dropped."""

    def __init__(self, variables: int) -> None:
        self.rows: list[TraceRow] = []
        self.stride = 1
        """Steps between rows."""
        self._capacity = min(_MOST_TRACE_ROWS, _MOST_TRACE_NUMBERS // variables)

    def add(self, row: TraceRow) -> None:
        if self.rows and row.iteration == self.rows[-1].iteration:
            return
        if len(self.rows) == self._capacity:
            del self.rows[1::2]
            self.stride *= 2
        self.rows.append(row)
