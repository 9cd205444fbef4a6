"""A tour as an array. Every change is made of reversals, which are logged so they can be undone."""

import numpy as np
from numpy.typing import NDArray

from plyward_engine.native import I32, I64, Span, Struct, kernel, subroutine

_LOG_LENGTH = 4096


class Cycle(Struct):
    order: Span[I32]
    places: Span[I32]  # by city
    way: I64  # 1 or -1: how the tour runs through the array
    log: Span[I32]  # the first and last place of each reversal
    logged: I64
    kept_way: I64

    @staticmethod
    def of(order: NDArray[np.int32]) -> "Cycle":
        places = Span.of(I32, np.argsort(order))
        return Cycle(Span.of(I32, order), places, 1, Span.zeros(I32, _LOG_LENGTH), 0, 1)

    @kernel
    def beside(self, city: int, way: int) -> int:
        """The next city in the array, one way or the other."""
        return self.order[self.wrapped(self.places[city] + way)]

    @kernel
    def wrapped(self, place: int) -> int:
        size = len(self.order)
        return place + size * ((place < 0) - (place >= size))

    @kernel
    def steps(self, city: int, other: int, way: int) -> int:
        """From one city to another."""
        count = (self.places[other] - self.places[city]) * way
        return count + len(self.order) * (count < 0)

    @subroutine
    def rejoin(self, before: int, first: int, last: int) -> None:
        """Reverse the path from `first` to `last`, which leads away from `before`."""
        if self.beside(before, 1) != first:
            first, last = last, first
        low, high = self.places[first], self.places[last]
        if 2 * self.steps(first, last, 1) >= len(self.order):  # the rest is shorter
            low, high, self.way = self.wrapped(high + 1), self.wrapped(low - 1), -self.way
        self._reverse(low, high)
        self.log[self.logged], self.log[self.logged + 1] = low, high
        self.logged += 2

    @kernel
    def has_room(self) -> bool:
        """For one more move in the log."""
        return self.logged + 16 <= len(self.log)

    @kernel
    def keep(self) -> None:
        self.logged, self.kept_way = 0, self.way

    @kernel
    def undo(self) -> None:
        """Go back to the last `keep`."""
        while self.logged:
            self.logged -= 2
            self._reverse(self.log[self.logged], self.log[self.logged + 1])
        self.way = self.kept_way

    @subroutine
    def _reverse(self, low: int, high: int) -> None:
        order, places, size = self.order, self.places, len(self.order)
        swaps = (self.wrapped(high - low) + 1) // 2
        while swaps:
            run = min(swaps, size - low, high + 1)  # until an end of the array
            for index in range(run):
                left, right = order[low + index], order[high - index]
                order[low + index], places[right] = right, low + index
                order[high - index], places[left] = left, high - index
            low, high, swaps = self.wrapped(low + run), self.wrapped(high - run), swaps - run

    @kernel
    def write(self, order: Span[I32]) -> None:
        """In the direction of travel."""
        last = len(order) - 1
        for place in range(len(order)):
            order[place] = self.order[place if self.way > 0 else last - place]
