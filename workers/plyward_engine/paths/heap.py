"""A priority queue for keys of any size."""

import math

import numpy as np

from plyward_engine.native import F64, I32, I64, Span, Struct, kernel


class Heap(Struct):
    """Each parent has four children."""

    keys: Span[F64]  # infinite past `count`, so that children can be compared without checks
    nodes: Span[I32]
    count: I64

    def resize(self, size: int) -> None:
        keys, nodes = np.full(size + 4, math.inf), np.empty(size, np.int32)
        if count := self.count:
            keys[:count], nodes[:count] = self.keys.array[:count], self.nodes.array[:count]
        self.keys, self.nodes = Span.over(F64, keys), Span.over(I32, nodes)

    @kernel
    def clear(self) -> None:
        for index in range(self.count):
            self.keys[index] = math.inf
        self.count = 0

    @kernel
    def push(self, node: int, key: float) -> None:
        self._lift(self.count, node, key)
        self.count += 1

    @kernel
    def pop(self) -> int:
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
