"""Annealing's moves for a quadratic problem: sweeps that offer each variable a flip.

Each variable's field is kept up to date, so an offer is one comparison, and only a flip touches
the couplings (Isakov and others, 2015). Offers are first screened 64 at a time, without branches.
"""

import numpy as np

from plyward_engine.native import F32, F64, I32, I64, Flag, Span, Struct, kernel
from plyward_engine.native.bits import lowest_one, without_lowest
from plyward_engine.native.random import Random
from plyward_engine.optimize.binary.keep import Keep
from plyward_engine.optimize.schedule import Schedule, tolerated_rise
from plyward_engine.optimize.tally import Tally

BLOCK = 64

_MOST_SETTLING = 1000
_LAZINESS = 0.1
"""This share of flips that change nothing is refused, or sweeps would carry all walls along."""
_RISE_BITS = 13
_RISES = 1 << _RISE_BITS


class Flipper(Struct):
    """A flip adds steps[i] to variable i, and so steps[i] * fields[i] to the energy."""

    schedule: Schedule
    random: Random
    starts: Span[I32]  # of each variable's couplings
    others: Span[I32]
    weights: Span[F64]
    swayed: Span[I64]  # by variable: the later ones in its block that are coupled to it, as bits
    steps: Span[F64]  # padded to whole blocks, with flips that are never taken
    fields: Span[F64]
    rises: Span[F32]  # tolerated at a temperature of 1; each block reads from a random place
    energy: F64
    least_energy: F64  # of this run, after a sweep
    place: I64  # in the sweep
    flips: I64  # in this sweep
    settling: I64  # sweeps left at no temperature, once the schedule has ended
    offers_pairs: Flag  # in this sweep, as single flips no longer help

    @staticmethod
    def over(starts: Span[I32], others: Span[I32], weights: Span[F64]) -> "Flipper":
        padded = -(-(len(starts.array) - 1) // BLOCK) * BLOCK
        steps, fields = Span.zeros(F64, padded), Span.zeros(F64, padded)
        steps.array[:], fields.array[:] = 1.0, np.inf
        rises = Span.zeros(F32, _RISES + BLOCK)
        swayed = Span.zeros(I64, padded)
        flipper = Flipper(
            Schedule(), Random(), starts, others, weights, swayed, steps, fields, rises
        )
        flipper._find_swayed()
        return flipper

    @kernel
    def _find_swayed(self) -> None:
        for variable in range(len(self.starts) - 1):
            for index in range(self.starts[variable], self.starts[variable + 1]):
                other = self.others[index]
                if variable < other <= variable | BLOCK - 1 and self.weights[index]:
                    self.swayed[variable] |= 1 << other % BLOCK

    @kernel
    def begin(self, seed: int, energy: float) -> None:
        """Once `steps` and `fields` are set."""
        self.random.state, self.energy, self.least_energy = seed, energy, energy
        self.place, self.flips, self.settling, self.offers_pairs = 0, 0, _MOST_SETTLING, False
        for index in range(_RISES):  # evenly spaced chances, shuffled
            other = self.random.below(index + 1)
            self.rises[index] = self.rises[other]
            self.rises[other] = tolerated_rise(1.0, 2 * index + 1 << 52 - _RISE_BITS)
            self.rises[other] *= index >= _LAZINESS * _RISES
        for index in range(BLOCK):
            self.rises[_RISES + index] = self.rises[index]

    @kernel
    def advance(self, tally: Tally, keep: Keep, pause_at: int) -> bool:
        """Sweep until `pause_at` offers. Returns whether the run has ended."""
        size = len(self.starts) - 1
        while self.settling:
            temperature = 0.0 if self.schedule.has_ended() else self.schedule.temperature
            while self.place < size:
                if not tally.goes_on(pause_at):
                    return False
                count = min(BLOCK, size - self.place, tally.limit - tally.iterations)
                if self.offers_pairs:
                    self._offer_pairs(self.place, count)
                else:
                    self._offer(self.place, count, temperature)
                self.place += count
                tally.iterations += count
            self.least_energy = min(self.least_energy, self.energy)
            keep.consider(self.steps, self.energy, tally)
            if temperature:
                self.schedule.cool()
            else:
                self.settling = self.settling - 1 if self.flips or not self.offers_pairs else 0
                self.offers_pairs = not self.flips
            self.place = self.flips = 0
        return True

    @kernel
    def _offer(self, first: int, count: int, temperature: float) -> None:
        steps, fields = self.steps[first:], self.fields[first:]
        rises, likely = self.rises[self.random.below(_RISES) :], 0
        for index in range(BLOCK):
            likely |= (steps[index] * fields[index] < temperature * rises[index]) << index
        offered = -1 if count == BLOCK else ~(-1 << count)
        likely &= offered
        while likely:
            index, likely = lowest_one(likely), without_lowest(likely)
            if steps[index] * fields[index] < temperature * rises[index]:
                self._flip(first + index)
                likely |= self.swayed[first + index] & offered

    @kernel
    def _offer_pairs(self, first: int, count: int) -> None:
        """Two coupled flips at once step over a penalty, such as for choosing one of several."""
        steps, fields = self.steps, self.fields
        for variable in range(first, first + count):
            # Of a pair that gains, one has less than half of the relief to make up.
            least_weight = 2 * fields[variable] / steps[variable]
            for index in range(self.starts[variable], self.starts[variable + 1]):
                if abs(self.weights[index]) <= least_weight:
                    continue
                other = self.others[index]
                rise = steps[variable] * fields[variable] + steps[other] * fields[other]
                relief = -steps[variable] * steps[other] * self.weights[index]
                if relief > 0 and rise < relief * (1 - 1e-12):
                    self._flip(variable)
                    self._flip(other)

    @kernel
    def _flip(self, variable: int) -> None:
        step, fields = self.steps[variable], self.fields
        first, end = self.starts[variable], self.starts[variable + 1]
        others, weights = self.others[first:end], self.weights[first:end]
        self.energy += step * fields[variable]
        self.steps[variable] = -step
        self.flips += 1
        if len(weights) == len(self.starts) - 1:
            for other in range(len(weights)):
                fields[other] += step * weights[other]
        else:
            for index in range(len(weights)):
                fields[others[index]] += step * weights[index]
