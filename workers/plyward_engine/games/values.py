"""The one scale on which games and searches value a position, always for the side to move.

-WIN + n        lost in n plies
within ±HUNCH   an estimate, or 0 for a draw
WIN - n         won in n plies
"""

from plyward_engine.native import kernel

WIN = 30_000
DRAW = 0
LOSS = -WIN
HUNCH = 20_000
DEEPEST = 128
"""The most plies that minimax and alpha-beta look ahead."""
UNDECIDED = 32_000
"""Stands where there is no value yet: the game goes on, or the search does."""


@kernel
def delayed(value: int, plies: int) -> int:
    """The same result, reached `plies` later."""
    if value > HUNCH:
        return value - plies
    if value < -HUNCH:
        return value + plies
    return value


def is_decisive(value: int) -> bool:
    return abs(value) > HUNCH


def plies_to_end(value: int) -> int:
    """How far away a win or loss is."""
    return WIN - abs(value)
