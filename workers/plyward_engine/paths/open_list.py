"""The nodes that wait to be expanded, least f first."""

import math

import numpy as np

from plyward_engine.native import F64, I32, I64, Span, Struct, kernel

_ROUNDING = 1e-14


class OpenList(Struct):
    """A heap with four children to a parent, and a stack.

    Nodes whose f equals that of the last one taken go on the stack. That is cheaper, and takes
    the deepest first, which crosses open ground without exploring it.
    """

    keys: Span[F64]  # infinite past `count`, so that children can be compared without checks
    nodes: Span[I32]
    count: I64
    ties: Span[I32]
    tie_count: I64
    level: F64

    def make_room(self, wanted: int) -> None:
        if not self.has_room(wanted):
            size = 2 * (self.count + self.tie_count + wanted) + 1024
            keys = np.full(4 * size + 8, math.inf)
            nodes, ties = np.empty((2, size), np.int32)
            if self.count or self.tie_count:
                keys[: self.count] = self.keys.array[: self.count]
                nodes[: self.count] = self.nodes.array[: self.count]
                ties[: self.tie_count] = self.ties.array[: self.tie_count]
            self.keys = Span.over(F64, keys)
            self.nodes, self.ties = Span.over(I32, nodes), Span.over(I32, ties)

    @kernel
    def has_room(self, wanted: int) -> bool:
        return self.count + self.tie_count + wanted < len(self.nodes)

    @kernel
    def is_empty(self) -> bool:
        return not (self.count or self.tie_count)

    @kernel
    def clear(self) -> None:
        for index in range(self.count):
            self.keys[index] = math.inf
        self.count = self.tie_count = 0
        self.level = math.nan

    @kernel
    def add(self, node: int, key: float) -> None:
        if abs(key - self.level) <= _ROUNDING * key:
            self.ties[self.tie_count] = node
            self.tie_count += 1
        else:
            self._push(node, key)

    @kernel
    def take(self) -> int:
        if self.tie_count and self.keys[0] >= self.level:
            self.tie_count -= 1
            return self.ties[self.tie_count]
        for index in range(self.tie_count):  # f has fallen, as it can with a weight
            self._push(self.ties[index], self.level)
        self.level, self.tie_count = self.keys[0], 0
        return self._pop()

    @kernel
    def _push(self, node: int, key: float) -> None:
        self._lift(self.count, node, key)
        self.count += 1

    @kernel
    def _pop(self) -> int:
        """The hole sinks to a leaf, and the last entry rises from there (Floyd)."""
        keys, nodes, count = self.keys, self.nodes, self.count - 1
        top, last, last_key, hole = nodes[0], nodes[count], keys[count], 0
        keys[count], self.count = math.inf, count
        while 4 * hole + 1 < count:
            first = 4 * hole + 1
            left = first + (keys[first + 1] < keys[first])
            right = first + 2 + (keys[first + 3] < keys[first + 2])
            least = left + (right - left) * (keys[right] < keys[left])
            keys[hole], nodes[hole], hole = keys[least], nodes[least], least
        if count:
            self._lift(hole, last, last_key)
        return top

    @kernel
    def _lift(self, hole: int, node: int, key: float) -> None:
        keys, nodes = self.keys, self.nodes
        while hole and key < keys[(hole - 1) >> 2]:
            parent = (hole - 1) >> 2
            keys[hole], nodes[hole], hole = keys[parent], nodes[parent], parent
        keys[hole], nodes[hole] = key, node
