"""Connect Four from the empty board at one second a move, with BitBully checking every move."""

import random

import bitbully

from benchmarks.figures import Figure
from plyward import Client

GAMES = 14
"""Seven as the first player, and one as the second against each opening move."""


def measure():
    solver, slips, checked = bitbully.BitBully(), 0, 0
    with Client(workers=1) as client:
        for game in range(GAMES):
            moves = [] if game % 2 else [game // 2 % 7]
            while not (board := bitbully.Board(moves)).is_game_over():
                scores = solver.score_all_moves(board)
                if len(moves) % 2 == game % 2:  # the opponent plays one of its two best moves
                    moves.append(random.choice(sorted(scores, key=scores.get, reverse=True)[:2]))
                    continue
                moves.append(int(client.best_move("connect4", [m + 1 for m in moves]).move) - 1)
                if max(scores.values()) > 0:
                    checked, slips = checked + 1, slips + (scores[moves[-1]] <= 0)
    yield Figure("wins let slip", slips, f"of {checked} won positions in {GAMES} games", at_most=0)
