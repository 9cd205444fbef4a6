"""The nodes that wait to be expanded, least f first."""

import math
from typing import Annotated

import numpy as np

from plyward_engine.native import F64, I32, I64, Span, Struct, kernel
from plyward_engine.native.bits import lowest_one
from plyward_engine.paths.heap import Heap

_BUCKETS = 4096
_STEPS_COVERED = 8
"""The ring of buckets spans this many usual steps."""
_LONGEST_WALK = 8
_ROUNDING = 1e-14


class Entry(Struct):
    key: F64
    node: I32
    next: I32


class OpenList(Struct):
    """A ring of narrow buckets for keys just above the last one taken (Brown, 1988), and a heap for
    the others. A bucket is a sorted list that ends at entry 0.

    Of equal keys the latest comes first, which crosses open ground without exploring it.
    """

    scale: F64  # buckets to a unit of f
    level: F64  # the last key taken
    base: I64  # the number of the ring's first bucket
    heads: Annotated[Span[I32], _BUCKETS]
    filled: Annotated[Span[I64], _BUCKETS // 64]  # a bit for each bucket
    entries: Span[Entry]
    used: I64
    free: I64  # a list of entries to use again
    count: I64  # in the ring
    heap: Heap

    def prepare(self, usual_step: float, size: int) -> None:
        self.scale = _BUCKETS / _STEPS_COVERED / max(usual_step, 1e-100)
        self.entries = Span.zeros(Entry, size)
        self.entries.at(0).key = math.inf
        self.heap.resize(size)

    def make_room(self, wanted: int) -> None:
        if not self.has_room(wanted):
            size = 2 * (len(self.entries.array) + wanted)
            self.entries = Span.over(Entry, np.resize(self.entries.array, size))
            self.heap.resize(size)

    @kernel
    def has_room(self, wanted: int) -> bool:
        return self.count + self.heap.count + wanted + 1 < len(self.entries)

    @kernel
    def is_empty(self) -> bool:
        return not self.count | self.heap.count

    @kernel
    def clear(self) -> None:
        while self.count:
            self._take_from(self._first_bucket())
        self.heap.clear()
        self.base = self.used = self.free = 0

    @kernel
    def add(self, node: int, key: float) -> None:
        key = self.level if abs(key - self.level) <= _ROUNDING * key else key
        if not (0 <= key * self.scale - self.base < _BUCKETS - 1 and self._insert(node, key)):
            self.heap.push(node, key)

    @kernel
    def take(self) -> int:
        bucket = self._first_bucket() if self.count else 0
        key = self.entries[self.heads[bucket]].key
        is_in_ring = key <= self.heap.keys[0]
        self.level = min(key, self.heap.keys[0])
        self.base = max(self.base, int(min(max(self.level * self.scale, 0.0), 2.0**50)))
        return self._take_from(bucket) if is_in_ring else self.heap.pop()

    @kernel
    def _insert(self, node: int, key: float) -> bool:
        """False if its bucket is crowded."""
        entries, bucket = self.entries, int(key * self.scale) & _BUCKETS - 1
        before, after, walked = 0, self.heads[bucket], 0
        while entries[after].key < key:
            before, after, walked = after, entries[after].next, walked + 1
            if walked == _LONGEST_WALK:
                return False
        self.used += not self.free
        index = self.free or self.used
        entry = entries[index]
        self.free = entry.next if self.free else 0
        entry.key, entry.node, entry.next = key, node, after
        if before:
            entries[before].next = index
        else:
            self.heads[bucket] = index
        self.filled[bucket >> 6] |= 1 << (bucket & 63)
        self.count += 1
        return True

    @kernel
    def _first_bucket(self) -> int:
        word = self.base >> 6 & 63
        bits = self.filled[word] & -1 << (self.base & 63)
        while not bits:
            word = word + 1 & 63
            bits = self.filled[word]
        return word << 6 | lowest_one(bits)

    @kernel
    def _take_from(self, bucket: int) -> int:
        index = self.heads[bucket]
        entry = self.entries[index]
        self.heads[bucket] = entry.next
        self.filled[bucket >> 6] ^= int(not entry.next) << (bucket & 63)
        entry.next, self.free = self.free, index
        self.count -= 1
        return entry.node
