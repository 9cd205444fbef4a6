"""Annealing's moves for a tour: a double bridge, and then local search (Martin, Otto and Felten,
1991). No 3-opt move undoes a double bridge, so each kick leads to another local optimum."""

from plyward_engine.native import F64, I32, I64, Flag, Span, Struct, kernel
from plyward_engine.native.random import Random, draw
from plyward_engine.optimize.schedule import Schedule, tolerated_rise
from plyward_engine.optimize.tally import Tally
from plyward_engine.optimize.tours.moves import LocalSearch
from plyward_engine.optimize.tours.neighbours import NEIGHBOURS

KICKS_IN_A_STEP = 16

_WALK = 6
"""Steps between neighbours, from one of a bridge's cities to the next."""
_LONGEST_SEGMENT = 50
_FURTHEST = 1_000
"""Places between a bridge's cities, as reversals take time by their length."""
_COPIES = 200
"""A best tour is copied at most this often in as many kicks as it has cities."""


class Kicker(Struct):
    search: LocalSearch
    schedule: Schedule
    random: Random
    best: Span[I32]
    cuts: Span[I64]
    least_length: F64  # of this run
    kicks: I64  # in this step
    copied_at: I64
    is_settled: Flag  # the first local search has ended

    @kernel
    def advance(self, tally: Tally, pause_at: int) -> bool:
        """Go on until `pause_at` iterations. Returns whether the run has ended."""
        search, size = self.search, len(self.best)
        while not (self.is_settled and self.schedule.has_ended()):
            if not tally.goes_on(pause_at):
                return False
            before, is_kicked = search.length, self.is_settled
            if is_kicked:
                self._kick()
            while search.waiting_count and search.cycle.has_room():
                search.improve(search.next_city())
                if not is_kicked:
                    break
            if is_kicked:
                self._judge(before)
            search.cycle.keep()
            tally.iterations += 1
            self.is_settled |= not search.waiting_count
            self.least_length = min(self.least_length, search.length)
            is_due = (
                tally.iterations - self.copied_at > size // _COPIES or search.length <= tally.target
            )
            if search.length < tally.best - search.rounding and (
                is_due or self.schedule.has_ended()
            ):
                search.cycle.write(self.best)
                tally.record(search.length)
                self.copied_at = tally.iterations
        return True

    @kernel
    def _judge(self, before: float) -> None:
        search = self.search
        rise = tolerated_rise(self.schedule.temperature, draw(self.random.state, 0))
        if search.length > before + rise:
            search.cycle.undo()
            search.length = before
        self.kicks += 1
        if self.kicks == KICKS_IN_A_STEP:
            self.kicks = 0
            self.schedule.cool()

    @kernel
    def _kick(self) -> None:
        """From a b c d, make a d c b."""
        search, cycle, cuts = self.search, self.search.cycle, self.cuts
        if len(self.best) < 4:
            return
        first, way = self.random.below(len(self.best)), cycle.way
        self._choose_cuts(first)
        a, b, c, d = (
            first,
            self._at(first, cuts[0]),
            self._at(first, cuts[1]),
            self._at(first, cuts[2]),
        )
        b_first, c_first = cycle.beside(a, way), cycle.beside(b, way)
        d_first, a_first = cycle.beside(c, way), cycle.beside(d, way)
        for end, dropped, added in (
            (a, b_first, d_first),
            (b, c_first, a_first),
            (c, d_first, b_first),
            (d, a_first, c_first),
        ):
            search.length += search.distances.between(end, added) - search.distances.between(
                end, dropped
            )
            search.wake(end)
            search.wake(dropped)
        cycle.rejoin(a, b_first, d)
        cycle.rejoin(a, d, d_first)
        cycle.rejoin(d, c, c_first)
        cycle.rejoin(c, b, b_first)

    @kernel
    def _choose_cuts(self, first: int) -> None:
        """Three rising numbers of steps from a city: to others near it, or else just along."""
        search, cuts, size = self.search, self.cuts, len(self.best)
        city = first
        for cut in range(3):
            for _ in range(_WALK):
                rank = city * NEIGHBOURS + self.random.below(NEIGHBOURS)
                city = search.neighbours[rank] if search.neighbour_distances[rank] < 1e300 else city
            cuts[cut] = search.cycle.steps(first, city, search.cycle.way)
        low, high = min(cuts[0], cuts[1], cuts[2]), max(cuts[0], cuts[1], cuts[2])
        middle = cuts[0] + cuts[1] + cuts[2] - low - high
        widest_gap = max(low, middle - low, high - middle, size - high)
        if not 0 < low < middle < high or size - widest_gap > _FURTHEST:
            low = 1 + self.random.below(min(_LONGEST_SEGMENT, size - 3))
            middle = low + 1 + self.random.below(min(_LONGEST_SEGMENT, size - 2 - low))
            high = middle + 1 + self.random.below(min(_LONGEST_SEGMENT, size - 1 - middle))
        cuts[0], cuts[1], cuts[2] = low, middle, high

    @kernel
    def _at(self, city: int, steps: int) -> int:
        cycle = self.search.cycle
        return cycle.order[cycle.wrapped(cycle.places[city] + steps * cycle.way)]
