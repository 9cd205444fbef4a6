"""The memory that a worker keeps from one search to the next."""

import contextlib
from collections.abc import Iterator

from plyward_engine.native import Span
from plyward_engine.search.mcts import MOST_NODES
from plyward_engine.search.table import Table
from plyward_engine.search.tree import Node

TABLE_BYTES = 64 << 20

_TABLE_BYTES_FOR_EACH_NODE = 8


class Workspace:
    def __init__(self) -> None:
        self.table = Table.of_size(TABLE_BYTES)
        self._spare_nodes: Span[Node] | None = None

    @staticmethod
    def empty_table(expected_nodes: float) -> Table:
        return Table.of_size(int(min(expected_nodes * _TABLE_BYTES_FOR_EACH_NODE, TABLE_BYTES)))

    @contextlib.contextmanager
    def tree_nodes(self) -> Iterator[Span[Node]]:
        """Room for one tree. One is kept, because fresh pages slow a search by a fifth."""
        nodes, self._spare_nodes = self._spare_nodes or Span.zeros(Node, MOST_NODES), None
        try:
            yield nodes
        finally:
            self._spare_nodes = self._spare_nodes or nodes
