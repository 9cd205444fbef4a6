"""Reviews of whole games."""

import contextlib
import io
import random
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from sgfmill import sgf

from plyward import InvalidRequestError
from plyward.v1 import review_pb2
from plyward_engine.conformance import random_game
from plyward_engine.games.chess.game import Chess
from plyward_engine.games.position import legal_moves, replay
from tests.harness import PLYWARD, connect4_set, wait_until

chess = pytest.importorskip("chess")
pgn = pytest.importorskip("chess.pgn")
bitbully = pytest.importorskip("bitbully")


def review(client, *game, **options):
    *updates, last = client.review_game(*game, **options)
    return [update.move for update in updates], last.summary


def test_proven_labels_agree_with_an_independent_solver(client, data):
    solver, proven = bitbully.BitBully(), []
    for moves, _ in random.Random(0).sample(connect4_set("L3_R1"), 3):
        board = bitbully.Board()
        for judged in review(client, "connect4", moves, time=0.05)[0]:
            column = int(judged.move) - 1
            if judged.proven:
                scores = solver.score_all_moves(board)
                played, best = scores[column], max(scores.values())
                is_lost = (played > 0) - (played < 0) < (best > 0) - (best < 0)
                label = "BLUNDER" if is_lost else "INACCURACY" if played < best else "BEST"
                assert review_pb2.MoveLabel.Name(judged.label) == f"MOVE_LABEL_{label}"
                proven.append(label)
            board.play(column)
    assert len(proven) > 30
    assert len(set(proven)) > 1


def test_a_blunder_is_found_and_the_pgn_reads_back(client):
    start = '[White "A \\"B\\" C"]\n[Result "1-0"]\n\n1. e4 e5 2. Qh5 Nc6 3. Bc4 Nf6 1-0'
    moves, summary = review(client, "chess", "Qxf7#", start=start, iterations=30_000, seed=1)
    assert [move.notation for move in moves[-2:]] == ["Nf6", "Qxf7#"]
    assert [move.label for move in moves[-2:]] == [
        review_pb2.MOVE_LABEL_BLUNDER,
        review_pb2.MOVE_LABEL_BEST,
    ]
    assert (moves[5].proven, moves[6].proven) == (False, True)
    game = pgn.read_game(io.StringIO(summary.annotated))
    assert (game.errors, game.headers["Result"]) == ([], "1-0")
    blunder = list(game.mainline())[5]
    assert blunder.nags == {pgn.NAG_BLUNDER}
    assert blunder.parent.variations[1].uci() == moves[5].best.move


def test_san_agrees_with_python_chess():
    for seed in range(12):
        board = chess.Board()
        for ply, (state, names) in enumerate(random_game(replay(Chess).state, seed)):
            if names:
                board.push_uci(names[-1])
            for move in legal_moves(state) if ply % 4 == seed % 4 else ():
                expected = board.san(chess.Move.from_uci(state.move_name(move)))
                assert state.written_move(move) == expected


def words_of(node):
    return " ".join(" ".join(node.comments).split())


def lines_from(node):
    return {(first.move, *first.mainline_moves()) for first in node.variations}


def test_every_public_record_is_reviewed_and_written_back_whole(client, data):
    for path in [*(data / "chess" / "pgn").iterdir(), *(data / "go").glob("*.sgf")]:
        game, text = "go" if path.suffix == ".sgf" else "chess", path.read_text("utf-8-sig")
        if path.name == "utf8-bom.pgn":
            with pytest.raises(InvalidRequestError, match="no moves to review"):
                review(client, game, start=text)
            continue
        moves, summary = review(client, game, start=text, iterations=20)
        assert [move.ply for move in moves] == list(range(1, summary.total_moves + 1))
        ends = [client.inspect_position(game, start=start) for start in (text, summary.annotated)]
        assert ends[0] == ends[1]
        if game == "chess":
            before, after = (pgn.read_game(io.StringIO(t)) for t in (text, summary.annotated))
            for old, new in zip(before.mainline(), after.mainline(), strict=True):
                assert words_of(old) in words_of(new)
                assert lines_from(old.parent) <= lines_from(new.parent)
        if game == "go":
            before, after = (
                sgf.Sgf_game.from_string(t).get_main_sequence() for t in (text, summary.annotated)
            )
            for old, new in zip(before, after, strict=True):
                assert len(old) == len(new)
                assert not old.has_property("C") or old.get_raw("C") in new.get_raw("C")


def test_go_moves_become_an_sgf(client):
    _, summary = review(
        client, "go", "E5 pass", rules={"size": "9", "handicap": "2"}, iterations=50
    )
    record = sgf.Sgf_game.from_string(summary.annotated)
    assert record.root.get_setup_stones()[0] == {(2, 2), (6, 6)}
    assert [node.get_move() for node in record.get_main_sequence()[1:]] == [
        ("w", (4, 4)),
        ("b", None),
    ]


def test_a_deadline_ends_a_review_with_what_it_has(client):
    moves, summary = review(
        client, "chess", "e4 e5 Nf3 Nc6 Bb5 a6", time=0.4, timeout=1, parallelism=1
    )
    assert len(moves) == summary.reviewed_moves < summary.total_moves == 6


def test_a_review_stands_still_while_live_searches_run(server):
    client, options = server.client, {"time": 0.3, "skip_cache": True}
    live = client.watch_best_move("chess", time=60, parallelism=2, skip_cache=True)
    with contextlib.closing(live):
        next(live)
        assert not review(client, "chess", "e4 e5", timeout=2, **options)[0]
    with ThreadPoolExecutor() as thread:
        reviewing = thread.submit(review, client, "chess", "e4 e5", time=60, timeout=3)
        wait_until(lambda: len(server.busy_workers()) == 2)
        stats = client.best_move("chess", **options).stats
        assert (stats.workers, stats.degraded, reviewing.done()) == (2, False, False)


def test_the_command_writes_the_game_and_a_plot(server, tmp_path):
    (tmp_path / "game.txt").write_text("1. b2 b1\n2. a1 c3\n")
    command = [*PLYWARD, "review", "--game=tictactoe", f"--server={server.address}"]
    outputs = ["--output=notes.txt", "--plot=chance.png"]
    printed = subprocess.check_output([*command, "game.txt", *outputs], text=True, cwd=tmp_path)
    assert "b1        0%  blunder (proven); 50% with" in printed
    assert (tmp_path / "chance.png").read_bytes().startswith(b"\x89PNG")
    assert subprocess.check_output([*command, "notes.txt"], text=True, cwd=tmp_path) == printed
