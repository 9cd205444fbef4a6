"""Textbook UCT from the initial position, through gRPC on one worker, beside OpenSpiel's C++."""

import ctypes
import math
import statistics

import pyspiel

from benchmarks.figures import Figure, timed
from plyward_engine.search.tree import Node
from tests.harness import Server

REPEATS = 3
EXPLORATION = 2 * math.sqrt(2)  # the same as our sqrt(2), since its rewards span twice the range

# Our game and rules, OpenSpiel's, the simulations that each side runs, and the target.
WORK = [
    ("connect4", {}, "connect_four", 100_000, 100_000, 20),
    ("connect4", {}, "connect_four", 1_000_000, 1_000_000, 20),
    ("othello", {}, "othello", 300_000, 5_000, 100),
    ("gomoku", {}, "gomoku", 200_000, 10_000, 20),
    ("chess", {}, "chess", 15_000, 1_000, 30),
    ("go", {"size": "9"}, "go(board_size=9)", 70_000, 10_000, 12),
    ("go", {"size": "19"}, "go(board_size=19)", 15_000, 800, 38),
]


def openspiel_bot(game, simulations, seed):
    rollouts = pyspiel.RandomRolloutEvaluator(1, seed)
    return pyspiel.MCTSBot(game, rollouts, EXPLORATION, simulations, 10_000, False, seed, False)


def openspiel_rate(name, simulations, seed):
    game = pyspiel.load_game(name)
    return (
        simulations
        / timed(openspiel_bot(game, simulations, seed).step, game.new_initial_state())[0]
    )


def measure():
    with Server("--workers=1") as server:
        for game, rules, name, our_count, their_count, target in WORK:
            options = {
                "rules": rules,
                "algorithm": "uct",
                "iterations": our_count,
                "skip_cache": True,
            }
            server.client.best_move(game, **options)  # touches the tree's memory
            ours, theirs = [], []
            for seed in range(REPEATS):
                ours.append(our_count / timed(server.client.best_move, game, **options)[0])
                theirs.append(openspiel_rate(name, their_count, seed))
            ours, theirs = statistics.median(ours), statistics.median(theirs)
            detail = f"{ours:,.0f} against {theirs:,.0f} a second, over {our_count:,}"
            yield Figure(f"{name}, times OpenSpiel", ours / theirs, detail, at_least=target)
    yield Figure("bytes a node", ctypes.sizeof(Node), at_most=64)
