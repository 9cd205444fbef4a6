"""K in a row as games to search. They differ only in their set-up, and so share their kernels."""

import functools
import math
from string import ascii_lowercase

from plyward_engine.games.boards import board_size, read_board, read_cell
from plyward_engine.games.encoding import Encoding, Symmetry
from plyward_engine.games.hints import Selection
from plyward_engine.games.mnk.board import LONGEST_SIDE, MOST_CELLS
from plyward_engine.games.mnk.threats import FILLED, Threats
from plyward_engine.games.rules import Rules
from plyward_engine.native import U8, Span, kernel
from plyward_engine.native.random import draw

_CELL_NOTATION = "A move is a column's letter and a row's number, from a1 at the top left."
_LARGEST_FULL_WIDTH = 25
"""Boards of more cells are searched selectively."""


class Mnk(Threats):
    NAME = "mnk"
    MOST_MOVES = MOST_CELLS + 1  # `legal_moves` writes one past its count
    NOTATION = f"{_CELL_NOTATION} A start is rows joined by '/'. Rules: width, height, k."

    @classmethod
    def set_up(cls, start: str, rules: Rules) -> "Mnk":
        drawn_width, drawn_height = board_size(start) or (3, 3)
        width = rules.whole("width", drawn_width, 1, LONGEST_SIDE)
        height = rules.whole("height", drawn_height, 1, LONGEST_SIDE)
        k = rules.whole("k", min(max(width, height, 2), 5), 2, max(width, height, 2))
        return _arrange(start, width, height, k, is_exact=False)

    @classmethod
    def family(cls) -> str:
        return Mnk.NAME

    def rows(self) -> list[str]:
        cells = "".join(".XO"[cell.stone] for cell in self.cells[: self.width * self.height])
        return [cells[first : first + self.width] for first in range(0, len(cells), self.width)]

    def labels(self) -> tuple[list[str], list[str]]:
        return list(ascii_lowercase[: self.width]), [str(row + 1) for row in range(self.height)]

    def player(self) -> int:
        return self.count % 2

    def move_name(self, move: int) -> str:
        return f"{ascii_lowercase[move % self.width]}{move // self.width + 1}"

    def read_move(self, name: str) -> int:
        column, row = read_cell(name, self.width, self.height)
        if self.cells[row * self.width + column].stone:
            raise ValueError("that cell is taken")
        return row * self.width + column

    def rehearse(self) -> None:
        Mnk.set_up("XO./.../...", Rules())

    def proof_cost(self) -> float:
        return float(1.7 ** self.plies_left())

    def selection(self) -> Selection:
        if self.width * self.height <= _LARGEST_FULL_WIDTH:
            return Selection()
        return Selection(quiescence_plies=12, reductions=True, futility_margin=120)

    @kernel
    def key_after(self, move: int) -> int:
        return (
            0 if self.plies_left() > _LARGEST_FULL_WIDTH else self.hash ^ draw(self.count & 1, move)
        )

    def encoding(self) -> Encoding:
        rules = f"{'exactly ' * self.is_exact}{self.k} in a row"
        return Encoding(2, self.height, self.width, Symmetry.ALL, rules)

    @kernel
    def encode(self, planes: Span[U8]) -> None:
        cells = self.width * self.height
        for cell in range(cells):
            if self.cells[cell].stone:
                planes[(self.cells[cell].stone - 1 ^ self.count & 1) * cells + cell] = 1


class TicTacToe(Mnk):
    NAME = "tictactoe"
    NOTATION = f"{_CELL_NOTATION} A start is rows from the top: XO./XX./O.O"

    @classmethod
    def set_up(cls, start: str, rules: Rules) -> Mnk:
        return _arrange(start, 3, 3, 3, is_exact=False)


class Gomoku(Mnk):
    NAME = "gomoku"
    NOTATION = f"{_CELL_NOTATION} A start is rows joined by '/'. Rules: size, exact_five."

    @classmethod
    def set_up(cls, start: str, rules: Rules) -> Mnk:
        size = rules.whole("size", (board_size(start) or (15,))[0], 5, LONGEST_SIDE)
        return _arrange(start, size, size, 5, is_exact=rules.flag("exact_five"))


@functools.lru_cache(16)
def _empty_board(width: int, height: int, k: int, is_exact: bool) -> Mnk:
    board = Mnk(width, height, k, reciprocal=math.ceil(2**16 / width), is_exact=is_exact)
    board.hash = draw(2, int.from_bytes(bytes([width, height, k, is_exact])))
    board.open_windows()
    return board


def _arrange(start: str, width: int, height: int, k: int, *, is_exact: bool) -> Mnk:
    board = Mnk.from_buffer_copy(_empty_board(width, height, k, is_exact))
    if not start:
        return board
    own, other = read_board(start, width, height, lambda column, row: 1 << row * width + column)
    player = (own | other).bit_count() % 2
    for stones, owner in ((own, player), (other, 1 - player)):
        for cell in range(width * height):
            if stones >> cell & 1:
                board.add_stone(cell, owner)
    rows = _winning_rows(board, 1 - player)
    if _winning_rows(board, player) or (rows and not set.intersection(*rows)):
        raise ValueError(f"unreachable: play went on after {k} in a row")
    board.is_won = bool(rows)
    return board


def _winning_rows(board: Mnk, player: int) -> list[set[int]]:
    """The cells of each window that the player has filled. One move must have made them all."""
    return [
        set(range(first, first + board.k * step, step))
        for direction, step in enumerate((1, board.width, board.width + 1, board.width - 1))
        for first in range(board.width * board.height)
        if board.cells[first].missing[4 * player + direction] == FILLED
    ]
