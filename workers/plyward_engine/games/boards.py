"""Boards of X and O written as text: rows from the top, such as `XO./XX./O.O`."""

import re
from collections.abc import Callable

from plyward_engine.errors import quoted

BitOf = Callable[[int, int], int]
"""Gives the bit of the cell at a column and a row, counted from the top left."""

_EMPTY = ".-_"


def read_board(text: str, width: int, height: int, bit_of: BitOf) -> tuple[int, int]:
    """Bitboards of the side to move and of the other side. X moves first."""
    rows = ["".join(line.split()) for line in re.split(r"[/\r\n]", text.upper()) if line.strip()]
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


def draw_board(own: int, other: int, width: int, height: int, bit_of: BitOf) -> list[str]:
    """The inverse of `read_board`."""
    own_mark, other_mark = "XO" if own.bit_count() == other.bit_count() else "OX"

    def mark(bit: int) -> str:
        return own_mark if own & bit else other_mark if other & bit else "."

    return ["".join(mark(bit_of(column, row)) for column in range(width)) for row in range(height)]
