"""Local search by 2-opt and 3-opt moves, which include Or-opt's, found as Lin and Kernighan (1973)
find theirs: along neighbour lists, and only while the gain so far is positive.

A move drops the edges t1-t2, t3-t4 and t5-t6, and adds t3-t2, t5-t4 and t1-t6. With one-way
distances only the move that reverses nothing is allowed, and each edge runs from odd to even.
"""

from plyward_engine.native import F64, I32, I64, U8, Flag, Span, Struct, kernel, subroutine
from plyward_engine.optimize.tours.cycle import Cycle
from plyward_engine.optimize.tours.distances import Distances
from plyward_engine.optimize.tours.neighbours import NEIGHBOURS


class LocalSearch(Struct):
    cycle: Cycle
    distances: Distances
    neighbours: Span[I32]  # [city, rank]
    neighbour_distances: Span[F64]
    is_symmetric: Flag
    rounding: F64  # a smaller gain may be an illusion
    length: F64
    waiting: Span[I32]  # a ring of the cities that are worth another look
    is_waiting: Span[U8]
    head: I64
    waiting_count: I64

    @kernel
    def wake(self, city: int) -> None:
        if not self.is_waiting[city]:
            self.is_waiting[city] = 1
            self.waiting[self.cycle.wrapped(self.head + self.waiting_count)] = city
            self.waiting_count += 1

    @kernel
    def next_city(self) -> int:
        city = self.waiting[self.head]
        self.head, self.is_waiting[city] = self.cycle.wrapped(self.head + 1), 0
        self.waiting_count -= 1
        return city

    @kernel
    def improve(self, city: int) -> None:
        """Make the first move found that drops one of this city's edges and gains."""
        for side in range(1 + self.is_symmetric):
            way = -self.cycle.way if side else self.cycle.way
            if self._improve_edge(self.cycle.beside(city, -way), city, way):
                return

    @kernel
    def _improve_edge(self, t1: int, t2: int, way: int) -> bool:
        cycle, dropped = self.cycle, self.distances.between(t1, t2)
        for rank in range(t2 * NEIGHBOURS, (t2 + 1) * NEIGHBOURS):
            t3, first_gain = self.neighbours[rank], dropped - self.neighbour_distances[rank]
            if not first_gain > 0:
                break
            if t3 == t1:
                continue
            for is_ahead in range(not self.is_symmetric, 2):
                t4 = cycle.beside(t3, way if is_ahead else -way)
                if t4 == t2:
                    continue
                gain = first_gain + self.distances.between(t3, t4)
                if not is_ahead and gain - self.distances.between(t1, t4) > self.rounding:
                    cycle.rejoin(t1, t2, t4)
                    self._count(gain - self.distances.between(t1, t4), (t1, t2, t3, t4, t1, t2))
                    return True
                if self._close((t1, t2, t3, t4), way, is_ahead, gain):
                    return True
        return False

    @kernel
    def _close(self, ends: tuple[int, int, int, int], way: int, is_ahead: int, gain: float) -> bool:
        """Look for a third exchange that makes a shorter tour."""
        (t1, t2, t3, t4), cycle = ends, self.cycle
        reach = cycle.steps(t2, t3, way)
        for rank in range(t4 * NEIGHBOURS, (t4 + 1) * NEIGHBOURS):
            t5, second_gain = self.neighbours[rank], gain - self.neighbour_distances[rank]
            if not second_gain > 0:
                break
            is_within = cycle.steps(t2, t5, way) <= reach
            if (t5 == t3) | (t5 == t1) or (is_ahead and not is_within):
                continue
            # With t4 ahead, t2..t3 has become a ring, which may be opened on either side of t5.
            for side in range(1 + (is_ahead and self.is_symmetric and t5 != t2)):
                t6 = cycle.beside(t5, way if is_within and not side else -way)
                total = (
                    second_gain + self.distances.between(t5, t6) - self.distances.between(t1, t6)
                )
                if total > self.rounding and t6 != t4:
                    self._exchange((t1, t2, t3, t4, t5, t6), is_ahead, side)
                    self._count(total, (t1, t2, t3, t4, t5, t6))
                    return True
        return False

    @subroutine
    def _exchange(
        self, ends: tuple[int, int, int, int, int, int], is_ahead: int, side: int
    ) -> None:
        (t1, t2, t3, t4, t5, t6), cycle = ends, self.cycle
        if not is_ahead:  # two 2-opt moves in a row
            cycle.rejoin(t1, t2, t4)
            cycle.rejoin(t1, t4, t6)
        elif side:  # t1 [t2..t6] [t5..t3] t4: each is reversed where it is
            cycle.rejoin(t1, t2, t6)
            cycle.rejoin(t2, t5, t3)
        else:  # t1 [t2..t5] [t6..t3] t4: they change places
            cycle.rejoin(t1, t2, t3)
            cycle.rejoin(t1, t3, t6)
            cycle.rejoin(t3, t5, t2)

    @subroutine
    def _count(self, gain: float, ends: tuple[int, int, int, int, int, int]) -> None:
        self.length -= gain
        for city in ends:
            self.wake(city)
