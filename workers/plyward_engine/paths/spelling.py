"""From a grid search's nodes to the cells of its paths. Between two nodes, a path is straight."""

import numpy as np

from plyward_engine.native import I32, I64, Flag, Span, Struct, kernel
from plyward_engine.paths.routes import MOST_REPORTED_NODES
from plyward_engine.paths.space import Nodes


class _Speller(Struct):
    width: I64
    wants_turns: Flag  # and not every cell
    cells: Span[I32]  # empty while they are only counted
    count: I64

    @kernel
    def spell(self, nodes: Span[I32], lengths: Span[I32], counts: Span[I32]) -> None:
        self.count = first = 0
        for path in range(len(lengths)):
            before = self.count
            if lengths[path]:
                self._follow(nodes[first : first + lengths[path]])
            counts[path], first = self.count - before, first + lengths[path]

    @kernel
    def _follow(self, nodes: Span[I32]) -> None:
        (y, x), heading = divmod(nodes[0], self.width), (0, 0)
        self._add(nodes[0], 0, 1)
        for index in range(1, len(nodes)):
            next_y, next_x = divmod(nodes[index], self.width)
            across, down = (next_x > x) - (next_x < x), (next_y > y) - (next_y < y)
            if self.wants_turns:
                self.count -= heading == (across, down)  # the last node was no corner
                self._add(nodes[index], 0, 1)
            else:
                steps = max(abs(next_x - x), abs(next_y - y))
                self._add(nodes[index - 1], down * self.width + across, steps)
            y, x, heading = next_y, next_x, (across, down)

    @kernel
    def _add(self, start: int, stride: int, steps: int) -> None:
        for step in range(steps if len(self.cells) else 0):
            self.cells[self.count + step] = start + (step + 1) * stride
        self.count += steps


def spell_out(
    nodes: Nodes, lengths: Nodes, width: int, *, wants_turns: bool
) -> tuple[Nodes, Nodes]:
    """The paths end to end, unless they are too long in all, and their lengths."""
    speller, counts = _Speller(width, wants_turns), Span.zeros(I32, len(lengths))
    paths = Span.over(I32, nodes), Span.of(I32, lengths), counts
    speller.spell(*paths)
    if speller.count > MOST_REPORTED_NODES:
        return nodes[:0], counts.array
    speller.cells = Span.over(I32, cells := np.empty(speller.count, np.int32))
    speller.spell(*paths)
    return cells, counts.array
