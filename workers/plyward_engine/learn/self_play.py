"""Self-play with Gumbel root selection (Danihelka and others, 2022).

A few moves are drawn from the prior and halved in rounds, by their values. That improves on the
prior even with very few simulations.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from plyward_engine.games.game import Game
from plyward_engine.games.values import UNDECIDED
from plyward_engine.learn.cohort import Cohort, Thought
from plyward_engine.native import F32, Span
from plyward_engine.resumable import Steps
from plyward_engine.search.puct import Judge

_MOST_CONSIDERED = 16
_VISITS_ASSUMED, _SHARPNESS = 50, 0.3
"""The paper's c_visit and c_scale."""
_OPENING_PLIES = 2


class SelfPlay(Cohort):
    def __init__(
        self, initial: Game, games: int, seed: int, simulations: int, judges: Sequence[Judge]
    ) -> None:
        """With two judges it is a match, and they take turns."""
        super().__init__(initial, games, seed, simulations)
        self._judges, self._simulations = judges, simulations
        if len(judges) > 1:
            self._random_plies[:] = _OPENING_PLIES

    def _think(self, ply: int) -> Steps[Thought]:
        judge, rows = self._judges[ply % len(self._judges)], np.arange(len(self._playing))
        yield from self._evaluate(judge)
        priors = self._children(self._grove.guesses)["prior"] * self._is_child()
        first_values = 1 - self._roots()["mean"].clip(0, 1)
        logits = np.log(priors, out=np.full(priors.shape, -1e9), where=priors > 0)
        drawn = logits + self._random.gumbel(size=logits.shape)
        considered = np.argsort(-drawn)
        considered = np.where(
            drawn[rows[:, None], considered] > -1e8, considered, considered[:, :1]
        )
        for count, visits in self._rounds():
            considered = considered[:, :count]
            for column in np.tile(considered.T, (visits, 1)):
                self._grove.plots.array["forced"][rows] = column
                self._grove.gather(self._tree, 1)
                yield from self._evaluate(judge)
            values, bonuses = self._completed(priors, first_values)
            ranks = np.argsort(-np.take_along_axis(drawn + bonuses, considered, 1))
            considered = np.take_along_axis(considered, ranks, 1)
        policies = softmax(logits + bonuses, 1)
        is_proven = self._roots()["proven"] != UNDECIDED
        choices = np.where(is_proven, (drawn + bonuses).argmax(1), considered[:, 0])
        return Thought(policies, 2 * (policies * values).sum(1) - 1, is_proven, choices)

    def _rounds(self) -> list[tuple[int, int]]:
        """How many moves each round considers, and the visits for each of them."""
        widest = min(int(self._roots()["child_count"].max()), _MOST_CONSIDERED)
        rounds = max(math.ceil(math.log2(widest)), 1)
        while rounds > 1 and rounds << rounds > self._simulations:
            rounds -= 1
        counts = [min(2 << halvings, widest) for halvings in reversed(range(rounds))]
        return [(count, max(self._simulations // rounds // count, 1)) for count in counts]

    def _evaluate(self, judge: Judge) -> Steps[None]:
        if self._grove.count:
            answers = judge(self._grove.batch(self._encoding))
            self._grove.absorb(self._tree, Span.over(F32, answers))
        yield from self._pause()

    def _completed(
        self, priors: NDArray[Any], first_values: NDArray[Any]
    ) -> tuple[NDArray[Any], NDArray[Any]]:
        """Each move's value from 0 to 1, guessed if it is unvisited, and its logit's bonus."""
        nodes, is_child = self._children(self._grove.nodes), self._is_child()
        is_proven, visits = (nodes["proven"] != UNDECIDED) & is_child, nodes["visits"] * is_child
        is_known, means = (visits > 0) | is_proven, nodes["mean"].clip(0, 1)
        weights, total = priors * (visits > 0), visits.sum(1)
        seen = (weights * means).sum(1) / (weights.sum(1) + 1e-30)
        values = np.where(is_known, means, ((first_values + total * seen) / (1 + total))[:, None])
        scale = _SHARPNESS * (_VISITS_ASSUMED + visits.max(1, keepdims=True))
        return values, scale * values + 30.0 * is_proven * np.sign(nodes["proven"])
