"""Columns of numbers from a CSV file: the data of a fit, or the cities of a tour."""

import re
from collections.abc import Iterable

from plyward.files.numbers import looks_numeric
from plyward.files.table import Table
from plyward.files.text import TextFile

_NAME = re.compile(r"(?<![\w.])[^\W\d²³][^\W²³]*+(?!\s*\()")


def names_in(formulas: Iterable[str]) -> list[str]:
    """Those that are not called as functions."""
    return list(dict.fromkeys(name for text in formulas for name in _NAME.findall(text)))


def read_columns(file: TextFile, names: list[str], decimal: str | None) -> dict[str, list[float]]:
    """Those of these names that are columns."""
    table = Table(file, names, decimal)
    found = {name: column for name in names if (column := table.find(name)) is not None}
    if not found:
        raise file.fault(f"no header names a column {' or '.join(names) or 'of the formula'}")
    # Beside a column `T`, a `t` in the same formula is something else.
    exact = {column for name, column in found.items() if table.header[column] == name}
    found = {name: at for name, at in found.items() if at not in exact or table.header[at] == name}
    table.skip_to_numbers()
    return dict(zip(found, table.numbers(list(found.values())), strict=True))


def read_points(file: TextFile, decimal: str | None) -> list[tuple[float, ...]]:
    """From the columns x, y and perhaps z; or, with no header, from just two columns."""
    table = Table(file, "xyz", decimal)
    if table.header:
        table.skip_to_numbers()
    else:
        table.skip_to(lambda cells: looks_numeric(cells[0]))
    columns = [column for name in "xyz" if (column := table.find(name)) is not None]
    if len(columns) < 2 and (table.header or any(len(cells) > 2 for _, cells in table.rows)):
        raise file.fault("give the coordinates' columns the headings x and y")
    return list(zip(*table.numbers(columns or [0, 1]), strict=True))
