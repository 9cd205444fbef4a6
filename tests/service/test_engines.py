"""UCI and GTP as a GUI speaks them, clocks, and matches."""

import json
import shlex
import subprocess

import pytest

from plyward import requests
from plyward.engines.match import Standing, elo
from plyward.server.clock import seconds_for_move
from plyward.v1.common_pb2 import STOP_REASON_TIME
from plyward.v1.games_pb2 import GAME_ALGORITHM_ALPHA_BETA, GAME_ALGORITHM_MCTS
from tests.harness import PLYWARD


@pytest.fixture(params=["server", "in-process"])
def where(request):
    return (
        [f"--server={request.getfixturevalue('server').address}"]
        if request.param == "server"
        else []
    )


def test_uci_with_python_chess_as_the_gui(where):
    chess, gui = pytest.importorskip("chess"), pytest.importorskip("chess.engine")
    with gui.SimpleEngine.popen_uci([*PLYWARD, "uci", *where], timeout=60) as engine:
        mate = engine.analyse(chess.Board("7k/8/5K2/8/8/8/8/R7 w - - 0 80"), gui.Limit(time=5))
        assert mate["score"].white() == gui.Mate(2)
        unclaimed = chess.Board("7k/8/5K2/8/8/8/8/R7 w - - 100 80")
        assert engine.play(unclaimed, gui.Limit(nodes=500)).move in unclaimed.legal_moves
        board = chess.Board()
        clock = gui.Limit(white_clock=2, black_clock=2, white_inc=0.01, black_inc=0.01)
        for limit in (clock, gui.Limit(depth=4), gui.Limit(nodes=500), clock, clock):
            played = engine.play(board.copy(), limit, ponder=True)
            board.push(played.move)
            board.push(played.ponder or next(iter(board.legal_moves)))
        with engine.analysis(board, multipv=3) as endless:
            next(info for info in endless if info["multipv"] == 3)
            endless.stop()
            assert endless.wait().move in board.legal_moves
        engine.quit()
        assert engine.returncode.result(30) == 0


def converse(command, script):
    result = subprocess.run(
        [*PLYWARD, *command], input=script, capture_output=True, text=True, timeout=120
    )
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def test_uci_always_answers_go_once(server):
    script = "nonsense\nposition startpos moves e2e5\ngo depth 2\nisready\nstop\n"
    script += "position startpos\ngo infinite\nstop\nstop\ngo depth 1\n"
    moves = [
        line
        for line in converse(["uci", f"--server={server.address}"], script).splitlines()
        if line.startswith("bestmove")
    ]
    assert len(moves) == 3
    assert moves[0] == "bestmove 0000" != moves[1]


def test_gtp(where):
    exchanges = [
        ("1 protocol_version", "=1 2"),
        ("known_command lz-analyze", "= true"),
        ("boardsize 25", "? unacceptable size"),
        ("boardsize 9 # a comment", "="),
        ("komi 0.5", "="),
        ("fixed_handicap 2", "= G7 C3"),
        ("undo", "? cannot undo"),
        ("play w c3", "? illegal move"),
        ("play w", "? syntax error"),
        ("frobnicate", "? unknown command"),
        ("boardsize 7", "="),
        *(
            (f"play {colour} {column}{row}", "=")
            for colour, column in ("bD", "wE")
            for row in range(1, 8)
        ),
        *((f"play {stone}", "=") for stone in ("b B1", "b B7", "w A4", "w A3")),
        ("undo", "="),
        ("final_status_list dead", "= A4"),
        ("final_score", "= B+6.5"),
        ("time_settings 3 1 5", "="),
        ("genmove b", "= pass"),
        ("quit", "="),
    ]
    replies = converse(["gtp", *where], "".join(f"{command}\r\n" for command, _ in exchanges))
    assert [reply.strip() for reply in replies.split("\n\n")[:-1]] == [
        reply for _, reply in exchanges
    ]


def test_gtp_analysis_runs_until_the_next_command(server):
    command = [*PLYWARD, "gtp", f"--server={server.address}"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as engine:
        print("boardsize 9\nlz-analyze w 10", file=engine.stdin, flush=True)
        assert " winrate " in next(line for line in engine.stdout if line.startswith("info move"))
        print("name\nquit", file=engine.stdin, flush=True)
        assert engine.stdout.read().endswith("\n= Plyward\n\n= \n\n")


@pytest.mark.parametrize(
    ("clock", "seconds"),
    [
        ({"time_left": 60}, 1.98),
        ({"time_left": 60, "increment": 1}, 2.98),
        ({"time_left": 1, "increment": 10}, 0.78),
        ({"time_left": 10, "moves_to_go": 1}, 7.98),
        ({"time_left": 0.001}, 0.001),
    ],
)
def test_a_clock_is_never_run_down(clock, seconds):
    assert seconds_for_move(requests.best_move_request("chess", **clock).clock) == pytest.approx(
        seconds
    )


def test_each_game_gets_its_strongest_search_and_may_bring_a_clock(client):
    for game, algorithm in (("go", GAME_ALGORITHM_MCTS), ("chess", GAME_ALGORITHM_ALPHA_BETA)):
        answer = client.best_move(game, time_left=3)
        assert (answer.algorithm, answer.stop_reason) == (algorithm, STOP_REASON_TIME)


def test_elo_and_its_interval():
    assert elo(0.75) == pytest.approx(190.85, abs=0.01)
    few, many = (Standing(((1, 0.5), (0, 1), (1, 1), (0.5, 0.5)) * copies) for copies in (2, 200))
    assert few.score == many.score == 0.6875
    assert few.interval[0] < 0.5 < many.interval[0] < many.score < many.interval[1]


def match(*arguments):
    return json.loads(
        subprocess.check_output(
            [*PLYWARD, "match", *arguments, "--json"], stderr=subprocess.DEVNULL
        )
    )


def test_a_match_between_settings():
    result = match(
        "connect4",
        "iterations=50000",
        "algorithm=uct iterations=10",
        "--games=20",
        "--opening=0",
        "--concurrency=2",
    )
    assert result["wins"] + result["draws"] + result["losses"] == 20
    assert result["score"] > 0.8
    assert result["elo_low"] > 0


@pytest.mark.parametrize(
    ("protocol", "game"), [("uci", ["chess"]), ("gtp", ["go", "--rule=size=5", "--rule=komi=0.5"])]
)
def test_a_match_against_an_outside_engine(server, protocol, game):
    command = [
        *PLYWARD,
        protocol,
        f"--server={server.address}",
        *["--time=20ms"] * (protocol == "gtp"),
    ]
    outside = shlex.quote(f"{protocol}={shlex.join(command)}")
    result = match(
        *game,
        outside,
        "algorithm=uct iterations=1",
        "--games=2",
        "--time=20ms",
        f"--server={server.address}",
    )
    assert result["wins"] == 2
