"""Connect Four from the empty board at one second a move, with BitBully checking every move."""

import random

import bitbully

from benchmarks.figures import Figure
from plyward import Client

GAMES = 16


def measure():
    solver, slips, checked = bitbully.BitBully(), 0, 0
    with Client(workers=1) as client:
        for game in range(GAMES):
            moves = []
            while answer := client.best_move("connect4", [move + 1 for move in moves]).move:
                moves.append(int(answer) - 1)
                board = bitbully.Board(moves)
                if board.is_game_over():
                    break
                scores = solver.score_all_moves(board)
                checked, slips = checked + 1, slips + (max(scores.values()) >= 0)
                # The defence is one of the longest, or in every other game one of the three best.
                defences = sorted(scores, key=lambda move: (-scores[move], random.random()))
                moves.append(random.choice(defences[: 1 + 2 * (game % 2)]))
    yield Figure("moves that let the win slip", slips, f"of {checked} in {GAMES} games", at_most=0)
