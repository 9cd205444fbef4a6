"""How a game shows its positions to a network."""

import enum
import functools
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


class Symmetry(enum.Enum):
    """What can be done to the board without changing the game."""

    NONE = enum.auto()
    MIRROR = enum.auto()
    HALF_TURN = enum.auto()
    ALL = enum.auto()
    """Both mirrors and, on a square board, the diagonals."""


@dataclass(frozen=True)
class Encoding:
    """Planes of 0 and 1, of which the first two are the mover's stones and the other side's.

    A move's slot is its cell, counted row by row. One more slot, after those, is for a pass.
    """

    planes: int
    height: int
    width: int
    symmetry: Symmetry = Symmetry.NONE
    rules: str = ""
    """Any others that a network must have been trained with, in words."""
    patterns: int = 0
    """How many values `Game.pattern` has."""

    @property
    def cells(self) -> int:
        return self.height * self.width

    @property
    def slots(self) -> int:
        return self.cells + 1

    def __str__(self) -> str:
        return ", ".join(filter(None, (f"{self.width}x{self.height}", self.rules)))

    @functools.cached_property
    def views(self) -> NDArray[np.int64]:
        """[symmetry, slot]: the slot that is seen there. The first changes nothing."""
        board = np.arange(self.cells).reshape(self.height, self.width)
        boards = {
            Symmetry.NONE: [board],
            Symmetry.MIRROR: [board, board[:, ::-1]],
            Symmetry.HALF_TURN: [board, board[::-1, ::-1]],
            Symmetry.ALL: [board, board[:, ::-1], board[::-1], board[::-1, ::-1]],
        }[self.symmetry]
        if self.symmetry is Symmetry.ALL and self.height == self.width:
            boards += [seen.T for seen in boards]
        return np.array([[*seen.ravel(), self.cells] for seen in boards])
