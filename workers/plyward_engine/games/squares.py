"""Bitboards of 8 by 8 squares, with a1 as bit 0 and h8 as bit 63.

They are signed like every integer in a kernel, so shift them down with `shift_down`.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from plyward_engine.native import kernel
from plyward_engine.native.bits import bit_length, through_lowest

FILES = "abcdefgh"
NAMES = [file + rank for rank in "12345678" for file in FILES]

Step = tuple[int, int]
UPWARD_STEPS = ((0, 1), (1, 0), (1, 1), (-1, 1))
"""In files and ranks: the four directions in which square numbers rise."""
STEPS = (*UPWARD_STEPS, *((-file, -rank) for file, rank in UPWARD_STEPS))


def bitboard(squares: Iterable[int]) -> int:
    bits = sum(1 << square for square in set(squares))
    return bits - (bits >> 63 << 64)


def walk(square: int, step: Step, limit: int = 7) -> list[int]:
    """The squares reached by repeating a step."""
    places = ((square % 8 + n * step[0], square // 8 + n * step[1]) for n in range(1, limit + 1))
    return [8 * rank + file for file, rank in places if 0 <= file < 8 and 0 <= rank < 8]


def leaps(steps: Iterable[Step]) -> NDArray[np.int64]:
    """For each square, those that are one of these steps away."""
    steps = list(steps)
    return np.array(
        [bitboard(to for step in steps for to in walk(at, step, 1)) for at in range(64)]
    )


FILE_A = bitboard(range(0, 64, 8))
FILE_H = bitboard(range(7, 64, 8))
_RAYS = np.array([bitboard(walk(square, step)) for square in range(64) for step in STEPS])


@kernel
def ray(square: int, direction: int) -> int:
    """Every square that lies in one of the STEPS from this one."""
    squares: int = _RAYS[(square & 63) * 8 + (direction & 7)]
    return squares


@kernel
def ray_up(square: int, direction: int, stops: int) -> int:
    """An upward ray, as far as and including the first of `stops`."""
    squares = ray(square, direction)
    return squares & through_lowest(squares & stops)


@kernel
def ray_down(square: int, direction: int, stops: int) -> int:
    """The same, the opposite way."""
    squares = ray(square, direction + 4)
    return squares & -1 << bit_length(squares & stops | 1) - 1
