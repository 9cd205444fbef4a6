"""Othello's moves and flips, on bitboards. Bit 0 is a1, which is drawn at the top left."""

from plyward_engine.games.squares import FILE_A, FILE_H, ray_down, ray_up
from plyward_engine.native import kernel
from plyward_engine.native.bits import shift_down

_INNER_FILES = ~(FILE_A | FILE_H)


@kernel
def _ends_of_runs(own: int, other: int, step: int) -> int:
    """Squares just past a run of `other` that starts at `own`, along both ways of one line."""
    pairs = other & other << step
    up = other & own << step
    up |= other & up << step
    up |= pairs & up << 2 * step
    up |= pairs & up << 2 * step
    pairs = shift_down(pairs, step)
    down = other & shift_down(own, step)
    down |= other & shift_down(down, step)
    down |= pairs & shift_down(down, 2 * step)
    down |= pairs & shift_down(down, 2 * step)
    return up << step | shift_down(down, step)


@kernel
def placements(own: int, other: int) -> int:
    """Where the owner of `own` may move."""
    inner = other & _INNER_FILES
    squares = _ends_of_runs(own, other, 8) | _ends_of_runs(own, inner, 1)
    squares |= _ends_of_runs(own, inner, 7) | _ends_of_runs(own, inner, 9)
    return squares & ~(own | other)


@kernel
def flips(own: int, other: int, square: int) -> int:
    flipped = 0
    for direction in (0, 1, 2, 3):
        run = ray_up(square, direction, ~other)
        flipped |= run if run & own else 0
        run = ray_down(square, direction, ~other)
        flipped |= run if run & own else 0
    return flipped & other


@kernel
def neighbours(squares: int) -> int:
    """The squares themselves are included."""
    row = squares | (squares & ~FILE_H) << 1 | shift_down(squares & ~FILE_A, 1)
    return row | row << 8 | shift_down(row, 8)
