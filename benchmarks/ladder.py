"""Each level against the one below, and level 1 against random play.

Each pair of games begins with the same two random moves.
Set GAMES to a list of names to run only those.
"""

import contextlib
import functools
import os
import random

from benchmarks.figures import Figure
from benchmarks.matches import match
from plyward import Client
from plyward.engines.players import Terms

RULES = {
    "tictactoe": {},
    "connect4": {},
    "othello": {},
    "gomoku": {},
    "mnk": {"width": "7", "height": "7", "k": "4"},
    "hex": {"size": "7"},
    "go": {"size": "9"},
    "chess": {},
}
SLOW = ("go", "chess", "gomoku", "othello")


class RandomPlayer:
    """It passes only when it must."""

    def __init__(self, client, terms):
        self._look = functools.partial(client.inspect_position, terms.game, rules=terms.rules)

    def choose(self, moves):
        legal = self._look(moves).legal_moves
        return random.choice([move for move in legal if move != "pass"] or legal)


def measure():
    with Client() as client:
        offered = [game.name for game in client.capabilities().games]
        for game in os.environ.get("GAMES", "").split() or [g for g in RULES if g in offered]:
            terms = Terms(game, RULES[game], 0)
            chance = functools.partial(contextlib.nullcontext, RandomPlayer(client, terms))
            players = [chance, *(f"level={level}" for level in range(1, 11))]
            scores = []
            for level in range(1, 11):
                games = 200 if game == "connect4" else 24 if game in SLOW and level > 7 else 60
                pair = players[level], players[level - 1]
                scores.append(match("", client, terms, pair, games, 0, opening_plies=2).value)
            detail = " ".join(f"{score:.0%}" for score in scores)
            yield Figure(f"{game}, the weakest step", min(scores[1:]), detail, at_least=0.6)
