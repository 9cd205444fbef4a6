"""A first tour: take the shortest edges that still allow one, then link the pieces."""

import math

import numpy as np
from numpy.typing import NDArray

from plyward_engine.native import I32, I64, Span, Struct, kernel
from plyward_engine.optimize.tours.distances import Distances

_NONE = -1


class _Pieces(Struct):
    links: Span[I32]  # two for each city
    far_ends: Span[I32]  # of the piece that a city ends
    ends: Span[I32]  # one of each piece that is not yet in the tour
    count: I64

    @kernel
    def join(self, cities: Span[I32], others: Span[I32]) -> None:
        links, far_ends = self.links, self.far_ends
        for edge in range(len(cities)):
            city, other = cities[edge], others[edge]
            if links[2 * city + 1] == links[2 * other + 1] == _NONE and far_ends[city] != other:
                links[2 * city + (links[2 * city] != _NONE)] = other
                links[2 * other + (links[2 * other] != _NONE)] = city
                first, last = far_ends[city], far_ends[other]
                far_ends[first], far_ends[last] = last, first
        for city in range(len(far_ends)):
            if links[2 * city + 1] == _NONE and city <= far_ends[city]:
                self.ends[self.count] = city
                self.count += 1

    @kernel
    def link(self, distances: Distances, order: Span[I32]) -> None:
        """Walk each piece, and go on to the nearest end of another."""
        city = placed = 0
        while self.count:
            city, previous = self._take_nearest(distances, city), _NONE
            while True:
                order[placed] = city
                placed += 1
                following = self.links[2 * city + (self.links[2 * city] == previous)]
                if following == _NONE:
                    break
                city, previous = following, city

    @kernel
    def _take_nearest(self, distances: Distances, city: int) -> int:
        nearest, taken, least = 0, 0, math.inf
        for piece in range(self.count):
            for end in (self.ends[piece], self.far_ends[self.ends[piece]]):
                distance = distances.between(city, end)
                if distance < least:
                    nearest, taken, least = end, piece, distance
        self.count -= 1
        self.ends[taken] = self.ends[self.count]
        return nearest


def greedy_order(
    distances: Distances, neighbours: NDArray[np.int32], lengths: NDArray[np.float64]
) -> NDArray[np.int32]:
    """With no neighbours, as for one-way distances, it goes to the nearest city each time."""
    size = distances.size
    edges = np.argsort(lengths, axis=None, kind="stable")[: np.isfinite(lengths).sum()]
    pieces = _Pieces(
        Span.of(I32, np.full(2 * size, _NONE)), Span.of(I32, np.arange(size)), Span.zeros(I32, size)
    )
    pieces.join(
        Span.of(I32, edges // max(lengths.shape[1], 1)), Span.of(I32, neighbours.ravel()[edges])
    )
    order = Span.zeros(I32, size)
    pieces.link(distances, order)
    return order.array
