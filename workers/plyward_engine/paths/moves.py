"""Which steps a cell allows, and which of them a shortest path can need.

Directions are numbered thus, and a set of them is a byte:    5 6 7
                                                              4 . 0
                                                              3 2 1
"""

import enum
import functools

import numpy as np
from numpy.typing import NDArray

ACROSS = np.array([1, 1, 0, -1, -1, -1, 0, 1])
DOWN = np.roll(ACROSS, 2)
ANY = 8
"""In place of the direction that a cell was entered in."""
OPEN_GROUND = 255


class Movement(enum.Enum):
    STRAIGHT = enum.auto()
    DIAGONAL = enum.auto()
    """Only where both cells beside the step are open."""
    CUTTING_CORNERS = enum.auto()
    """Where either is."""


def surroundings(is_open: NDArray[np.bool_]) -> NDArray[np.uint8]:
    """For each cell, the directions of its open neighbours."""
    (height, width), padded = is_open.shape, np.pad(is_open, 1).view(np.uint8)
    around = np.zeros(is_open.shape, np.uint8)
    for direction, (x, y) in enumerate(zip(ACROSS + 1, DOWN + 1, strict=True)):
        around |= padded[y : y + height, x : x + width] * np.uint8(1 << direction)
    return around


@functools.cache
def onward_moves(movement: Movement) -> NDArray[np.uint8]:
    """[direction of entry, surroundings]: the directions in which to go on.

    Of equally short paths, only the one that takes its diagonals first is followed (Harabor and
    Grastien, 2011). With no diagonals, vertical steps come first. A wall forces other turns.
    """
    is_open = (np.arange(256)[:, None] >> np.arange(8) & 1).astype(bool)
    left, right = np.roll(is_open, 1, 1), np.roll(is_open, -1, 1)
    clearances = {Movement.DIAGONAL: left & right, Movement.CUTTING_CORNERS: left | right}
    is_legal = is_open & ((np.arange(8) % 2 == 0) | clearances.get(movement, False))
    is_needed = np.ones((ANY + 1, 256, 8), bool)
    for entry in range(8):
        # Columns are turns from straight ahead, in eighths.
        needed, is_wall = np.zeros((256, 8), bool), ~np.roll(is_open, -entry, 1)
        needed[:, 0] = True
        for side in (1, -1):
            if movement is Movement.STRAIGHT:
                needed[:, 2 * side] = is_wall[:, 3 * side] | bool(DOWN[entry])
            elif entry % 2:
                needed[:, side] = True
                needed[:, 2 * side] = is_wall[:, 3 * side]
            elif movement is Movement.DIAGONAL:
                needed[:, side] = needed[:, 2 * side] = is_wall[:, 3 * side]
            else:
                needed[:, side] = is_wall[:, 2 * side]
        is_needed[entry] = np.roll(needed, entry, 1)
    return np.packbits(is_needed & is_legal, 2, bitorder="little")[..., 0]
