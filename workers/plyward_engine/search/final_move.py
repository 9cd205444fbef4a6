"""Pools the root statistics of MCTS trees, and chooses the move (Chaslot and others, 2008)."""

import enum
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from plyward_engine.games.game import Game
from plyward_engine.games.values import DRAW, plies_to_end
from plyward_engine.search.analysis import Analysis, Branch, Candidate, Evaluation
from plyward_engine.search.tree import reward


class FinalMove(enum.Enum):
    MAX = enum.auto()
    """The best mean."""
    ROBUST = enum.auto()
    """The most visits."""
    MAX_ROBUST = enum.auto()
    """The best in both; the most visits if no move is."""
    SECURE = enum.auto()
    """The best lower confidence bound, mean - 1 / sqrt(visits)."""


@dataclass(frozen=True)
class MoveTally:
    """What one tree, or several pooled, found for a move of the root."""

    line: tuple[int, ...]
    visits: int
    sampled_mean: float
    proven: int | None
    prior: float | None = None
    branch: Branch | None = None

    @property
    def mean(self) -> float:
        if self.proven is not None:
            return reward(self.proven)
        return self.sampled_mean if self.visits else 0.5


def pool(trees: Iterable[Sequence[MoveTally]]) -> list[MoveTally]:
    """Root parallelisation: visits add up, and a proof from any tree holds."""
    by_move = defaultdict(list)
    for tallies in trees:
        for tally in tallies:
            by_move[tally.line[0]].append(tally)
    pooled = []
    for tallies in by_move.values():
        visits = sum(tally.visits for tally in tallies)
        mean = sum(tally.mean * tally.visits for tally in tallies) / max(visits, 1)
        surest = max(tallies, key=lambda tally: (tally.proven is not None, tally.visits))
        pooled.append(
            MoveTally(surest.line, visits, mean, surest.proven, surest.prior, surest.branch)
        )
    return pooled


def max_and_robust_agree(tallies: Sequence[MoveTally]) -> bool:
    robust = max(tallies, key=lambda tally: _merit(tally, FinalMove.ROBUST))
    return all(_merit(robust, FinalMove.MAX) >= _merit(tally, FinalMove.MAX) for tally in tallies)


def choose(root: Game, tallies: Sequence[MoveTally], rule: FinalMove) -> Analysis:
    ranked = sorted(tallies, key=lambda tally: _merit(tally, rule), reverse=True)
    candidates = [
        Candidate(tally.line, _evaluation(root, tally), tally.visits, tally.prior)
        for tally in ranked
    ]
    # A proven draw is the position's value only if no open move might still win.
    if ranked[0].proven == DRAW and any(tally.proven is None for tally in ranked):
        candidates[0] = replace(candidates[0], evaluation=Evaluation(0.5))
    agreed = max_and_robust_agree(tallies) if rule is FinalMove.MAX_ROBUST else None
    tree = tuple(tally.branch for tally in ranked if tally.branch)
    picks = tuple((other.name, _pick(tallies, other)) for other in FinalMove if tree)
    return Analysis(tuple(candidates), max_robust_agreed=agreed, tree=tree, final_moves=picks)


def _pick(tallies: Sequence[MoveTally], rule: FinalMove) -> int:
    return max(tallies, key=lambda tally: _merit(tally, rule)).line[0]


def _merit(tally: MoveTally, rule: FinalMove) -> tuple[float, ...]:
    """Under every rule, proven wins come first, the quickest on top, and proven losses last."""
    if tally.proven:
        return (tally.proven,)
    if not tally.visits and tally.proven is None:
        return (0, -math.inf, tally.prior or 0)
    if rule is FinalMove.MAX:
        return (0, tally.mean, tally.visits)
    if rule is FinalMove.SECURE:
        doubt = 1 / math.sqrt(tally.visits) if tally.proven is None else 0
        return (0, tally.mean - doubt)
    return (0, tally.visits, tally.mean)


def _evaluation(root: Game, tally: MoveTally) -> Evaluation:
    if tally.proven is None:
        return Evaluation(tally.mean)
    # MCTS stops at the first proof it finds, which need not be the shortest.
    return Evaluation.proven(root, tally.proven, is_exact=plies_to_end(tally.proven) in (1, 2))
