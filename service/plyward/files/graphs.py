"""Graphs in CSV files: their edges, their nodes' coordinates, and queries."""

from collections.abc import Sequence
from typing import Any

from plyward.files.numbers import looks_numeric
from plyward.files.table import Table
from plyward.files.text import TextFile

_SOURCES = ("source", "from", "start", "origin", "src", "node1", "u")
_TARGETS = ("target", "to", "goal", "end", "destination", "dst", "node2", "v")
_WEIGHTS = ("weight", "cost", "distance", "length", "time")
_NAMES = ("name", "node", "id")
_AXES = (("x", "longitude", "lon", "lng"), ("y", "latitude", "lat"), ("z",))


def read_edges(file: TextFile, decimal: str | None = None) -> list[tuple[Any, ...]]:
    """Each has its two ends, and a weight if the file gives one."""
    table = _table(file, (_SOURCES, _TARGETS), decimal)
    source, target = table.find(*_SOURCES), table.find(*_TARGETS)
    if source is None or target is None:
        source, target = 0, 1
        if table.rows[0][1][1].strip().lower() in _WEIGHTS:
            raise file.fault("needs two columns before the weights: the source and the target")
    weight = table.find(*_WEIGHTS)
    width = len(table.header) or max(len(cells) for _, cells in table.rows)
    others = sorted(set(range(width)) - {source, target})
    if weight is None and len(others) > 1:
        raise file.fault(f"give the weights' column one of the headings {', '.join(_WEIGHTS)}")
    weighted = others if weight is None else [weight]
    if weighted and not table.header:
        table.skip_to(lambda cells: len(cells) > 2 and looks_numeric(cells[2]))
    columns = table.numbers(weighted)
    for weights in columns:
        if min(weights) < 0:
            line, cells = table.rows[weights.index(min(weights))]
            edge = f"the edge from {cells[source][:40]!r} to {cells[target][:40]!r}"
            raise file.fault(f"{edge} has a negative weight", line)
    return list(zip(table.texts(source), table.texts(target), *columns, strict=True))


def read_places(file: TextFile, decimal: str | None = None) -> dict[str, tuple[float, ...]]:
    table = _table(file, _AXES[:2], decimal)
    table.skip_to_numbers()
    axes = [column for names in _AXES if (column := table.find(*names)) is not None] or [1, 2]
    if (named := table.find(*_NAMES) or 0) in axes:
        raise file.fault("needs a column for the nodes' names")
    names = table.texts(named)
    places = dict(zip(names, zip(*table.numbers(axes), strict=True), strict=True))
    if len(places) < len(names):
        raise file.fault("lists a node twice")
    return places


def _table(file: TextFile, columns: Sequence[Sequence[str]], decimal: str | None) -> Table:
    wanted = [name for names in columns for name in names]
    table = Table(file, wanted, decimal, least_named=len(columns))
    table.skip_to(lambda cells: len(cells) > 1)
    return table
