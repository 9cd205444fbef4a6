"""Tic-tac-toe. A move is its cell's bit:

   a b c
1  0 1 2
2  3 4 5
3  6 7 8
"""

from typing import Self

from plyward_engine.games.boards import draw_board, read_board
from plyward_engine.games.game import Game, Moves
from plyward_engine.games.values import DRAW, LOSS, UNDECIDED
from plyward_engine.native import I64, kernel
from plyward_engine.native.bits import count_ones, lowest_one

_CELLS = [column + row for row in "123" for column in "abc"]
_FULL = 0o777
_LINES = (0o007, 0o070, 0o700, 0o111, 0o222, 0o444, 0o421, 0o124)  # an octal digit for each row


@kernel
def _has_line(marks: int) -> bool:
    found = False
    for line in _LINES:
        found |= marks & line == line
    return found


@kernel
def _lines_avoiding(marks: int) -> int:
    count = 0
    for line in _LINES:
        count += marks & line == 0
    return count


def _bit_of(column: int, row: int) -> int:
    return 1 << (3 * row + column)


class TicTacToe(Game):
    NAME = "tictactoe"
    MOST_MOVES = 9
    NOTATION = (
        "A move is a cell from a1 (top left) to c3. A board is rows from the top: XO./XX./O.O"
    )
    EVALUATION_SCALE = 6.0

    own: I64  # the marks of the side to move
    other: I64

    @kernel
    def legal_moves(self, moves: Moves) -> int:
        empty = _FULL ^ self.own ^ self.other
        count = count_ones(empty)
        for index in range(count):
            moves[index] = lowest_one(empty)
            empty &= empty - 1
        return count

    @kernel
    def play(self, move: int) -> None:
        self.own, self.other = self.other, self.own | 1 << move

    @kernel
    def result(self) -> int:
        if _has_line(self.other):
            return LOSS
        return DRAW if self.own | self.other == _FULL else UNDECIDED

    @kernel
    def key(self) -> int:
        return self.own << 9 | self.other

    @kernel
    def evaluate(self) -> int:
        """F = W - L: lines still open to the player, minus lines still open to the opponent."""
        return _lines_avoiding(self.other) - _lines_avoiding(self.own)

    @kernel
    def plies_left(self) -> int:
        return 9 - count_ones(self.own | self.other)

    @kernel
    def priority(self, move: int) -> int:
        return len(_LINES) - _lines_avoiding(1 << move)

    @classmethod
    def from_board(cls, board: str) -> Self:
        own, other = read_board(board, 3, 3, _bit_of)
        if cls(own=other, other=own).result() == LOSS:
            raise ValueError("unreachable: play went on after three in a row")
        return cls(own=own, other=other)

    def rows(self) -> list[str]:
        return draw_board(self.own, self.other, 3, 3, _bit_of)

    def labels(self) -> tuple[list[str], list[str]]:
        return list("abc"), list("123")

    def player(self) -> int:
        return (self.own | self.other).bit_count() % 2

    def move_name(self, move: int) -> str:
        return _CELLS[move]

    def read_move(self, name: str) -> int:
        if name.lower() not in _CELLS:
            raise ValueError("a move is a cell from a1 to c3")
        move = _CELLS.index(name.lower())
        if (self.own | self.other) >> move & 1:
            raise ValueError("that cell is taken")
        return move
