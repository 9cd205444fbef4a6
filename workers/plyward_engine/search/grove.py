"""PUCT's steps, for batches: select leaves, hand them to a network, and back up its answers.

A search gathers several leaves of one tree, which virtual losses keep apart. Self-play gathers one
leaf from each of many trees. Those take turns in the one `Tree` kernel.
"""

import math
from typing import Generic

import numpy as np
from numpy.typing import NDArray

from plyward_engine.games.encoding import Encoding
from plyward_engine.games.game import G, Game
from plyward_engine.games.hints import NEVER, Moves
from plyward_engine.games.values import UNDECIDED
from plyward_engine.native import F32, F64, I32, I64, U8, Span, Struct, kernel, subroutine
from plyward_engine.search.tree import LONGEST_PATH, SHUNNED, Guess, Node, Tree, reward

FREE_CHOICE = -1


class Plot(Struct):
    """One tree's place in the grove."""

    size: I64
    forced: I64  # the child of the root that must be selected, or FREE_CHOICE


class Leaf(Struct):
    """It awaits the network. Its children are in place, but hidden until they have priors."""

    plot: I64
    depth: I64
    child_count: I64
    rollout_gain: F64


class Grove(Struct, Generic[G]):
    roots: Span[G]
    plots: Span[Plot]
    nodes: Span[Node]  # [plot, node]
    guesses: Span[Guess]
    capacity: I64  # of a plot
    rollout_share: F64  # lambda
    leaves: Span[Leaf]
    paths: Span[I32]  # [leaf, ply]
    planes: Span[U8]  # [leaf, plane, cell]
    count: I64  # of leaves
    patterns: Span[I32]  # [plot, child of the root]; empty unless they are being learned

    @staticmethod
    def of(
        roots: Span[Game], encoding: Encoding, nodes: Span[Node], guesses: Span[Guess], width: int
    ) -> "Grove[Game]":
        """`width` is the most leaves that a tree gives to a batch."""
        plots = Span.zeros(Plot, len(roots.array))
        plots.array["forced"], leaves = FREE_CHOICE, width * len(plots.array)
        grove: Grove[Game] = Grove.for_type(roots.element)(
            roots,
            plots,
            nodes,
            guesses,
            len(nodes.array) // len(plots.array),
            leaves=Span.zeros(Leaf, leaves),
            paths=Span.zeros(I32, leaves * LONGEST_PATH),
            planes=Span.zeros(U8, leaves * encoding.planes * encoding.cells),
        )
        return grove

    def batch(self, encoding: Encoding) -> NDArray[np.uint8]:
        return self.planes.array.reshape(-1, encoding.planes, encoding.cells)[: self.count]

    @kernel
    def plant(self, tree: Tree[G], allowed: Moves) -> None:
        """Begin every tree. The roots make the first batch."""
        self.count = 0
        for plot in range(len(self.roots)):
            self._enter(tree, plot)
            tree.root.copy_from(self.roots[plot])
            tree.plant(allowed)
            children = tree.nodes[0].child_count
            self._queue(tree, plot, 0, children)
            for child in range(children if len(self.patterns) else 0):
                pattern = tree.root.pattern(tree.nodes[1 + child].move)
                self.patterns[plot * (len(self.patterns) // len(self.plots)) + child] = pattern
            tree.inspect_root()
            self.plots[plot].size = tree.size

    @kernel
    def gather(self, tree: Tree[G], width: int) -> None:
        """Make `width` simulations in each tree, or stop at one that meets a waiting leaf."""
        self.count = 0
        for plot in range(len(self.roots)):
            self._enter(tree, plot)
            tree.root.copy_from(self.roots[plot])
            for _ in range(width):
                if self.plots[plot].forced != FREE_CHOICE:
                    tree.nodes[0].next_child = self.plots[plot].forced
                if tree.nodes[0].proven != UNDECIDED or not self._simulate(tree, plot):
                    break
            self.plots[plot].size = tree.size

    @kernel
    def absorb(self, tree: Tree[G], answers: Span[F32]) -> None:
        """For each leaf: a logit for every slot, and then the mover's value from -1 to 1."""
        length = len(answers) // max(self.count, 1)
        for index in range(self.count):
            leaf, answer = self.leaves[index], answers[index * length :]
            self._enter(tree, leaf.plot)
            for ply in range(leaf.depth + 1):
                tree.path[ply] = self.paths[index * LONGEST_PATH + ply]
                tree.guesses[tree.path[ply]].pending -= 1
            node = tree.nodes[tree.path[leaf.depth]]
            node.child_count = leaf.child_count
            _share_out(tree.guesses[node.first_child : node.first_child + node.child_count], answer)
            gain = 0.5 - 0.5 * answer[length - 1]
            _back_up(tree, leaf.depth, gain + self.rollout_share * (leaf.rollout_gain - gain))
            tree.choose_by_puct(tree.path[leaf.depth])

    @kernel
    def play(self, moves: Moves, results: Span[I32]) -> None:
        for plot in range(len(self.roots)):
            self.roots[plot].play(moves[plot])
            results[plot] = self.roots[plot].result()

    @kernel
    def _enter(self, tree: Tree[G], plot: int) -> None:
        first = plot * self.capacity
        tree.nodes = self.nodes[first : first + self.capacity]
        tree.guesses, tree.size = self.guesses[first:], self.plots[plot].size

    @kernel
    def _simulate(self, tree: Tree[G], plot: int) -> bool:
        depth = tree.select()
        node = tree.nodes[tree.path[depth]]
        if tree.guesses[tree.path[depth]].pending and node.proven == UNDECIDED:
            return False
        if not node.visits:
            tree.recognise(node)
        if node.proven != UNDECIDED or tree.state.result() != UNDECIDED:
            _back_up(
                tree,
                depth,
                reward(node.proven if node.proven != UNDECIDED else -tree.state.result()),
            )
            return True
        children = 0
        if tree.has_room(depth):
            children = tree.state.sound_moves(tree.rollout.scratch)
            tree.add_children(node, children)
            node.child_count = 0
        self._queue(tree, plot, depth, children)
        return True

    @subroutine
    def _queue(self, tree: Tree[G], plot: int, depth: int, children: int) -> None:
        """Put the node at `tree.state` in the batch, and a virtual loss on the way to it."""
        leaf, first = self.leaves[self.count], tree.nodes[tree.path[depth]].first_child
        leaf.plot, leaf.depth, leaf.child_count = plot, depth, children
        for child in range(first, first + children):
            guess, move = tree.guesses[child], tree.nodes[child].move
            guess.slot, guess.pending, guess.prior = tree.state.slot(move), 0, 1.0
            if children > 1 and tree.state.prior(move) == NEVER:
                tree.nodes[child].mean, guess.prior = SHUNNED, 0.0
        size = len(self.planes) // len(self.leaves)
        planes = self.planes[self.count * size :]
        for index in range(size):
            planes[index] = 0
        tree.state.encode(planes)
        if self.rollout_share:
            leaf.rollout_gain = reward(-tree.state.guided_rollout(tree.rollout))
        tree.guesses[0].pending *= depth > 0  # a new root's is left from another tree
        for ply in range(depth, -1, -1):
            self.paths[self.count * LONGEST_PATH + ply] = tree.path[ply]
            tree.guesses[tree.path[ply]].pending += 1
            if ply < depth:
                tree.choose_by_puct(tree.path[ply])
        self.count += 1


@subroutine
def _back_up(tree: Tree[G], depth: int, gain: float) -> None:
    tree.back_up(depth, gain)


@kernel
def _share_out(guesses: Span[Guess], logits: Span[F32]) -> None:
    """A softmax over the moves whose prior is not already 0."""
    highest, total = -math.inf, 1e-30
    for index in range(len(guesses)):
        if guesses[index].prior:
            highest = max(highest, logits[guesses[index].slot])
    for index in range(len(guesses)):
        if guesses[index].prior:
            guesses[index].prior = math.exp(logits[guesses[index].slot] - highest) + 1e-6
            total += guesses[index].prior
    for index in range(len(guesses)):
        guesses[index].prior /= total
