"""A sliding puzzle's start and goal."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

from plyward_engine.errors import InputError

WIDTHS = (3, 4)


@dataclass(frozen=True)
class Puzzle:
    """Tiles are listed row by row, with 0 for the blank."""

    width: int
    tiles: tuple[int, ...]
    goal: tuple[int, ...]

    @staticmethod
    def of(width: int, tiles: Sequence[int], goal: Sequence[int] = ()) -> "Puzzle":
        """By default the goal has the tiles in order, and the blank last."""
        width = width or math.isqrt(len(tiles))
        if width not in WIDTHS:
            raise InputError("puzzle.width", "a board is 3 or 4 wide, with 9 or 16 numbers")
        count = width * width
        goal = goal or [*range(1, count), 0]
        for field, board in (("puzzle.tiles", tiles), ("puzzle.goal", goal)):
            if len(board) != count:
                raise InputError(field, f"there are {len(board):,} numbers, not {count}")
            if missing := set(range(count)) - set(board):
                cause = f"{min(missing)} is missing; give each of 0 (the blank) to {count - 1} once"
                raise InputError(field, cause)
        return Puzzle(width, tuple(tiles), tuple(goal))

    @property
    def is_solvable(self) -> bool:
        """Each move is one swap and moves the blank by one, so their parities stay in step."""
        homes = map(self.goal.index, self.tiles)
        swaps = sum(first > second for first, second in itertools.combinations(homes, 2))
        blanks = (divmod(board.index(0), self.width) for board in (self.tiles, self.goal))
        return (swaps + sum(map(sum, blanks))) % 2 == 0
