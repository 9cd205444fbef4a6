"""How far it is from one city to another. TSPLIB's rules are from Reinelt's "TSPLIB 95"."""

import enum
import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from plyward_engine.native import F64, I32, I64, Span, Struct, kernel, subroutine

_EARTH_RADIUS = 6378.388
_TSPLIB_PI = 3.141592


class Metric(enum.IntEnum):
    TABLE = 0
    REAL = 1  # Euclidean, not rounded
    EUC = 2
    CEIL = 3
    ATT = 4
    MAN = 5
    MAX = 6
    GEO = 7
    XRAY1 = 8
    XRAY2 = 9


class Distances(Struct):
    metric: I64
    size: I64
    numbers: Span[F64]  # [city, city] for a table, and else [city, 3]

    @kernel
    def between(self, city: int, other: int) -> float:
        if self.metric == Metric.TABLE:
            return self.numbers[city * self.size + other]
        here, there = self.numbers[3 * city :], self.numbers[3 * other :]
        if self.metric > Metric.CEIL:
            return _rare_distance(self.metric, here, there)
        x, y, z = here[0] - there[0], here[1] - there[1], here[2] - there[2]
        real = math.sqrt(x * x + y * y + z * z)
        rounded: float = np.floor(real + 0.5) if self.metric == Metric.EUC else np.ceil(real)
        return real if self.metric == Metric.REAL else rounded

    @kernel
    def measure(self, cities: Span[I32], others: Span[I32], lengths: Span[F64]) -> None:
        for index in range(len(lengths)):
            lengths[index] = self.between(cities[index], others[index])

    def of_pairs(self, cities: ArrayLike, others: ArrayLike) -> NDArray[np.float64]:
        starts = Span.of(I32, cities)
        lengths = Span.zeros(F64, starts.array.size)
        self.measure(starts, Span.of(I32, others), lengths)
        return lengths.array


@subroutine
def _rare_distance(metric: int, here: Span[F64], there: Span[F64]) -> float:
    x, y, z = abs(here[0] - there[0]), abs(here[1] - there[1]), abs(here[2] - there[2])
    if metric == Metric.ATT:
        distance = np.ceil(math.sqrt((x * x + y * y) / 10))
    elif metric == Metric.GEO:  # of latitudes and longitudes in radians
        turn, apart, together = math.cos(y), math.cos(x), math.cos(here[0] + there[0])
        cosine = 0.5 * ((1 + turn) * apart - (1 - turn) * together)
        distance = np.floor(_EARTH_RADIUS * math.acos(min(max(cosine, -1.0), 1.0)) + 1)
    elif metric == Metric.MAN:
        distance = np.floor(x + y + z + 0.5)
    elif metric == Metric.MAX:
        distance = np.floor(max(x, y, z) + 0.5)
    else:  # how long a diffractometer's three motors take
        x = min(x, abs(x - 360))
        slowest = max(x, y, z) if metric == Metric.XRAY1 else max(x / 1.25, y / 1.5, z / 1.15)
        distance = np.floor(100 * slowest + 0.5)
    return float(distance)


def radians(written: NDArray[np.float64]) -> NDArray[np.float64]:
    """Of angles that are written as degrees and minutes, DDD.MM."""
    degrees = np.trunc(written)
    return _TSPLIB_PI * (degrees + 5 * (written - degrees) / 3) / 180


def embedding(metric: Metric, points: NDArray[np.float64]) -> NDArray[np.float64]:
    """Points whose Euclidean neighbours are about the same as under the metric."""
    x, y, z = points.T
    if metric is Metric.GEO:
        return np.column_stack([np.cos(x) * np.cos(y), np.cos(x) * np.sin(y), np.sin(x)])
    if metric in (Metric.XRAY1, Metric.XRAY2):
        turn = np.radians(x)
        return np.column_stack([np.degrees(np.cos(turn)), np.degrees(np.sin(turn)), y, z])
    return points if np.ptp(z) else points[:, :2]
