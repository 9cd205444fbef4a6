"""What a minimisation reports. Values are the formula's own, also when maximising."""

from dataclasses import dataclass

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


@dataclass(frozen=True)
class Minimum:
    point: Point
    value: float
    """Infinite if no point had a value."""
    runs: tuple[Run, ...] = ()
    trace: tuple[TraceRow, ...] = ()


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
