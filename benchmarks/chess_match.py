"""Chess at 0.1 s a move on one core, against Stockfish limited to an Elo of 2400."""

from benchmarks.matches import match, program
from plyward import Client
from plyward.engines.players import Terms


def measure():
    stockfish = f"uci={program('stockfish')} UCI_LimitStrength=true UCI_Elo=2400"
    with Client() as client:
        yield match("score", client, Terms("chess", {}, 0.1), ("default", stockfish), 60, 0.5)
