"""15x15 Gomoku at 0.1 s a move, against OpenSpiel's MCTS."""

import contextlib
import random

import pyspiel

from benchmarks.matches import match
from benchmarks.uct import openspiel_bot, openspiel_rate
from plyward import Client
from plyward.engines.players import Terms

SECONDS, SIZE = 0.1, 15


class OpenSpiel(contextlib.nullcontext):
    """It has no clock, so it gets the simulations that it manages in that time."""

    def __init__(self, simulations):
        super().__init__(self)
        self._game = pyspiel.load_game("gomoku")
        self._bot = openspiel_bot(self._game, simulations, random.getrandbits(30))

    def choose(self, moves):
        state = self._game.new_initial_state()
        for move in moves:
            state.apply_action(SIZE * (int(move[1:]) - 1) + ord(move[0]) - ord("a"))
        row, column = divmod(self._bot.step(state), SIZE)
        return f"{chr(ord('a') + column)}{row + 1}"


def measure():
    simulations = round(SECONDS * openspiel_rate("gomoku", 5000, 0))
    with Client() as client:
        players = ("default", lambda: OpenSpiel(simulations))
        yield match("score", client, Terms("gomoku", {}, SECONDS), players, 40, 0.95, concurrency=1)
