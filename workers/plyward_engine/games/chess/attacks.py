"""The squares that each piece attacks."""

import numpy as np

from plyward_engine.games.squares import (
    FILE_A,
    FILE_H,
    STEPS,
    bitboard,
    leaps,
    ray_down,
    ray_up,
    walk,
)
from plyward_engine.native import kernel
from plyward_engine.native.bits import shift_down

WHITE, BLACK = 0, 1
NOTHING, PAWN, KNIGHT, BISHOP, ROOK, QUEEN, KING = range(7)
LETTERS = ".PNBRQK"

_KNIGHT = leaps((a, b) for a in (-2, -1, 1, 2) for b in (-2, -1, 1, 2) if abs(a) != abs(b))
_KING = leaps(STEPS)


def _ray_table(*, whole: bool) -> list[int]:
    table = [0] * 4096
    for origin in range(64):
        for squares in (walk(origin, step) for step in STEPS):
            for index, target in enumerate(squares):
                table[64 * origin + target] = bitboard(squares if whole else squares[:index])
    return table


_BETWEEN = np.array(_ray_table(whole=False))
_TOWARDS = np.array(_ray_table(whole=True))


@kernel
def between(origin: int, target: int) -> int:
    squares: int = _BETWEEN[(origin & 63) * 64 + (target & 63)]
    return squares


@kernel
def towards(origin: int, target: int) -> int:
    """The whole ray from `origin` that passes through `target`."""
    squares: int = _TOWARDS[(origin & 63) * 64 + (target & 63)]
    return squares


@kernel
def forward(squares: int, colour: int) -> int:
    return shift_down(squares, 8) if colour else squares << 8


@kernel
def left_of(squares: int) -> int:
    return shift_down(squares & ~FILE_A, 1)


@kernel
def right_of(squares: int) -> int:
    return (squares & ~FILE_H) << 1


@kernel
def beside(squares: int) -> int:
    return left_of(squares) | right_of(squares)


@kernel
def pawn_attacks(pawns: int, colour: int) -> int:
    return beside(forward(pawns, colour))


@kernel
def knight_attacks(square: int) -> int:
    squares: int = _KNIGHT[square & 63]
    return squares


@kernel
def king_attacks(square: int) -> int:
    squares: int = _KING[square & 63]
    return squares


@kernel
def _along(square: int, direction: int, occupied: int) -> int:
    return ray_up(square, direction, occupied) | ray_down(square, direction, occupied)


@kernel
def rook_attacks(square: int, occupied: int) -> int:
    return _along(square, 0, occupied) | _along(square, 1, occupied)


@kernel
def bishop_attacks(square: int, occupied: int) -> int:
    return _along(square, 2, occupied) | _along(square, 3, occupied)


@kernel
def piece_attacks(kind: int, square: int, occupied: int) -> int:
    """Of a knight, bishop, rook or queen."""
    if kind == KNIGHT:
        return knight_attacks(square)
    squares = 0 if kind == ROOK else bishop_attacks(square, occupied)
    return squares if kind == BISHOP else squares | rook_attacks(square, occupied)
