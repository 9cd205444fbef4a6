"""IDA* (Korf, 1985): depth-first searches, each to the least f that the one before exceeded.

h is the larger of two sums of pattern tables: for the board, and for its mirror image in the
diagonal. Both views are flipped so that the blank's home is near the top left.
"""

import math
from typing import Annotated

import numpy as np

from plyward_engine.native import F64, I32, I64, U8, Span, Struct, kernel
from plyward_engine.native.bits import lowest_one, without_lowest
from plyward_engine.paths.puzzle.board import WIDTHS, Puzzle
from plyward_engine.paths.puzzle.patterns import patterns, table
from plyward_engine.paths.routes import Routes, Trace
from plyward_engine.resumable import Search, Steps, StopReason

HEAVIEST_WEIGHT = 2.0
"""With more, a depth-first search wanders."""

_DEEPEST = int(80 * HEAVIEST_WEIGHT) + 2


class Lookup(Struct):
    moves: Span[U8]
    placing: I64


class View(Struct):
    lookups: Annotated[Span[Lookup], 3]
    cells: Annotated[Span[U8], 16]  # where it sees each cell
    groups: Annotated[Span[U8], 16]  # by tile: its lookup
    units: Annotated[Span[I32], 16]  # and what its digit is worth there

    @kernel
    def slide(self, tile: int, origin: int, target: int) -> None:
        shift = self.units[tile] * (self.cells[target] - self.cells[origin])
        self.lookups[self.groups[tile]].placing += shift

    @kernel
    def estimate(self) -> int:
        total = 0
        for group in range(3):
            total += self.lookups[group].moves[self.lookups[group].placing]
        return total


class Frame(Struct):
    blank: I64
    untried: I64  # cells


class Deepening(Struct):
    views: Annotated[Span[View], 2]
    neighbours: Annotated[Span[I32], 16]
    board: I64  # four bits for each cell
    weight: F64
    frames: Annotated[Span[Frame], _DEEPEST]
    depth: I64
    bound: I64
    next_bound: I64
    expanded: I64
    trace: Trace

    @kernel
    def resume(self, pause_at: int) -> bool:
        """True once it is solved, with the blank's way in `frames`."""
        while self.expanded < pause_at:
            frame = self.frames[self.depth]
            if frame.untried:
                cell, frame.untried = lowest_one(frame.untried), without_lowest(frame.untried)
                self._slide(cell, frame.blank)
                self.depth += 1
                self.frames[self.depth].blank = cell
                if self._enter(self.neighbours[cell] & ~(1 << frame.blank)):
                    return True
            elif self.depth:
                self.depth -= 1
                self._slide(self.frames[self.depth].blank, frame.blank)
            else:
                self.bound, self.next_bound = self.next_bound, _DEEPEST
                if self._enter(self.neighbours[frame.blank]):
                    return True
        return False

    @kernel
    def _enter(self, onward: int) -> bool:
        estimate = max(self.views[0].estimate(), self.views[1].estimate())
        total = self.depth + int(self.weight * estimate)
        if total > self.bound:
            self.frames[self.depth].untried, self.next_bound = 0, min(self.next_bound, total)
            return False
        self.frames[self.depth].untried = onward
        self.expanded += 1
        if self.trace.has_room():
            self.trace.add(self.board, self.depth, estimate)
        return estimate == 0

    @kernel
    def _slide(self, origin: int, target: int) -> None:
        tile = self.board >> 4 * origin & 15
        self.board ^= tile << 4 * origin | tile << 4 * target
        self.views[0].slide(tile, origin, target)
        self.views[1].slide(tile, origin, target)


class PuzzleSearch(Search[Routes]):
    """Its path is the cells that the blank visits."""

    def __init__(
        self, puzzle: Puzzle, iteration_limit: int, *, weight: float, wants_trace: bool
    ) -> None:
        super().__init__(iteration_limit)
        self._kernel = kernel = Deepening(weight=weight, trace=Trace.of(wants_trace))
        self._views = _views(puzzle)
        kernel.views[0], kernel.views[1] = self._views
        places = [divmod(cell, puzzle.width) for cell in range(len(puzzle.tiles))]
        for cell, place in enumerate(places):
            beside = (at for at, other in enumerate(places) if math.dist(place, other) == 1)
            kernel.neighbours[cell] = sum(1 << at for at in beside)
        kernel.board = sum(tile << 4 * cell for cell, tile in enumerate(puzzle.tiles))
        kernel.frames[0].blank = puzzle.tiles.index(0)

    @property
    def iterations(self) -> int:
        return self._kernel.expanded

    def report(self) -> Routes:
        kernel, count = self._kernel, int(self.stop_reason is StopReason.SOLVED)
        cells = [kernel.frames[depth].blank for depth in range(count * (kernel.depth + 1))]
        return Routes(
            np.arange(count),
            np.full(count, float(kernel.depth)),
            np.full(count, len(cells), np.int32),
            np.array(cells, np.int32),
            kernel.trace.recorded(),
        )

    def _run(self) -> Steps[StopReason]:
        while not self._kernel.resume(self._pause_at):
            yield
        return StopReason.SOLVED


def load_tables() -> None:
    """All that any goal needs. Those that are not on disk are built."""
    for width in WIDTHS:
        for blank in (0, 1, width, width + 1):
            for pattern in patterns(width, blank):
                table(width, pattern)


def _views(puzzle: Puzzle) -> list[View]:
    width = puzzle.width
    row, column = divmod(puzzle.goal.index(0), width)
    seen = np.arange(width * width).reshape(width, width)
    flips = slice(None, None, -1 if row > 1 else 1), slice(None, None, -1 if column > 1 else 1)
    return [_view(puzzle, cells[flips].ravel().tolist()) for cells in (seen, seen.T)]


def _view(puzzle: Puzzle, cells: list[int]) -> View:
    view, tile_from = View(), dict(zip(cells, puzzle.goal, strict=True))
    for cell, seen in enumerate(cells):
        view.cells[cell] = seen
    for group, pattern in enumerate(patterns(puzzle.width, cells[puzzle.goal.index(0)])):
        lookup = view.lookups[group]
        lookup.moves = Span.over(U8, table(puzzle.width, pattern))
        for digit, home in enumerate(pattern):
            tile = tile_from[home]
            view.groups[tile], view.units[tile] = group, len(cells) ** digit
            lookup.placing += view.units[tile] * cells[puzzle.tiles.index(tile)]
    return view
