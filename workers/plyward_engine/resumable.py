"""What every search has in common: it runs for a while, pauses, and can say where it stands."""

import enum
from abc import ABC, abstractmethod
from collections.abc import Generator
from typing import Generic, TypeAlias, TypeVar

UNLIMITED = 2**62

Report = TypeVar("Report")
Value = TypeVar("Value")

Steps: TypeAlias = Generator[None, None, Value]
"""A computation that yields wherever it may pause, and then returns a value."""


class StopReason(enum.Enum):
    """Why a search ended. The API's `StopReason` has the same names."""

    SOLVED = enum.auto()
    GAME_OVER = enum.auto()
    TARGET = enum.auto()
    CONVERGED = enum.auto()
    TIME = enum.auto()
    ITERATIONS = enum.auto()
    DEPTH = enum.auto()
    STEP_LIMIT = enum.auto()
    DEADLINE = enum.auto()


class Search(ABC, Generic[Report]):
    """A search that runs in slices. How it is sliced never changes its result."""

    def __init__(self, iteration_limit: int) -> None:
        self.iteration_limit = iteration_limit
        self.stop_reason: StopReason | None = None
        self._pause_at = 0
        self._steps = self._run()

    def advance(self, iterations: int) -> None:
        """Do about this many more iterations, and set `stop_reason` if the search ends."""
        self._pause_at = min(self.iterations + iterations, self.iteration_limit)
        try:
            next(self._steps)
        except StopIteration as end:
            self.stop_reason = end.value
        else:
            if self.iterations >= self.iteration_limit:
                self.stop_reason = self._reason_at_limit(StopReason.ITERATIONS)

    def stop(self, reason: StopReason) -> None:
        """End the search, if it has not ended, and let go of its memory."""
        self.stop_reason = self.stop_reason or self._reason_at_limit(reason)
        self._steps.close()

    @property
    @abstractmethod
    def iterations(self) -> int:
        """Nodes, simulations or evaluations so far."""

    @abstractmethod
    def report(self) -> Report:
        """The best result so far. Valid after the first `advance`."""

    def time_is_short(self) -> None:
        """Hear that little of the time budget is left."""
        return

    def take_findings(self) -> bytes:
        """What it has learned since the last call that other searches could use."""
        return b""

    def absorb(self, findings: bytes) -> None:
        """Use the findings of another search of the same kind."""
        return

    @abstractmethod
    def _run(self) -> Steps[StopReason]:
        """The search itself. It yields once `iterations` reaches `_pause_at`."""

    def _reason_at_limit(self, limit: StopReason) -> StopReason:
        """The reason to give when a limit cuts the search short."""
        return limit
