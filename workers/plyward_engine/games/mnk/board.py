"""The rules of k in a row, on up to 20 by 20. A move is its cell, row * width + column.

Each player's stones are held four times over: as a bit string for every row, column and diagonal.
"""

from typing import Annotated, Self

from plyward_engine.games.game import Game
from plyward_engine.games.hints import Moves, Rollout
from plyward_engine.games.values import DRAW, LOSS, UNDECIDED, WIN
from plyward_engine.native import I16, I32, I64, U8, Flag, Span, Struct, kernel
from plyward_engine.native.bits import bit_length, lowest_one
from plyward_engine.native.copying import copy_up_to
from plyward_engine.native.random import draw

LONGEST_SIDE = 20
MOST_CELLS = LONGEST_SIDE**2
WINDOW_STATES = LONGEST_SIDE + 2

_LINES = 6 * LONGEST_SIDE  # rows, columns, and twice as many diagonals each way


class Cell(Struct):
    pull: Annotated[Span[I32], 2]  # by player: counts the windows through it
    missing: Annotated[Span[U8], 8]  # [player, direction]: the state of the window that starts here
    stone: U8  # 0, or 1 + the player


class Board(Game):
    width: I64
    height: I64
    k: I64
    reciprocal: I64  # 2^16 / width, rounded up: dividing is slow
    count: I64  # of stones
    hash: I64
    is_exact: Flag  # a longer row does not win
    is_won: Flag
    lines: Annotated[Span[I32], 2 * _LINES]  # [player, line]
    windows: Annotated[Span[I16], 2 * WINDOW_STATES]  # [player, state]: how many; see `threats`
    cells: Annotated[Span[Cell], MOST_CELLS]

    @kernel
    def legal_moves(self, moves: Moves) -> int:
        count = 0
        for cell in range(self.width * self.height):
            moves[count] = cell
            count += self.cells[cell].stone == 0
        return count

    @kernel
    def result(self) -> int:
        if self.is_won:
            return LOSS
        return UNDECIDED if self.plies_left() else DRAW

    @kernel
    def key(self) -> int:
        return self.hash

    @kernel
    def copy_from(self, other: Self) -> None:
        copy_up_to(self, other, other.cells[other.width * other.height :])

    @kernel
    def plies_left(self) -> int:
        return self.width * self.height - self.count

    @kernel
    def random_rollout(self, rollout: Rollout) -> int:
        empty, player, result = rollout.scratch, self.count & 1, WIN
        for left in range(self.legal_moves(empty), 0, -1):
            index = rollout.random.below(left)
            cell, empty[index] = empty[index], empty[left - 1]
            if self.mark_lines(cell, player):
                return result
            player, result = 1 - player, -result
        return DRAW

    @kernel
    def put_stone(self, cell: int, player: int) -> None:
        self.cells[cell].stone = 1 + player
        self.count += 1
        self.hash ^= draw(player, cell)
        self.is_won = self.mark_lines(cell, player)

    @kernel
    def place_of(self, cell: int) -> tuple[int, int]:
        """Its column and row."""
        row = cell * self.reciprocal >> 16
        return cell - row * self.width, row

    @kernel
    def mark_lines(self, cell: int, player: int) -> bool:
        """Returns whether the stone wins."""
        column, row = self.place_of(cell)
        first = player * _LINES
        wins = self._mark(first + row, column)
        wins |= self._mark(first + LONGEST_SIDE + column, row)
        wins |= self._mark(first + 2 * LONGEST_SIDE + column + row, row)
        return wins | self._mark(first + 5 * LONGEST_SIDE + column - row, row)

    @kernel
    def _mark(self, line: int, place: int) -> bool:
        stones = self.lines[line] | 1 << place
        self.lines[line] = stones
        end = place + lowest_one(~stones >> place)
        length = end - bit_length(~stones & (1 << place) - 1)
        return length == self.k if self.is_exact else length >= self.k
