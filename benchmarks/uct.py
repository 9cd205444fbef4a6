"""Textbook UCT through gRPC on one worker, beside OpenSpiel's C++ MCTSBot."""

import ctypes
import math
import statistics

import pyspiel

from benchmarks.figures import Figure, timed
from plyward_engine.search.tree import Node
from tests.harness import Server

REPEATS = 5
EXPLORATION = 2 * math.sqrt(2)  # the same as our sqrt(2), since its rewards span twice the range


def openspiel_rate(name, simulations, seed):
    game = pyspiel.load_game(name)
    rollouts = pyspiel.RandomRolloutEvaluator(1, seed)
    bot = pyspiel.MCTSBot(game, rollouts, EXPLORATION, simulations, 10_000, False, seed, False)
    return simulations / timed(bot.step, game.new_initial_state())[0]


def our_rate(client, game, simulations):
    options = {"algorithm": "uct", "iterations": simulations, "skip_cache": True}
    return simulations / timed(client.best_move, game, **options)[0]


def measure():
    with Server("--workers=1") as server:
        for simulations in (100_000, 1_000_000):
            ours, theirs = [], []
            for seed in range(REPEATS):
                ours.append(our_rate(server.client, "connect4", simulations))
                theirs.append(openspiel_rate("connect_four", simulations, seed))
            ours, theirs = statistics.median(ours), statistics.median(theirs)
            detail = f"{ours:,.0f} against {theirs:,.0f} a second"
            name = f"Connect Four, {simulations:,} simulations, times OpenSpiel"
            yield Figure(name, ours / theirs, detail, at_least=20)
    yield Figure("bytes a node", ctypes.sizeof(Node), at_most=64)
