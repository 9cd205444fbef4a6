"""What a search for paths reports."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from plyward_engine.native import F64, I64, Span, Struct, kernel

MOST_TRACED = 100_000
MOST_REPORTED_NODES = 6_000_000
"""In all the paths of one answer."""


class Expansion(Struct):
    node: I64
    g: F64
    h: F64


class Trace(Struct):
    rows: Span[Expansion]
    count: I64

    @staticmethod
    def of(is_wanted: bool) -> "Trace":
        return Trace(Span.zeros(Expansion, MOST_TRACED * is_wanted))

    def recorded(self) -> NDArray[np.void]:
        return self.rows.array[: self.count].copy()

    @kernel
    def has_room(self) -> bool:
        return self.count < len(self.rows)

    @kernel
    def add(self, node: int, g: float, h: float) -> None:
        row = self.rows[self.count]
        row.node, row.g, row.h = node, g, h
        self.count += 1


@dataclass(frozen=True)
class Routes:
    """The queries that have been answered."""

    numbers: NDArray[np.int64]
    """Their places in the request."""
    costs: NDArray[np.float64]
    """Infinite where there is no path."""
    lengths: NDArray[np.int32]
    nodes: NDArray[np.int32]
    """The paths, end to end. Left out if they are longer in all than the limit."""
    trace: NDArray[np.void]
