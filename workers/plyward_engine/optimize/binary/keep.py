"""The best distinct assignments seen."""

import math

from plyward_engine.native import F64, I64, U8, Span, Struct, kernel, subroutine
from plyward_engine.native.random import scramble
from plyward_engine.optimize.tally import Tally


class Keep(Struct):
    are_high: Span[U8]  # [slot, variable]
    energies: Span[F64]  # infinite in an empty slot
    hashes: Span[I64]
    worst: I64  # slot

    @staticmethod
    def of(variables: int, slots: int) -> "Keep":
        energies = Span.of(F64, [math.inf] * slots)
        return Keep(Span.zeros(U8, slots * variables), energies, Span.zeros(I64, slots))

    @kernel
    def consider(self, steps: Span[F64], energy: float, tally: Tally) -> None:
        """A variable is high if its flip would step down."""
        if energy < self.energies[self.worst]:
            self._take(steps, energy, tally)

    @subroutine
    def _take(self, steps: Span[F64], energy: float, tally: Tally) -> None:
        size, hashed = len(self.are_high) // len(self.energies), 0
        for variable in range(size):
            hashed ^= scramble(variable + 1) if steps[variable] < 0 else 0
        for slot in range(len(self.energies)):
            if self.hashes[slot] == hashed and self.energies[slot] < math.inf:
                return
        are_high = self.are_high[self.worst * size :]
        for variable in range(size):
            are_high[variable] = steps[variable] < 0
        self.energies[self.worst], self.hashes[self.worst] = energy, hashed
        for slot in range(len(self.energies)):
            self.worst = slot if self.energies[slot] > self.energies[self.worst] else self.worst
        if energy < tally.best:
            tally.record(energy)
