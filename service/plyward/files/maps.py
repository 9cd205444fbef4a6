"""Grid maps and their scenarios, as MovingAI publishes them or as plain rows."""

import re
from dataclasses import dataclass

from plyward.files.numbers import looks_numeric, read_number
from plyward.files.table import Table
from plyward.files.text import TextFile

_HEADING = re.compile(r"\s*(type|height|width|map)\b[\s:=]*(.*?)\s*", re.IGNORECASE)
_LONGEST_HEADER = 20
_ENDS = ("start_x", "start_y", "goal_x", "goal_y")

Place = tuple[int, int]


@dataclass(frozen=True)
class Scenario:
    queries: list[tuple[Place, Place]]
    lengths: list[float]
    """The least costs, if the file gives them."""


def read_map(file: TextFile) -> tuple[list[str], bool]:
    """Its rows, and whether its header calls for diagonal steps."""
    lines = list(enumerate(file.text.splitlines(), 1))
    header: dict[str, str] = {}
    for number, text in lines[:_LONGEST_HEADER]:
        if heading := _HEADING.fullmatch(text):
            header[heading[1].lower()], first = heading[2].lower(), number
    # A space is an open cell only where no header says that the map is MovingAI's.
    rows = [(at, text.strip()) for at, text in lines[first:]] if header else lines
    rows = [(number, text) for number, text in rows if text.strip()]
    if not rows:
        raise file.fault("has no rows after its header")
    if not header and len({len(text) for _, text in rows}) > 1:
        rows = [(number, text.rstrip()) for number, text in rows]
    width = header.get("width", str(len(rows[0][1])))
    for number, text in rows:
        if str(len(text)) != width:
            raise file.fault(f"has {len(text):,} cells, but the map is {width[:9]} wide", number)
    if header.get("height", str(len(rows))) != str(len(rows)):
        raise file.fault(f"has {len(rows):,} rows, but its height is {header['height'][:9]}")
    return [text for _, text in rows], header.get("type") == "octile"


def read_scenario(file: TextFile) -> Scenario:
    """MovingAI's rows end with the four coordinates and the length. Others have just the four."""
    table = Table(file, _ENDS)
    table.skip_to(lambda cells: sum(map(looks_numeric, cells)) >= len(_ENDS))
    named = [column for name in _ENDS if (column := table.find(name)) is not None]
    queries, lengths = [], []
    for line, cells in table.rows:
        try:
            if len(named) == len(_ENDS):
                cells = [cells[column] for column in named]
            elif len(cells) >= 9:
                lengths.append(read_number(cells[-1], "," if "," in cells[-1] else "."))
                cells = cells[-5:-1]
            start_x, start_y, goal_x, goal_y = map(int, cells)
        except (ValueError, IndexError):
            cause = f"is neither a MovingAI scenario nor whole numbers {', '.join(_ENDS)}"
            raise file.fault(cause, line) from None
        queries.append(((start_x, start_y), (goal_x, goal_y)))
    return Scenario(queries, lengths if len(lengths) == len(queries) else [])
