"""Othello on one core: the FFO endgames, and 0.05 s a move against gtp-rhino at level 3."""

from benchmarks.figures import Figure, timed
from benchmarks.matches import match, program
from plyward import Client
from plyward.engines.players import Terms
from tests.harness import othello_problems


def measure():
    with Client(workers=1) as client:
        client.best_move("othello", time=1)  # loads the kernels, and touches the table's memory
        wrong, times = 0, []
        for board, scores in [*othello_problems("1-19"), *list(othello_problems("40-59"))[:5]]:
            seconds, answer = timed(client.best_move, "othello", start=board, time=600)
            wrong += not answer.evaluation.score == scores[answer.move] == max(scores.values())
            times.append(seconds)
    detail = (
        f"1-19 in {sum(times[:19]):.2f} s; 40-44 in {', '.join(f'{t:.2f}' for t in times[19:])} s"
    )
    yield Figure("FFO, wrong scores", wrong, detail, at_most=0)
    yield Figure("seconds for FFO 40", times[19], at_most=1)
    with Client() as client:
        players = ("default", f"gtp='{program('gtp-rhino')} -l 3 -b 0'")
        yield match("score", client, Terms("othello", {}, 0.05), players, 60, 0.9, opening_plies=4)
