"""The transposition table: what is known of positions already searched."""

from typing import Annotated

import numpy as np

from plyward_engine.games.values import WIN
from plyward_engine.native import I16, I64, U8, Span, Struct, kernel
from plyward_engine.native.bits import prefetch

TO_THE_END = 255
"""The depth of a search with no horizon. Bounds of this depth are proofs."""
NO_MOVE = -1

# The two low bits of a key: what kind of search made the entry.
ESTIMATE, PROOF, SELECTIVE_ESTIMATE, QUICK_PROOF = range(4)

_WAYS = 4
_QUICK_BYTES = 512 << 10
_FOLD, _MIX = np.uint64(0xD6E8FEB86659FD93), np.uint64(0x9E3779B97F4A7C15)


@kernel
def table_key(position_key: int, kind: int) -> int:
    """Mixed upwards, and one-to-one for keys that differ only in their low 62 bits."""
    bits = np.uint64(position_key)
    mixed = ((bits ^ (bits >> np.uint64(62)) * _FOLD) << np.uint64(2)) * _MIX
    mixed = (mixed ^ mixed >> np.uint64(34) << np.uint64(2)) * _FOLD
    return np.int64(mixed) | kind  # type: ignore[return-value]


class Entry(Struct):
    """16 bytes. The position's value lies in [lower, upper]; distances count from the position."""

    key: I64  # see `table_key`; 0 in an empty entry
    lower: I16
    upper: I16
    move: I16  # the move that reached `lower`
    depth: U8
    cost: U8  # 4 * log2(nodes searched); it fades as neighbours are replaced


class _Bucket(Struct):
    """One cache line. A position's proof and its estimates share a bucket."""

    entries: Annotated[Span[Entry], _WAYS]


class Table(Struct):
    """Proofs near the end of a game are many and cheap. They have a part of their own that fits in
    the processor's cache, as a visit to main memory takes longer than a node does."""

    buckets: Span[_Bucket]  # a power of two of them
    quick_buckets: Span[_Bucket]
    blank: Entry

    @staticmethod
    def of_size(size: int) -> "Table":
        """An empty table of about `size` bytes."""
        buckets = 1 << (max(size // 64, 1).bit_length() - 1)
        return Table(
            Span.zeros(_Bucket, buckets),
            Span.zeros(_Bucket, min(buckets, _QUICK_BYTES // 64)),
            Entry(lower=-WIN, upper=WIN, move=NO_MOVE),
        )

    def clear(self) -> None:
        for buckets in (self.buckets, self.quick_buckets):
            buckets.array.view(np.uint8).fill(0)

    @kernel
    def prefetch(self, key: int) -> None:
        prefetch(self._bucket(key))

    @kernel
    def find(self, key: int) -> Entry:
        """The entry of this key, or one that says nothing."""
        entries = self._bucket(key).entries
        for way in range(_WAYS):
            if entries[way].key == key:
                return entries[way]
        return self.blank

    @kernel
    def store(self, key: int, lower: int, upper: int, move: int, depth: int, cost: int) -> Entry:
        """Record bounds, joining them with those already known at the same depth."""
        entry = self._claim(key)
        if entry.depth > depth:
            return entry
        if entry.depth < depth or lower > entry.upper or upper < entry.lower:
            entry.lower, entry.upper, entry.depth = -WIN, WIN, depth
        if lower > entry.lower:
            entry.lower, entry.move = lower, move
        entry.upper = min(entry.upper, upper)
        entry.cost = max(entry.cost, cost)
        return entry

    @kernel
    def store_all(self, entries: Span[Entry]) -> None:
        for index in range(len(entries)):
            given = entries[index]
            self.store(given.key, given.lower, given.upper, given.move, given.depth, given.cost)

    @kernel
    def _bucket(self, key: int) -> _Bucket:
        buckets = self.quick_buckets if key & 3 == QUICK_PROOF else self.buckets
        return buckets[(key >> 32 & 0xFFFFFFFF) * len(buckets) >> 32]

    @kernel
    def _claim(self, key: int) -> Entry:
        """The entry of this key, taking the place of the cheapest if there is none."""
        entries = self._bucket(key).entries
        cheapest = 0
        for way in range(_WAYS):
            if entries[way].key == key:
                return entries[way]
            if entries[way].cost < entries[cheapest].cost:
                cheapest = way
        neighbour = entries[key >> 32 & _WAYS - 1]
        neighbour.cost -= neighbour.cost > 1
        entries[cheapest] = self.blank
        entries[cheapest].key = key
        return entries[cheapest]


def unpack(block: bytes) -> Span[Entry]:
    """Entries travel between workers, and to Redis, as blocks of their own bytes."""
    return Span.over(Entry, np.frombuffer(block, _ENTRY))


def costliest(block: bytes, count: int) -> bytes:
    """The entries that saved most work, with only the latest for each key."""
    entries = np.frombuffer(block, _ENTRY)[::-1]
    _, latest = np.unique(entries["key"], return_index=True)
    order = np.argsort(entries["cost"][latest], kind="stable")
    return entries[latest[order[-count:]]].tobytes()


_ENTRY = np.dtype(Entry)
