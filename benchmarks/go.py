"""9x9 Go by MCTS, with a komi of 7.5, at 0.5 s a move on one core, against GNU Go level 10."""

from benchmarks.matches import match, program
from plyward import Client
from plyward.engines.players import Terms


def measure():
    gnugo = f"gtp='{program('gnugo')} --mode gtp --level 10 --chinese-rules --positional-superko'"
    with Client() as client:
        terms = Terms("go", {"size": "9", "komi": "7.5"}, 0.5)
        yield match("score", client, terms, ("algorithm=mcts", gnugo), 40, 0.75, opening_plies=0)
