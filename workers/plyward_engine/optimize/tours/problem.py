"""Cities to visit, checked, with their neighbours and a first tour."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from plyward_engine.errors import InputError, check_count
from plyward_engine.native import F64, Span
from plyward_engine.optimize.problem import Problem
from plyward_engine.optimize.tours.distances import Distances, Metric, radians
from plyward_engine.optimize.tours.greedy import greedy_order
from plyward_engine.optimize.tours.neighbours import find_neighbours

MOST_POINTS = 100_000
MOST_TABLED = 3_000
"""Cities whose distances are a matrix."""

_MOST_QUICKENED = 700
"""Up to so many cities, a table fits in the cache and is quicker than any rule."""


@dataclass(frozen=True)
class TourProblem(Problem):
    """Distances are times `sign`."""

    metric: Metric
    numbers: NDArray[np.float64]
    is_symmetric: bool
    neighbours: NDArray[np.int32]
    neighbour_distances: NDArray[np.float64]
    start: NDArray[np.int32]

    @staticmethod
    def of(
        metric: Metric, numbers: NDArray[np.float64], start: ArrayLike = (), **aims: Any
    ) -> "TourProblem":
        """`numbers` is a square table, or three coordinates for each city. Raises InputError."""
        size, is_longest = len(numbers), bool(aims.get("maximize"))
        if not size:
            raise InputError("tour", "give at least one city")
        is_tabled = metric is Metric.TABLE or is_longest
        check_count("tour", size, MOST_TABLED if is_tabled else MOST_POINTS, " cities")
        numbers = radians(numbers) if metric is Metric.GEO else np.array(numbers, order="C")
        if is_longest:
            metric, numbers = Metric.TABLE, -_tabulate(metric, numbers)
        if metric is Metric.TABLE:
            np.fill_diagonal(numbers, 0)
        is_symmetric = metric is not Metric.TABLE or np.array_equal(numbers, numbers.T)
        distances = _distances(metric, numbers)
        neighbours, lengths = find_neighbours(distances)
        order = _check_start(np.asarray(start), size)
        if not len(order):
            order = greedy_order(distances, neighbours, lengths if is_symmetric else lengths[:, :0])
        if size <= _MOST_QUICKENED:
            metric, numbers = Metric.TABLE, _tabulate(metric, numbers)
        return TourProblem(metric, numbers, is_symmetric, neighbours, lengths, order, **aims)

    @property
    def distances(self) -> Distances:
        return _distances(self.metric, self.numbers)

    def length(self, order: NDArray[np.int32]) -> float:
        """Times `sign`."""
        return float(self.distances.of_pairs(order, np.roll(order, -1)).sum())


def _distances(metric: Metric, numbers: NDArray[np.float64]) -> Distances:
    return Distances(metric, len(numbers), Span.over(F64, numbers))


def _tabulate(metric: Metric, numbers: NDArray[np.float64]) -> NDArray[np.float64]:
    if metric is Metric.TABLE:
        return numbers
    size = len(numbers)
    table = _distances(metric, numbers).of_pairs(*np.indices((size, size), np.int32))
    table[:: size + 1] = 0
    return table.reshape(size, size)


def _check_start(start: NDArray[Any], size: int) -> NDArray[np.int32]:
    if len(start) and not np.array_equal(np.sort(start), np.arange(size)):
        raise InputError("tour.start", f"must have each city from 0 to {size - 1:,} just once")
    return start.astype(np.int32)
