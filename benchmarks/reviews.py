"""Reviews of the public chess records at the default budget, beside Stockfish's at 0.2 s.

For Stockfish, a blunder loses 20 points of the winning chance, on Lichess's curve.
"""

import io

import chess.engine
import chess.pgn

from benchmarks.figures import Figure
from benchmarks.matches import program
from plyward import Client
from plyward.v1.review_pb2 import MOVE_LABEL_BLUNDER, MOVE_LABEL_INACCURACY, MOVE_LABEL_MISTAKE
from tests.harness import DATA


def stockfishs_falls(engine, game):
    def chance(board, **options):
        score = engine.analyse(board, chess.engine.Limit(time=0.2), **options)
        return score["score"].relative.wdl(model="lichess").expectation(), score["pv"][0]

    for node in game.mainline():
        best, move = chance(board := node.parent.board())
        yield 0 if move == node.move else best - chance(board, root_moves=[node.move])[0]


def measure():
    pairs = []
    with Client() as client, chess.engine.SimpleEngine.popen_uci(program("stockfish")) as engine:
        for path in sorted((DATA / "chess" / "pgn").iterdir()):
            stream = io.StringIO(path.read_text("utf-8-sig"))
            for game in iter(lambda stream=stream: chess.pgn.read_game(stream), None):
                if game.next():
                    *updates, _ = client.review_game("chess", start=str(game))
                    labels = [update.move.label for update in updates]
                    pairs += zip(labels, stockfishs_falls(engine, game), strict=True)
    theirs = [label for label, fall in pairs if fall >= 0.2]
    ours = [fall for label, fall in pairs if label == MOVE_LABEL_BLUNDER]
    found, near = theirs.count(MOVE_LABEL_BLUNDER), theirs.count(MOVE_LABEL_MISTAKE)
    detail = f"{found} of {len(theirs)} in {len(pairs):,} moves, and {near} more as mistakes"
    yield Figure("Stockfish's blunders found", found / len(theirs), detail, at_least=0.8)
    slips = [label >= MOVE_LABEL_INACCURACY for label, fall in pairs if fall >= 0.1]
    yield Figure(
        "its falls of 10 points that we fault", sum(slips) / len(slips), f"of {len(slips)}"
    )
    agreed = sum(fall >= 0.06 for fall in ours)
    yield Figure("ours that it faults too", agreed / len(ours), f"{agreed} of {len(ours)}")
