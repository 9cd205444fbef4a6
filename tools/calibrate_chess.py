"""Finds `Chess.EVALUATION_SCALE`: the lead at which the odds of winning are e to 1.

    python -m tools.calibrate_chess

The network learns from very shallow games, in which a lead is often thrown away. These are deeper.
"""

import random

import numpy as np
from scipy.optimize import minimize_scalar

from plyward_engine.games.chess.game import Chess
from plyward_engine.games.position import legal_moves, replay
from plyward_engine.games.values import UNDECIDED
from plyward_engine.native import I16, Span
from plyward_engine.search.prober import Prober
from plyward_engine.search.table import Table
from tools.chess_self_play import LONGEST_GAME, think

GAMES, NODES, RANDOM_PLIES = 200, 4000, 8


def play(search, choose):
    """Each position's value and the game's result, both for the side to move."""
    state, values = replay(Chess).state, []
    for _ in range(RANDOM_PLIES):
        if moves := legal_moves(state):
            state.play(choose.choice(moves))
    while state.result() == UNDECIDED and len(values) < LONGEST_GAME:
        value, move = think(search, state, NODES, Span.zeros(I16, 0))
        values.append(value)
        state.play(move)
    last = 0 if state.result() == UNDECIDED else np.sign(state.result())
    return np.c_[values, last * (-1) ** np.arange(len(values), 0, -1)]


def main():
    initial, choose = replay(Chess).state, random.Random(0)
    prober = Prober(initial, Table.of_size(1 << 23), initial.selection(), variant=0, foresight=True)
    values, results = np.concatenate([play(prober.kernel, choose) for _ in range(GAMES)]).T

    def error(scale):
        return np.mean((np.tanh(values / (2 * scale)) - results) ** 2)

    print(f"{minimize_scalar(error, bounds=(10, 1000)).x:.0f}")


if __name__ == "__main__":
    main()
