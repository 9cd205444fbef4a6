"""The MCTS kernel: UCT (Kocsis and Szepesvári, 2006) and its improvements.

The improved form proves results as MCTS-Solver does (Winands, Björnsson and Saito, 2008),
expands only sound moves, plays the game's own rollouts, and grows its tree more slowly. Where
the game allows, it selects by RAVE. Given a network's priors, it selects by PUCT; see `grove.py`.
"""

import math
from typing import Generic

import numpy as np

from plyward_engine.games.game import G, reachable_bounds
from plyward_engine.games.hints import NEVER, Moves, Rollout
from plyward_engine.games.values import DRAW, HUNCH, UNDECIDED, delayed
from plyward_engine.native import (
    F32,
    F64,
    I16,
    I32,
    I64,
    Flag,
    Span,
    Struct,
    arithmetic,
    kernel,
    subroutine,
)
from plyward_engine.native.bits import bit_length, multiply_add, prefetch
from plyward_engine.search.rave import FirstPlayers, Hearsay

LONGEST_PATH = 1024

_UNTRIED = 1e9
"""The mean of a node with no visits: above any UCB1, so that each move is tried once."""
SHUNNED = -_UNTRIED
"""The mean of a node that is not to be selected."""
_FIRST_PLAY_DOUBT = 0.1
"""PUCT takes an untried move to be this much worse than its position."""
_LOG_BITS = 10
_LOGS = np.log(np.arange(2**_LOG_BITS).clip(1))


class Node(Struct):
    """32 bytes. Its figures are for the player who made `move`. Siblings lie side by side."""

    visits: I64
    mean: F64  # 1 for a win, 0.5 for a draw, 0 for a loss
    doubt: F32  # 1 / sqrt(visits)
    first_child: I32
    child_count: I16  # 0 until it is expanded
    next_child: I16  # which of them the next simulation takes
    move: I16
    proven: I16  # a value that counts plies from the parent, or UNDECIDED


class Guess(Struct):
    """Beside each node, for PUCT."""

    prior: F32
    pending: I16  # simulations that await the network, and count as lost until then
    slot: I16


