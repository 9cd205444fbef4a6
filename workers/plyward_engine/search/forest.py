"""The memory that trees grow in, and the reuse of a tree as its game goes on."""

from collections.abc import Iterator

import numpy as np

from plyward_engine.games.game import Game
from plyward_engine.games.position import after, legal_moves
from plyward_engine.games.values import UNDECIDED
from plyward_engine.native import Span
from plyward_engine.search.rave import Hearsay
from plyward_engine.search.tree import Guess, Node, Tree

MOST_NODES = 2**23
"""256 MB, and half as much again with RAVE."""

_LIKELY_MOVES = 12
"""At each ply of the last tree, this many are compared with a new root."""


class Forest:
    """Room for one tree at a time."""

    def __init__(self, nodes: int = MOST_NODES) -> None:
        self.nodes = Span.zeros(Node, nodes)
        self.hearsay = Span.zeros(Hearsay, nodes)
        self.guesses = Span.zeros(Guess, nodes)
        self.last: Tree[Game] | None = None

    def regraft(self, tree: Tree[Game]) -> bool:
        """If the last tree holds the new root one or two plies down, take over that branch."""
        last = self.last
        if not (last and last.improved and type(last) is type(tree)):
            return False
        if last.size > len(tree.nodes.array) // 2:  # the dead branches are not cleared away
            return False
        for index, state in self._branches(0, last.root, 2):
            if bytes(state) == bytes(tree.root):
                node = self.nodes.at(index)
                if node.proven != UNDECIDED or node.child_count != len(legal_moves(state)):
                    return False
                self.nodes.array[0], tree.size = self.nodes.array[index], last.size
                return True
        return False

    def _branches(self, index: int, state: Game, plies: int) -> Iterator[tuple[int, Game]]:
        """The likelier expanded nodes under this one, with their positions."""
        node = self.nodes.at(index)
        children = self.nodes.array[node.first_child :][: node.child_count]
        for child in np.argsort(-children["visits"])[:_LIKELY_MOVES].tolist():
            if children["child_count"][child]:
                branch = node.first_child + child, after(state, int(children["move"][child]))
                yield branch
                if plies > 1:
                    yield from self._branches(*branch, plies - 1)
