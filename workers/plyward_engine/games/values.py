"""The one scale on which games and searches value a position, always for the side to move.

    within ±HUNCH   an estimate, or 0 for a draw
    HUNCH + n       won by a margin of n, in games that count one
    WIN - n         won in n plies

Losses are the negatives of wins.
"""

from plyward_engine.native import arithmetic

WIN = 30_000
DRAW = 0
LOSS = -WIN
HUNCH = 20_000
WIDEST_MARGIN = HUNCH + 5_000
DEEPEST = 128
"""The most plies that minimax and alpha-beta look ahead."""
UNDECIDED = 32_000
"""Stands where there is no value yet: the game goes on, or the search does."""


@arithmetic
def delayed(value: int, plies: int) -> int:
    """The same result, reached `plies` later."""
    return value - plies * ((value > WIDEST_MARGIN) - (value < -WIDEST_MARGIN))


@arithmetic
def by_margin(margin: int) -> int:
    """The value of a game that ends with this lead."""
    return margin + HUNCH * ((margin > 0) - (margin < 0))


def is_decisive(value: int) -> bool:
    return abs(value) > HUNCH


@arithmetic
def margin_of(value: int) -> int:
    return value - HUNCH if value > 0 else value + HUNCH if value < 0 else 0


def plies_to_end(value: int) -> int | None:
    """How far away a win or loss is, unless it is counted by its margin."""
    return WIN - abs(value) if abs(value) > WIDEST_MARGIN else None