class Tree(Struct, Generic[G]):
    """Node 0 is the root. When `nodes` is full, the leaves just go on gathering rollouts."""

    root: G
    state: G  # where the current simulation stands
    rollout: Rollout
    nodes: Span[Node]
    hearsay: Span[Hearsay]  # by node; empty without RAVE
    guesses: Span[Guess]  # by node; empty without a network
    first_players: FirstPlayers
    size: I64
    path: Span[I32]
    exploration: F64
    expand_after: I64  # visits
    improved: Flag
    simulations: I64

    @kernel
    def plant(self, allowed: Moves) -> None:
        """Begin a tree, with every legal move at its root unless some are given."""
        root, moves = self.nodes[0], self.rollout.scratch
        self.size, self.state = 1, self.root
        root.visits, root.mean, root.proven = 0, 0.0, UNDECIDED
        for index in range(len(allowed)):
            moves[index] = allowed[index]
        self.add_children(root, len(allowed) or self.root.legal_moves(moves))

    @kernel
    def inspect_root(self) -> None:
        """Look at each of the root's moves at once, so that no win in one is missed."""
        root = self.nodes[0]
        for index in range(root.first_child, root.first_child + root.child_count):
            self.state.copy_from(self.root)
            self.state.play(self.nodes[index].move)
            self.recognise(self.nodes[index])
        self._prove(root)
        self._choose_next_child(root, math.log(max(root.visits, 1)))

    @kernel
    def simulate(self, pause_at: int) -> None:
        while self.simulations < pause_at and self.nodes[0].proven == UNDECIDED:
            depth = self.select()
            self.back_up(depth, self.evaluate(self.nodes[self.path[depth]]))

    @kernel
    def select(self) -> int:
        """Walk down to a leaf, expanding on the way. Fills `path`, and returns the leaf's depth."""
        self.state.copy_from(self.root)
        node, depth = self.nodes[0], 0
        while node.proven == UNDECIDED and (node.child_count or self._expand(node, depth)):
            index = node.first_child + node.next_child
            self._prefetch_children(node)
            depth += 1
            self.path[depth] = index
            node = self.nodes[index]
            self.state.play(node.move)
        return depth

    @kernel
    def evaluate(self, leaf: Node) -> float:
        """The reward of the player who moved into the leaf."""
        self.rollout.count = 0
        if self.improved and not leaf.visits:
            self.recognise(leaf)
        if leaf.proven != UNDECIDED:
            return reward(leaf.proven)
        result = self.state.result()
        if not _is_certain(result):
            if self.improved:
                result = self.state.guided_rollout(self.rollout)
            else:
                result = self.state.random_rollout(self.rollout)
        return reward(-result)

    @kernel
    def back_up(self, depth: int, gain: float) -> None:
        """Count the reward along the path, and make each node's next selection.

        Nothing that UCB1 reads changes before the node's next visit. Choosing now, while the
        children are in cache and the levels can overlap, is twice as fast as on the way down.
        """
        self.simulations += 1
        proving = self.nodes[self.path[depth]].proven != UNDECIDED
        if len(self.hearsay):
            self.first_players.begin(self.rollout, depth)
        for level in range(depth, -1, -1):
            node = self.nodes[self.path[level]]
            node.visits += 1
            share = 1 / node.visits
            node.mean = node.mean * (1 - share) + gain * share
            node.doubt = math.sqrt(np.float32(share))
            if proving:
                proving = self._prove(node)
            if level < depth and len(self.guesses):
                self.choose_by_puct(self.path[level])
            elif level < depth:
                if len(self.hearsay):
                    self._spread_hearsay(node, level, 1 - gain)
                self._choose_next_child(node, _log(node.visits, share))
            gain = 1 - gain

    @kernel
    def _spread_hearsay(self, node: Node, ply: int, gain: float) -> None:
        self.first_players.note(self.nodes[self.path[ply + 1]].move, ply)
        for index in range(node.first_child, node.first_child + node.child_count):
            was_made = self.first_players.was_made_by(self.nodes[index].move, ply)
            self.hearsay[index].visits += was_made
            self.hearsay[index].wins += was_made * gain

    @kernel
    def _choose_next_child(self, node: Node, log_visits: float) -> None:
        """UCB1 = mean + C * sqrt(ln(parent's visits) / visits)."""
        weight = self.exploration * math.sqrt(log_visits)
        children = self.nodes[node.first_child :]
        chosen, highest = 0, -math.inf
        for index in range(node.child_count):
            child = children[index]
            value = child.mean
            if len(self.hearsay) and value >= 0 and child.proven == UNDECIDED:
                value = self.hearsay[node.first_child + index].blend(child.visits, value)
            urgency = multiply_add(weight, child.doubt, value)
            chosen = index if urgency > highest else chosen
            highest = max(highest, urgency)
        node.next_child = chosen
        prefetch(self.nodes[children[chosen].first_child + children[chosen].next_child])

    @subroutine
    def choose_by_puct(self, parent: int) -> None:
        """PUCT = mean + C * prior * sqrt(parent's visits) / (1 + visits)."""
        node = self.nodes[parent]
        weight = self.exploration * math.sqrt(node.visits + self.guesses[parent].pending)
        first_play, highest = 1 - node.mean - _FIRST_PLAY_DOUBT, -math.inf
        for index in range(node.child_count):
            child, guess = (
                self.nodes[node.first_child + index],
                self.guesses[node.first_child + index],
            )
            visits, value = child.visits + guess.pending, child.mean
            if value >= 0 and child.proven == UNDECIDED:
                value = value * child.visits / visits if visits else first_play
            urgency = value + weight * guess.prior / (1 + visits)
            if urgency > highest:
                node.next_child, highest = index, urgency

    @kernel
    def has_room(self, depth: int) -> bool:
        return self.size + len(self.rollout.scratch) <= len(self.nodes) and depth + 1 < LONGEST_PATH

    @kernel
    def _prefetch_children(self, node: Node) -> None:
        """The first four cache lines of them. The processor itself follows longer runs."""
        for index in range(0, 8, 2):
            prefetch(self.nodes[min(node.first_child + index, self.size - 1)])

    @kernel
    def _expand(self, node: Node, depth: int) -> bool:
        is_due = node.visits >= self.expand_after and self.has_room(depth)
        if not is_due or self.state.result() != UNDECIDED:
            return False
        if self.improved:
            self.add_children(node, self.state.sound_moves(self.rollout.scratch))
        else:
            self.add_children(node, self.state.legal_moves(self.rollout.scratch))
        return True

    @kernel
    def add_children(self, node: Node, count: int) -> None:
        """Give a node the moves in `scratch`, shuffled, as ties go to the first."""
        node.first_child, node.child_count, node.next_child = self.size, count, 0
        children = self.nodes[self.size :]
        self.size += count
        for index in range(count):
            child, other = children[index], children[self.rollout.random.below(index + 1)]
            child.visits, child.mean, child.doubt = 0, _UNTRIED, 0.0
            child.first_child = child.child_count = child.next_child = 0
            child.proven = UNDECIDED
            child.move = other.move
            other.move = self.rollout.scratch[index]
        if len(self.hearsay):
            for index in range(count):
                prior = self.state.prior(children[index].move)
                self.hearsay[node.first_child + index].reset(prior)
                if prior == NEVER:
                    children[index].mean = SHUNNED
            self._choose_next_child(node, 0.0)

    @kernel
    def recognise(self, node: Node) -> None:
        """Mark the node at `state` as proven if the game knows its value."""
        value = self.state.result()
        if value == UNDECIDED:
            least, most = reachable_bounds(self.state)
            if least != most:
                return
            value = least
        if _is_certain(value):
            _mark(node, delayed(-value, 1))

    @kernel
    def _prove(self, node: Node) -> bool:
        """A node is proven by one winning move, or once all its moves are."""
        if node.proven == UNDECIDED:
            best, all_proven = -UNDECIDED, True
            for index in range(node.first_child, node.first_child + node.child_count):
                proven = self.nodes[index].proven
                all_proven &= proven != UNDECIDED
                best = best if proven == UNDECIDED else max(best, proven)
            if not (all_proven or best > HUNCH):
                return False
            node.proven = delayed(-best, 1)
        _mark(node, node.proven)
        return True


@kernel
def _is_certain(result: int) -> bool:
    """The game is over, and its result is no matter of judgement."""
    return result == DRAW or HUNCH < abs(result) < UNDECIDED


@kernel
def _log(count: int, reciprocal: float) -> float:
    """ln(count), to six places, with no call to the library."""
    shift = max(bit_length(count) - _LOG_BITS, 0)
    leading: float = _LOGS[count >> shift]
    return leading + shift * math.log(2) + (count & (1 << shift) - 1) * reciprocal


@kernel
def _mark(node: Node, proven: int) -> None:
    """Record a proof. A losing move is never selected again."""
    node.proven = proven
    node.mean = SHUNNED if proven < DRAW else reward(proven)


@arithmetic
def reward(value: int) -> float:
    return 0.5 + 0.5 * ((value > DRAW) - (value < DRAW))
