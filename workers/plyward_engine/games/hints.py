"""The types through which a game's hints speak to the searches."""

from plyward_engine.native import I16, I64, U8, Flag, Span, Struct, kernel
from plyward_engine.native.random import Random

Moves = Span[I16]

URGENT = 1 << 29
"""Moves of at least this priority are tactical: alpha-beta never reduces or prunes them."""
NEVER = -1_000_000
"""The `prior` of a move that MCTS must not try."""
ANY_MOVE = -1
GISTS = 512
"""A move's `gist` is below this."""


class Selection(Struct):
    """The ways in which alpha-beta may save work in a game. Zero leaves each off.

    They change estimates only: a win or loss that is found is still proven.
    """

    quiescence_plies: I64  # past the horizon, follow `tactical_moves` this far
    null_move: Flag  # if passing would still be good enough, do not search
    reductions: Flag  # search late quiet moves less deeply, and near the horizon not at all
    history: Flag  # learn which quiet moves cut off, and where `evaluate` errs
    futility_margin: I64  # how far one ply of quiet play can change `evaluate`


class Rollout(Struct):
    """What a rollout works with."""

    random: Random
    scratch: Moves  # room for one position's moves
    played: Moves
    count: I64
    weights: Span[U8]  # a network's: by `pattern`, a move's chance in 256ths; else empty

    @kernel
    def note(self, move: int) -> None:
        """Record a move for RAVE. Games that use it note every ply."""
        if self.count < len(self.played):
            self.played[self.count] = move
            self.count += 1
