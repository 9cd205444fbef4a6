"""Differential evolution that learns its two rates: JADE (Zhang and Sanderson, 2009).

A trial moves a member towards one of the best few, and along the difference of two others.
"""

import math

from plyward_engine.native import F64, I64, Span, Struct, kernel
from plyward_engine.native.random import draw, fraction, normal_deviate
from plyward_engine.optimize.continuous.algebra import Array, rank_of
from plyward_engine.optimize.continuous.objective import Lanes, Objective, Vector
from plyward_engine.optimize.continuous.population import Population

_LEARNING = 0.1
_ELITE_SHARE = 0.15


class Evolution(Struct):
    population: Population
    members: Span[F64]  # [member, variable]
    elite: Span[I64]
    reaches: Lanes  # F, of each trial
    mixes: Lanes  # CR: the share of variables that it takes
    usual_reach: F64
    usual_mix: F64
    # Sums over this generation's successes, weighted by their gains:
    gains: F64
    mix_sum: F64
    reach_sum: F64
    reach_squares: F64

    @staticmethod
    def of(population: Population, members: Array) -> "Evolution":
        population.values.array[:] = math.inf
        elite = Span.zeros(I64, max(int(_ELITE_SHARE * len(members)), 2))
        return Evolution(population, Span.of(F64, members), elite, usual_reach=0.5, usual_mix=0.5)

    @kernel
    def ask(self, objective: Objective) -> int:
        population = self.population
        count = population.next_lanes()
        for lane in range(count):
            self._breed(objective, lane, population.new_stream())
        return count

    @kernel
    def tell(self, objective: Objective) -> None:
        population = self.population
        for lane in range(objective.asked):
            member, value = population.done + lane, objective.values[lane]
            gain = population.values[member] - value
            if value <= population.values[member]:
                population.values[member] = value
                objective.read_lane(lane, self._member(member, objective))
            if 0 < gain < math.inf:
                self.gains += gain
                self.mix_sum += gain * self.mixes[lane]
                self.reach_sum += gain * self.reaches[lane]
                self.reach_squares += gain * self.reaches[lane] ** 2
        if population.count_in(objective):
            self._learn()

    @kernel
    def _breed(self, objective: Objective, lane: int, stream: int) -> None:
        """The first generation is the members themselves."""
        member, count = self.population.done + lane, len(self.population.values)
        size, is_first = len(objective.axes), not self.population.generations
        cauchy = normal_deviate(draw(stream, -1)) / normal_deviate(draw(stream, -2))
        reach = self.reaches[lane] = min(abs(self.usual_reach + 0.1 * cauchy), 1.0)
        mix = self.usual_mix + 0.1 * normal_deviate(draw(stream, -3))
        mix = self.mixes[lane] = min(max(mix, 0.0), 1.0)
        picks = draw(stream, -4)
        own = self._member(member, objective)
        leader = self._member(self.elite[(picks & 0xFFFF) * len(self.elite) >> 16], objective)
        first = (picks >> 16 & 0xFFFF) * count >> 16
        second = (first + 1 + ((picks >> 32 & 0xFFFF) * (count - 1) >> 16)) % count
        ahead, behind = self._member(first, objective), self._member(second, objective)
        forced = (picks >> 48 & 0xFFFF) * size >> 16
        for variable in range(size):
            here, axis = own[variable], objective.axes[variable]
            value = here + reach * (leader[variable] - here + ahead[variable] - behind[variable])
            bounded = axis.clamp(value)
            value = value if value == bounded else (here + bounded) / 2
            is_taken = (fraction(draw(stream, variable)) < mix) | (variable == forced)
            objective.row(variable)[lane] = value if is_taken & (not is_first) else here

    @kernel
    def _learn(self) -> None:
        if 0 < self.reach_sum < math.inf:
            self.usual_mix += _LEARNING * (self.mix_sum / self.gains - self.usual_mix)
            self.usual_reach += _LEARNING * (self.reach_squares / self.reach_sum - self.usual_reach)
        self.gains = self.mix_sum = self.reach_sum = self.reach_squares = 0.0
        for member in range(len(self.population.values)):
            rank = rank_of(self.population.values, member)
            if rank < len(self.elite):
                self.elite[rank] = member

    @kernel
    def _member(self, member: int, objective: Objective) -> Vector:
        return self.members[member * len(objective.axes) :]
