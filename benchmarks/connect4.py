"""Exact Connect Four scores with no book, beside BitBully's mtdf.

Each side keeps its solver and table from one position to the next. Through gRPC, ours also finds
the move's line.
"""

import bitbully

from benchmarks.figures import Figure, timed
from plyward_engine.games.connect4 import ConnectFour
from plyward_engine.games.hints import Selection
from plyward_engine.games.position import replay
from plyward_engine.search.prober import Prober
from plyward_workers.workspace import Workspace
from tests.harness import Server, connect4_set

SETS = {"L3_R1": 500, "L2_R1": 500, "L2_R2": 500, "L1_R1": 500, "L1_R2": 150, "L1_R3": 10}


def compare(name, positions, solve, prepare):
    peer, ours, theirs = bitbully.BitBully(opening_book=None), 0, 0
    for moves, score in positions:
        seconds, found = timed(solve, prepare(moves))
        assert found == score, moves
        ours += seconds
        seconds, found = timed(peer.mtdf, bitbully.Board([int(move) - 1 for move in moves]))
        assert found == score, moves
        theirs += seconds
    detail = f"{1e3 * ours / len(positions):.3g} ms against {1e3 * theirs / len(positions):.3g} ms"
    return Figure(f"{name}, times BitBully", theirs / ours, detail, at_least=2)


def measure():
    table = Workspace().table
    table.clear()  # touches its memory

    prober = Prober(ConnectFour(), table, Selection(), variant=0, foresight=True)

    def solve(state):
        value = prober.value(state)
        return value and state.proven_score(value, is_exact=True)

    solve(replay(ConnectFour, "", "226744515337").state)
    for name, count in SETS.items():
        yield compare(
            name, connect4_set(name)[:count], solve, lambda m: replay(ConnectFour, "", m).state
        )
    with Server("--workers=1", "--games=connect4") as server:

        def ask(moves):
            return server.client.best_move("connect4", moves, time=600).evaluation.score

        yield compare("L1_R2 through gRPC", connect4_set("L1_R2")[: SETS["L1_R2"]], ask, str)
