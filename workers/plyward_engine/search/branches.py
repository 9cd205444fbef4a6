"""The top two plies of a search's tree, for people who want to see how it chose."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from plyward_engine.games.game import Game
from plyward_engine.games.position import after, legal_moves
from plyward_engine.games.values import UNDECIDED
from plyward_engine.search.analysis import Branch, Evaluation
from plyward_engine.search.frame import SHOWN_PLIES
from plyward_engine.search.tree import Tree, reward


@dataclass(frozen=True)
class _Heard:
    value: int
    bound: int
    replies: dict[int, "_Heard"]


def alpha_beta_branches(root: Game, verdicts: Sequence[tuple[int, ...]]) -> tuple[Branch, ...]:
    """From the verdicts of one probe, in order. Of a move's trials, the last counts."""
    levels: list[dict[int, _Heard]] = [{} for _ in range(SHOWN_PLIES + 1)]
    for ply, move, value, alpha, beta in verdicts:
        levels[ply][move] = _Heard(value, (value >= beta) - (value <= alpha), levels[ply + 1])
        levels[ply + 1] = {}

    def branches(state: Game, heard: dict[int, _Heard], sign: int) -> tuple[Branch, ...]:
        return tuple(
            Branch(
                move,
                branches(after(state, move), word.replies, -sign),
                Evaluation.at_depth(root, sign * word.value, 0),
                sign * word.bound,
                cut_off=_left_out(after(state, move), word),
            )
            for move, word in heard.items()
        )

    return branches(root, levels[0], 1)


def _left_out(state: Game, heard: _Heard) -> int:
    return len(legal_moves(state)) - len(heard.replies) if heard.replies and heard.bound < 0 else 0


def monte_carlo_branches(
    tree: Tree[Game], is_puct: bool, index: int = 0, ply: int = 0
) -> tuple[Branch, ...]:
    parent, branches = tree.nodes.at(index), []
    for at in range(parent.first_child, parent.first_child + parent.child_count):
        node = tree.nodes.at(at)
        if not node.visits:
            continue
        if is_puct:
            urge = tree.guesses.at(at).prior * math.sqrt(parent.visits) / (1 + node.visits)
        else:
            urge = math.sqrt(math.log(parent.visits) / node.visits)
        branches.append(
            Branch(
                node.move,
                monte_carlo_branches(tree, is_puct, at, ply + 1) if ply + 1 < SHOWN_PLIES else (),
                visits=node.visits,
                mean=node.mean if node.proven == UNDECIDED else reward(node.proven),
                exploration=tree.exploration * urge,
            )
        )
    return tuple(sorted(branches, key=lambda branch: -branch.visits))
