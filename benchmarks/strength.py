"""Connect Four matches at equal time, from random openings with both colours."""

import math
import random
import statistics

from benchmarks.figures import Figure
from plyward.v1.games_pb2 import OUTCOME_DRAW
from tests.harness import Server

OPENINGS, SECONDS = 200, 0.02


def play(client, opening, players):
    """The first player's points."""
    moves = list(opening)
    while True:
        mover = len(moves) % 2
        answer = client.best_move(
            "connect4", moves, time=SECONDS, skip_cache=True, **players[mover]
        )
        if not answer.move:
            return 0.5 if answer.evaluation.outcome == OUTCOME_DRAW else mover
        moves.append(answer.move)


def match(client, name, player, opponent):
    choose, points = random.Random(1), []
    for _ in range(OPENINGS):
        opening = choose.choices("1234567", k=4)
        first, second = (
            play(client, opening, (player, opponent)),
            play(client, opening, (opponent, player)),
        )
        points.append((first + 1 - second) / 2)
    margin = 1.96 * statistics.stdev(points) / math.sqrt(OPENINGS)
    detail = f"± {margin:.3f} (95%) over {2 * OPENINGS} games"
    return Figure(name, statistics.mean(points), detail, at_least=0.5 + margin)


def measure():
    with Server("--workers=2") as server:
        for algorithm in ("mcts",):
            two, one = ({"algorithm": algorithm, "parallelism": count} for count in (2, 1))
            yield match(server.client, f"{algorithm}, two workers' score against one", two, one)
