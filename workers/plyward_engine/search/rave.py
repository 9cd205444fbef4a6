"""Rapid action value estimation (Gelly and Silver, 2011).

A move is judged not only by the simulations that began with it, but by all in which its player
made it later on. That is biased but plentiful, so it counts for less as visits grow.
"""

from plyward_engine.games.hints import Rollout
from plyward_engine.native import F32, I64, Span, Struct, kernel

MOVE_NUMBERS = 1 << 15

_EVEN_VISITS = 10
"""Every move starts as if it had this many visits, and half were wins."""
_EQUIVALENCE = 3000
"""At about this many visits, a move's own results count as much as hearsay."""


class Hearsay(Struct):
    """16 bytes beside each node."""

    visits: F32
    wins: F32
    prior_visits: F32
    prior_wins: F32

    @kernel
    def reset(self, prior: int) -> None:
        self.visits = self.wins = 0.0
        self.prior_visits = _EVEN_VISITS + abs(prior)
        self.prior_wins = _EVEN_VISITS / 2 + max(prior, 0)

    @kernel
    def blend(self, visits: int, mean: float) -> float:
        """The move's value, given its own results."""
        own_visits = visits + self.prior_visits
        own = (visits * mean + self.prior_wins) / own_visits
        share = 1 / (self.visits + own_visits + self.visits * own_visits * (1 / _EQUIVALENCE))
        return own + share * (self.wins - self.visits * own)


class FirstPlayers(Struct):
    """Who was first to make each move, from some ply of the current simulation on."""

    stamps: Span[I64]  # by move: 2 * simulation + the parity of its ply
    simulation: I64

    @kernel
    def begin(self, rollout: Rollout, first_ply: int) -> None:
        self.simulation += 1
        for index in range(rollout.count - 1, -1, -1):
            self.note(rollout.played[index], first_ply + index)

    @kernel
    def note(self, move: int, ply: int) -> None:
        """Moves are noted from the last to the first."""
        self.stamps[move] = 2 * self.simulation + (ply & 1)

    @kernel
    def was_made_by(self, move: int, ply: int) -> bool:
        return self.stamps[move] == 2 * self.simulation + (ply & 1)
