"""The shipped networks, each on one core."""

from benchmarks.figures import Figure
from benchmarks.matches import match, program
from plyward import Client
from plyward.engines.players import Terms
from tests.harness import connect4_set

SETS = ("L3_R1", "L2_R1", "L2_R2", "L1_R1", "L1_R2", "L1_R3")
FEW, MANY = "algorithm=puct iterations=200", "algorithm=uct iterations=2000"
GNU_GO = "--mode gtp --level 10 --chinese-rules --capture-all-dead"


def keeps_the_result(client, moves, score):
    """A lost game is kept by any move."""
    if score < 0:
        return True
    move = client.best_move("connect4", moves, algorithm="puct", iterations=800).move
    for update in (
        updates := client.watch_best_move("connect4", moves, search_moves=[move], time=600)
    ):
        if update.evaluation.outcome:
            updates.close()
    return update.evaluation.win_probability == (1 if score else 0.5)


def connect4(client):
    terms = Terms("connect4", {}, 0.05)
    yield match("Connect Four, 200 against UCT's 2,000", client, terms, (FEW, MANY), 100, 0.75)
    players = "algorithm=puct", "default"
    yield match("Connect Four, against alpha-beta at equal time", client, terms, players, 20, 0)
    kept = {name: [keeps_the_result(client, *row) for row in connect4_set(name)] for name in SETS}
    detail = ", ".join(f"{name} {sum(rows) / len(rows):.1%}" for name, rows in kept.items())
    share = sum(map(sum, kept.values())) / sum(map(len, kept.values()))
    yield Figure("Connect Four, results kept with 800", share, detail, at_least=0.97)


def go(client):
    terms, gnu_go = Terms("go", {"size": "9"}, 0.1), f"gtp='{program('gnugo')} {GNU_GO}'"
    yield match("Go, 200 against UCT's 2,000", client, terms, (FEW, MANY), 20, 0.75)
    players = "algorithm=puct", "algorithm=mcts"
    yield match("Go, against MCTS at 0.1 s a move", client, terms, players, 80, 0.6)
    yield match("Go, against GNU Go", client, terms, (players[0], gnu_go), 10, 0, opening_plies=0)


def measure():
    with Client() as client:
        yield from go(client)
        yield from connect4(client)
