"""The Win at Chess positions, at one second each on one core."""

from concurrent.futures import ThreadPoolExecutor

import chess

from benchmarks.figures import Figure
from plyward import Client
from plyward_workers.cores import usable_cores
from tests.harness import DATA


def measure():
    def is_solved(line):
        board, operations = chess.Board.from_epd(line)
        answer = client.best_move("chess", start=board.fen(), time=1, parallelism=1)
        return chess.Move.from_uci(answer.move) in operations["bm"]

    lines = (DATA / "chess/wac.epd").read_text().strip().splitlines()
    with Client() as client, ThreadPoolExecutor(usable_cores()) as threads:
        solved = sum(threads.map(is_solved, lines))
    yield Figure("share solved", solved / len(lines), f"{solved} of {len(lines)}", at_least=0.92)
