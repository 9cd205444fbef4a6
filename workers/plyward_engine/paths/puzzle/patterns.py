"""Additive pattern databases (Korf and Felner, 2002).

A pattern is a few tiles, named by their home cells. Its table has, for every placing of them, how
many moves of those tiles it takes to bring them home. Patterns that share no tile can be added.
"""

import contextlib
import functools
import os

import numpy as np
from numpy.typing import NDArray

from plyward_engine.cache_folder import cache_folder
from plyward_engine.native import I16, I64, U8, Span, Struct, kernel
from plyward_engine.native.bits import lowest_one, without_lowest
from plyward_engine.sources import source_digest

Pattern = tuple[int, ...]


def patterns(width: int, blank: int) -> list[Pattern]:
    """The top row, and the left and right of the rest; without the blank's home."""
    cells = [cell for cell in range(width * width) if cell != blank]
    groups = [0 if cell < width else 1 if cell % width < 2 else 2 for cell in cells]
    return [
        tuple(c for c, g in zip(cells, groups, strict=True) if g == group) for group in range(3)
    ]


@functools.cache
def table(width: int, pattern: Pattern) -> NDArray[np.uint8]:
    """Indexed by the tiles' cells, as digits. It is mapped from disk, so workers share it."""
    name = "-".join(map(str, (source_digest(__name__), width, *pattern)))
    path = cache_folder() / "patterns" / f"{name}.npy"
    with contextlib.suppress(OSError, ValueError, EOFError):
        return np.asarray(np.load(path, mmap_mode="r"))
    moves = _build(width, pattern)
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with (draft := path.with_suffix(f".{os.getpid()}")).open("wb") as stream:
            np.save(stream, moves)
            os.fsync(stream)
        draft.replace(path)
    return moves


def _build(width: int, pattern: Pattern) -> NDArray[np.uint8]:
    cells = width * width
    size, everywhere = cells ** len(pattern), (1 << cells) - 1
    left_edge = sum(1 << cell for cell in range(0, cells, width))
    seen, edge, following = (Span.zeros(I16, size) for _ in range(3))
    builder = _Builder(width, len(pattern), everywhere, left_edge, Span.zeros(U8, size), seen)
    home = sum(cell * cells**digit for digit, cell in enumerate(pattern))
    edge.array.view(np.uint16)[home] = everywhere - sum(1 << cell for cell in pattern)
    for distance in range(256):
        if not builder.spread(edge, following, distance):
            break
        edge, following = following, edge
    return builder.moves.array


class _Builder(Struct):
    """Breadth first. Other tiles move for nothing, so a state is a placing and a region."""

    width: I64
    tiles: I64
    everywhere: I64
    left_edge: I64
    moves: Span[U8]
    seen: Span[I16]  # by placing: the cells that the blank has been found in

    @kernel
    def spread(self, edge: Span[I16], following: Span[I16], distance: int) -> bool:
        has_spread = False
        for placing in range(len(edge)):
            blanks = edge[placing] & ~self.seen[placing] & self.everywhere
            edge[placing] = 0
            if blanks:
                self._expand(placing, blanks, following, distance)
                has_spread = True
        return has_spread

    @kernel
    def _expand(self, placing: int, blanks: int, following: Span[I16], distance: int) -> None:
        cells, free, digits = self.width * self.width, self.everywhere, placing
        for _ in range(self.tiles):
            free, digits = free & ~(1 << digits % cells), digits // cells
        while self._beside(blanks) & free & ~blanks:
            blanks |= self._beside(blanks) & free
        if not self.seen[placing]:
            self.moves[placing] = distance
        self.seen[placing] |= blanks
        digits, unit = placing, 1
        for _ in range(self.tiles):
            cell = digits % cells
            targets = self._beside(1 << cell) & blanks
            while targets:
                target, targets = lowest_one(targets), without_lowest(targets)
                following[placing + (target - cell) * unit] |= 1 << cell
            digits, unit = digits // cells, unit * cells

    @kernel
    def _beside(self, cells: int) -> int:
        sideways = cells << 1 & ~self.left_edge | (cells & ~self.left_edge) >> 1
        return sideways | cells << self.width | cells >> self.width
