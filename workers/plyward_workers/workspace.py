"""The memory that a worker keeps from one search to the next."""

import contextlib
from collections.abc import Iterator

from plyward_engine.search.forest import Forest
from plyward_engine.search.table import Table

TABLE_BYTES = 64 << 20

_TABLE_BYTES_FOR_EACH_NODE = 8


class Workspace:
    def __init__(self) -> None:
        self.table = Table.of_size(TABLE_BYTES)
        self._spare_forest: Forest | None = None

    @staticmethod
    def empty_table(expected_nodes: float) -> Table:
        return Table.of_size(int(min(expected_nodes * _TABLE_BYTES_FOR_EACH_NODE, TABLE_BYTES)))

    @contextlib.contextmanager
    def forest(self) -> Iterator[Forest]:
        """One is kept, for its last tree and because fresh pages slow a search by a fifth."""
        forest, self._spare_forest = self._spare_forest or Forest(), None
        try:
            yield forest
        finally:
            self._spare_forest = self._spare_forest or forest
