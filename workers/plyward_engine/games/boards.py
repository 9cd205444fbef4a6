"""Boards of X and O written as text: rows from the top, such as `XO./XX./O.O`."""

import re
from collections.abc import Callable

from plyward_engine.errors import quoted

BitOf = Callable[[int, int], int]
"""Gives the bit of the cell at a column and a row, counted from the top left."""

_EMPTY = ".-_"


def _rows(text: str) -> list[str]:
    lines = re.split(r"[/\r\n]", text.upper())
    return ["".join(line.split()) for line in lines if line.strip()]


def board_size(text: str) -> tuple[int, int] | None:
    """The width and height of a board, if one is drawn."""
    rows = _rows(text)
    return (len(rows[0]), len(rows)) if rows else None


def read_cell(name: str, width: int, height: int) -> tuple[int, int]:
    """The column and the row of a cell such as `c2`, counted from 0."""
    found = re.fullmatch(r"([a-z])([0-9]{1,2})", name.lower())
    column, row = (ord(found[1]) - ord("a"), int(found[2]) - 1) if found else (-1, -1)
    if not (0 <= column < width and 0 <= row < height):
        raise ValueError(f"a move is a cell from a1 to {chr(ord('a') + width - 1)}{height}")
    return column, row


def read_board(text: str, width: int, height: int, bit_of: BitOf) -> tuple[int, int]:
    """Bitboards of the side to move and of the other side. X moves first."""
    rows = _rows(text)
    if len(rows) != height:
        raise ValueError(f"a board has {height} rows, separated by '/', but this has {len(rows)}")
    stones = {"X": 0, "O": 0}
    for row, cells in enumerate(rows):
        if len(cells) != width:
            raise ValueError(f"row {row + 1} has {len(cells)} cells instead of {width}")
        for column, cell in enumerate(cells):
            if cell in stones:
                stones[cell] |= bit_of(column, row)
            elif cell not in _EMPTY:
                place = f"row {row + 1}, column {column + 1}"
                raise ValueError(f"{place} holds {quoted(cell)}; use X, O or '.'")
    crosses, noughts = stones["X"].bit_count(), stones["O"].bit_count()
    if crosses - noughts not in (0, 1):
        raise ValueError(
            f"unreachable: X has {crosses} and O has {noughts}, but they alternate and X begins"
        )
    return (stones["X"], stones["O"]) if crosses == noughts else (stones["O"], stones["X"])
