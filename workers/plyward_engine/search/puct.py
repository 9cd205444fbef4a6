"""MCTS guided by a network, as in AlphaGo (Silver and others, 2016)."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plyward_engine.games.game import Game
from plyward_engine.native import F32, I16, U8, Span
from plyward_engine.resumable import UNLIMITED
from plyward_engine.search.forest import Forest
from plyward_engine.search.grove import Grove
from plyward_engine.search.mcts import Mcts, MctsOptions, new_tree
from plyward_engine.search.tree import Guess, Node, Tree

Judge = Callable[[NDArray[np.uint8]], NDArray[np.float32]]
"""From a batch of encoded positions to the answers that `Grove.absorb` takes."""

EXPLORATION = 0.9

_WIDEST_BATCH = 8
_SIMULATIONS_FOR_EACH_LEAF = 16
"""A young tree would be distorted by a wide batch."""


def puct_tree(root: Game, seed: int, exploration: float | None = None) -> Tree[Game]:
    """It has no nodes until a grove lends it some, and leaves expanding to the grove."""
    exploration = EXPLORATION if exploration is None else exploration
    return new_tree(root, seed, exploration=exploration, expand_after=UNLIMITED, improved=True)


def copies(state: Game, count: int) -> Span[Game]:
    states: Span[Game] = Span.zeros(type(state), count)
    states.array.view(np.uint8).reshape(count, -1)[:] = np.frombuffer(bytes(state), np.uint8)
    return states


class Puct(Mcts):
    def __init__(
        self, judge: Judge, rollout_weights: NDArray[np.uint8], *arguments: Any, **options: Any
    ) -> None:
        """The other arguments are those of `Mcts`."""
        self._judge, self._rollout_weights = judge, rollout_weights
        super().__init__(*arguments, **options)

    def _begin(
        self, root: Game, forest: Forest, options: MctsOptions, seed: int, allowed: Sequence[int]
    ) -> Tree[Game]:
        encoding, capacity = root.encoding(), options.capacity(root)
        assert encoding
        self._encoding, self._tree = encoding, puct_tree(root, seed, options.exploration)
        self._tree.rollout.weights = Span.over(U8, self._rollout_weights)
        self._tree.nodes = Span.over(Node, forest.nodes.array[:capacity])
        self._tree.guesses = Span.over(Guess, forest.guesses.array[:capacity])
        self._grove = Grove.of(
            copies(root, 1), encoding, self._tree.nodes, self._tree.guesses, _WIDEST_BATCH
        )
        self._grove.rollout_share, forest.last = options.rollout_share, None
        self._grove.plant(self._tree, Span.of(I16, allowed))
        self._evaluate()
        return self._tree

    def _simulate(self, pause_at: int) -> None:
        """One batch, whose width does not depend on how the search is sliced."""
        width = min(1 + self.iterations // _SIMULATIONS_FOR_EACH_LEAF, _WIDEST_BATCH)
        self._grove.gather(self._tree, min(width, self.iteration_limit - self.iterations))
        self._evaluate()

    def _evaluate(self) -> None:
        if self._grove.count:
            answers = self._judge(self._grove.batch(self._encoding))
            self._grove.absorb(self._tree, Span.over(F32, answers))

    def _prior(self, index: int) -> float | None:
        return self._tree.guesses.at(index).prior
