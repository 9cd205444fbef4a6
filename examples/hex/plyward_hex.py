"""Hex. X joins the top and the bottom, and O the left and the right. A move is its cell.

Each row is half a cell to the right of the one above, so a cell touches the one above it and the
next, and the one below it and the previous. Stones that touch are kept in disjoint sets.
"""

from string import ascii_lowercase
from typing import Annotated, Self

from plyward_engine.games.boards import read_cell
from plyward_engine.games.encoding import Encoding, Symmetry
from plyward_engine.games.game import Game
from plyward_engine.games.hints import Moves
from plyward_engine.games.rules import Rules
from plyward_engine.games.values import LOSS, UNDECIDED
from plyward_engine.native import I64, U8, Span, kernel
from plyward_engine.native.random import draw

LARGEST = 13
CELLS = LARGEST * LARGEST  # the four sides of the board are numbered from here
TOUCHING = ((0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1))


class Hex(Game):
    NAME = "hex"
    MOST_MOVES = CELLS
    NOTATION = "A move is a cell such as c4. A start is 'X a1 b2 O c3 X': stones, then who moves."
    RAVE = True

    size: I64
    side: I64
    stones: I64
    hash: I64
    cells: Annotated[Span[U8], CELLS]  # 0, or 1 + the player
    parents: Annotated[Span[U8], CELLS + 4]

    @kernel
    def legal_moves(self, moves: Moves) -> int:
        count = 0
        for cell in range(self.size * self.size):
            if not self.cells[cell]:
                moves[count] = cell
                count += 1
        return count

    @kernel
    def play(self, move: int) -> None:
        side, (row, column) = self.side, divmod(move, self.size)
        self.cells[move] = 1 + side
        for across, down in TOUCHING:
            x, y = column + across, row + down
            along = x if side else y
            if not 0 <= along < self.size:
                self.parents[self._root(move)] = self._root(CELLS + 2 * side + (along > 0))
            elif (
                0 <= min(x, y) <= max(x, y) < self.size
                and self.cells[y * self.size + x] == 1 + side
            ):
                self.parents[self._root(move)] = self._root(y * self.size + x)
        self.side, self.stones, self.hash = 1 - side, self.stones + 1, self.hash ^ draw(side, move)

    @kernel
    def result(self) -> int:
        first_side = CELLS + 2 * (1 - self.side)
        return LOSS if self._root(first_side) == self._root(first_side + 1) else UNDECIDED

    @kernel
    def key(self) -> int:
        return self.hash ^ self.size << 1 ^ self.side

    @kernel
    def plies_left(self) -> int:
        return self.size * self.size - self.stones

    @kernel
    def _root(self, cell: int) -> int:
        while self.parents[cell] != cell:
            cell = self.parents[cell]
        return cell

    @classmethod
    def set_up(cls, start: str, rules: Rules) -> Self:
        board = cls(size=rules.whole("size", 11, 2, LARGEST), parents=tuple(range(CELLS + 4)))
        side = 0
        for word in start.upper().split():
            if word in cls.PLAYERS:
                side = cls.PLAYERS.index(word)
            else:
                board.play_as(side, board.read_move(word))
        board.side = side
        return board

    def play_as(self, side: int, move: int) -> None:
        self.side = side
        self.play(move)
        if self.result() != UNDECIDED:
            raise ValueError("the stones already join two sides")

    def rows(self) -> list[str]:
        cells = "".join(".XO"[cell] for cell in self.cells)
        return [cells[row * self.size :][: self.size] for row in range(self.size)]

    def labels(self) -> tuple[list[str], list[str]]:
        return list(ascii_lowercase[: self.size]), [str(row + 1) for row in range(self.size)]

    def player(self) -> int:
        return self.side

    def move_name(self, move: int) -> str:
        return f"{ascii_lowercase[move % self.size]}{move // self.size + 1}"

    def read_move(self, name: str) -> int:
        column, row = read_cell(name, self.size, self.size)
        if self.cells[row * self.size + column]:
            raise ValueError("that cell is taken")
        return row * self.size + column

    def encoding(self) -> Encoding:
        return Encoding(3, self.size, self.size, Symmetry.HALF_TURN)

    @kernel
    def encode(self, planes: Span[U8]) -> None:
        cells = self.size * self.size
        for cell in range(cells):
            planes[2 * cells + cell] = self.side
            if self.cells[cell]:
                planes[(self.cells[cell] - 1 ^ self.side) * cells + cell] = 1

    def prefers_monte_carlo(self) -> bool:
        return True
