"""The memory that a worker keeps from one search to the next."""

import contextlib
from collections.abc import Iterator
from typing import Any, TypeVar

from plyward_engine.search.table import Table

T = TypeVar("T")

TABLE_BYTES = 64 << 20

_TABLE_BYTES_FOR_EACH_NODE = 8


class Workspace:
    def __init__(self) -> None:
        self.table = Table.of_size(TABLE_BYTES)
        self._spares: dict[type, Any] = {}

    @staticmethod
    def empty_table(expected_nodes: float) -> Table:
        return Table.of_size(int(min(expected_nodes * _TABLE_BYTES_FOR_EACH_NODE, TABLE_BYTES)))

    @contextlib.contextmanager
    def borrow(self, kind: type[T]) -> Iterator[T]:
        """One of each kind is kept: for what it holds, and because fresh pages slow a search."""
        memory = self._spares.pop(kind, None) or kind()
        try:
            yield memory
        finally:
            self._spares.setdefault(kind, memory)
