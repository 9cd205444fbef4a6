"""Monte Carlo tree search: runs the tree, and reports on the root's moves."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from plyward_engine.errors import InputError
from plyward_engine.games.game import Game
from plyward_engine.games.hints import ANY_MOVE, Rollout
from plyward_engine.games.values import UNDECIDED
from plyward_engine.native import I16, I32, I64, Span
from plyward_engine.native.random import Random
from plyward_engine.resumable import Search, Steps, StopReason
from plyward_engine.search.branches import monte_carlo_branches
from plyward_engine.search.final_move import FinalMove, MoveTally, max_and_robust_agree
from plyward_engine.search.forest import MOST_NODES, Forest
from plyward_engine.search.rave import MOVE_NUMBERS, FirstPlayers, Hearsay
from plyward_engine.search.tree import LONGEST_PATH, Node, Tree

_MOST_EXPLORATION = 1_000_000
_AGREEMENT_CHECKS = 100
"""Max-robust looks for agreement this many times in the last tenth of its iterations."""


@dataclass(frozen=True)
class MctsOptions:
    improved: bool = True
    exploration: float | None = None
    """C in UCB1, for rewards from 0 to 1."""
    final_move: FinalMove = FinalMove.ROBUST
    max_nodes: int = MOST_NODES
    rollout_share: float = 0.0
    """Lambda: how much of a leaf's value PUCT takes from a rollout, and not from the network."""

    def __post_init__(self) -> None:
        if not 0 <= (self.exploration or 0) <= _MOST_EXPLORATION:
            raise InputError("mcts.exploration", f"must be from 0 to {_MOST_EXPLORATION:,}")
        if not 1 <= self.max_nodes <= MOST_NODES:
            raise InputError("mcts.max_nodes", f"must be from 1 to {MOST_NODES:,}")
        if not 0 <= self.rollout_share <= 1:
            raise InputError("mcts.rollout_share", "must be from 0 to 1")

    def capacity(self, root: Game) -> int:
        return max(self.max_nodes, root.MOST_MOVES + 1)


def new_tree(root: Game, seed: int, **fields: Any) -> Tree[Game]:
    rollout = Rollout(Random(seed), Span.zeros(I16, root.MOST_MOVES))
    tree: Tree[Game] = Tree.for_type(type(root))(
        root=root, rollout=rollout, path=Span.zeros(I32, LONGEST_PATH), **fields
    )
    return tree


class Mcts(Search[tuple[MoveTally, ...]]):
    def __init__(
        self,
        root: Game,
        forest: Forest,
        options: MctsOptions,
        seed: int,
        iteration_limit: int,
        *,
        reuse: bool = False,
        allowed: Sequence[int] = (),
        explains: bool = False,
    ) -> None:
        """With `reuse`, the improved form may start from a branch of the forest's last tree.
        If any moves are `allowed`, no others are considered."""
        obvious = root.obvious_move() if options.improved else ANY_MOVE
        if obvious != ANY_MOVE and (not allowed or obvious in allowed):
            allowed = [obvious]
        self._explains = explains
        self._may_reuse = reuse and options.improved and not allowed
        self._tree = self._begin(root, forest, options, seed, allowed)
        self._seeks_agreement = options.final_move is FinalMove.MAX_ROBUST
        self._may_stop_at = iteration_limit - iteration_limit // 10
        super().__init__(iteration_limit)

    @property
    def iterations(self) -> int:
        return self._tree.simulations

    def report(self) -> tuple[MoveTally, ...]:
        children = self._children(self._tree.nodes.at(0))
        tallies = tuple(self._tally(index) for index in children)
        if not self._explains:
            return tallies
        shown = monte_carlo_branches(self._tree, tallies[0].prior is not None)
        branches = {branch.move: branch for branch in shown}
        return tuple(replace(tally, branch=branches.get(tally.line[0])) for tally in tallies)

    def time_is_short(self) -> None:
        self._may_stop_at = min(self._may_stop_at, self.iterations)

    def _begin(
        self, root: Game, forest: Forest, options: MctsOptions, seed: int, allowed: Sequence[int]
    ) -> Tree[Game]:
        uses_rave, capacity = options.improved and root.RAVE, options.capacity(root)
        usual_exploration = 0.0 if uses_rave else 0.7 if options.improved else math.sqrt(2)
        tree = new_tree(
            root,
            seed,
            nodes=Span.over(Node, forest.nodes.array[:capacity]),
            hearsay=Span.over(Hearsay, forest.hearsay.array[: capacity * uses_rave]),
            first_players=FirstPlayers(Span.zeros(I64, MOVE_NUMBERS * uses_rave)),
            exploration=usual_exploration if options.exploration is None else options.exploration,
            expand_after=8 if uses_rave else 4 if options.improved else 1,
            improved=options.improved,
        )
        tree.rollout.played = Span.zeros(I16, LONGEST_PATH * uses_rave)
        if not (self._may_reuse and forest.regraft(tree)):
            tree.plant(Span.of(I16, allowed))
        forest.last = tree
        if options.improved:
            tree.inspect_root()
        return tree

    def _simulate(self, pause_at: int) -> None:
        self._tree.simulate(pause_at)

    def _prior(self, index: int) -> float | None:
        return None

    def _run(self) -> Steps[StopReason]:
        """Max-robust keeps a tenth of the budget, and stops in it once its two rules agree."""
        while True:
            check_at = self._may_stop_at if self._seeks_agreement else self._pause_at
            self._simulate(min(check_at, self._pause_at))
            if self._tree.nodes.at(0).proven != UNDECIDED:
                return StopReason.SOLVED
            if self._seeks_agreement and self.iterations >= self._may_stop_at:
                if max_and_robust_agree(self.report()):
                    return StopReason.CONVERGED
                self._may_stop_at = self.iterations + 1 + self.iterations // 9 // _AGREEMENT_CHECKS
            if self.iterations >= self._pause_at:
                yield

    def _tally(self, index: int) -> MoveTally:
        node = self._tree.nodes.at(index)
        line, visits, mean, proven = [node.move], node.visits, node.mean, node.proven
        while node.child_count and (reply := self._likeliest_reply(node)):
            node = reply
            line.append(node.move)
        value = None if proven == UNDECIDED else proven
        return MoveTally(tuple(line), visits, mean, value, self._prior(index))

    def _likeliest_reply(self, node: Node) -> Node | None:
        replies = self._tree.nodes.array[node.first_child : node.first_child + node.child_count]
        if node.proven == UNDECIDED:
            merit = replies["visits"]
        else:
            merit = np.where(replies["proven"] == UNDECIDED, -UNDECIDED, replies["proven"])
        reply = self._tree.nodes.at(node.first_child + int(merit.argmax()))
        return reply if reply.visits else None

    @staticmethod
    def _children(node: Node) -> range:
        return range(node.first_child, node.first_child + node.child_count)
