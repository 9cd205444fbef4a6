"""Games by the strongest search that needs no network, for a first network to imitate."""

from typing import Any

import numpy as np
from scipy.special import softmax

from plyward_engine.games.game import Game
from plyward_engine.learn.cohort import Cohort, Thought
from plyward_engine.resumable import Search, Steps
from plyward_engine.search.alpha_beta import AlphaBeta
from plyward_engine.search.analysis import Analysis
from plyward_engine.search.final_move import FinalMove, choose
from plyward_engine.search.forest import Forest
from plyward_engine.search.mcts import Mcts, MctsOptions
from plyward_engine.search.table import Table

_SIMULATIONS, _NODES = 800, 30_000
_SCORED_MOVES = 8
_SHARPNESS = 20
_SLICES = 8


class Lessons(Cohort):
    def __init__(self, initial: Game, games: int, seed: int, table: Table, forest: Forest) -> None:
        super().__init__(initial, games, seed)
        self._table, self._forest = table, forest

    def _think(self, ply: int) -> Steps[Thought]:
        moves, is_child = self._children(self._grove.nodes)["move"], self._is_child()
        policies, values = np.zeros(moves.shape), np.zeros(len(moves))
        is_proven, choices = np.zeros(len(moves), bool), np.zeros(len(moves), int)
        for row in range(len(moves)):
            candidates = (yield from self._analyse(self._grove.roots.at(row))).candidates
            visits = np.array([candidate.visits for candidate in candidates])
            chances = np.array([candidate.evaluation.win_probability for candidate in candidates])
            is_proven[row] = candidates[0].evaluation.outcome is not None
            is_counted = visits.any() and not is_proven[row]
            shares = visits / visits.sum() if is_counted else softmax(_SHARPNESS * chances)
            listed = moves[row][is_child[row]].tolist()
            columns = [listed.index(candidate.move) for candidate in candidates]
            policies[row, columns], values[row] = shares, 2 * chances[0] - 1
            choices[row] = columns[0] if is_counted else self._random.choice(columns, p=shares)
        return Thought(policies, values, is_proven, choices)

    def _analyse(self, state: Game) -> Steps[Analysis]:
        if not state.prefers_monte_carlo():
            search = AlphaBeta(
                state, self._table, _NODES, top_k=_SCORED_MOVES, affordable_nodes=_NODES
            )
            analysis: Analysis = yield from self._finish(search)
            return analysis
        seed = int(self._random.integers(2**62))
        tallies = yield from self._finish(
            Mcts(state, self._forest, MctsOptions(), seed, _SIMULATIONS)
        )
        return choose(state, tallies, FinalMove.ROBUST)

    def _finish(self, search: Search[Any]) -> Steps[Any]:
        while not search.stop_reason:
            search.advance(search.iteration_limit // _SLICES)
            yield from self._pause()
        return search.report()
