"""The Python clients and the command line, against a server and in-process."""

import json
import subprocess
import sys

import pytest

from plyward import AsyncClient, Client, InvalidRequestError
from plyward.v1.common_pb2 import STOP_REASON_TIME
from tests.harness import PLYWARD


@pytest.fixture(params=["server", "in-process"])
def address(request):
    return request.getfixturevalue("server").address if request.param == "server" else None


def test_the_sync_client(address):
    with Client(address) as client:
        assert client.best_move("connect4", [4, 4, 5, 5]).move in {"3", "6"}
        assert client.minimize("(x-3)^2", {"x": (None, 2)}).point["x"] == 2
        assert "connect4" in [game.name for game in client.capabilities().games]
        *_, answer = client.watch_best_move("connect4", "4, 4", time=0.05, algorithm="mcts")
        assert answer.stop_reason == STOP_REASON_TIME
        with pytest.raises(InvalidRequestError) as refusal:
            client.best_move("tictactoe", "B2 b2")
        assert refusal.value.field == "position.moves[1]"
        with pytest.raises(InvalidRequestError, match="seed"):
            client.best_move("tictactoe", seed=-1)
        with pytest.raises(TypeError, match="seconds"):
            client.best_move("tictactoe", seconds=1)


async def test_the_async_client(address):
    async with AsyncClient(address) as client:
        assert (await client.best_move("tictactoe", start="XO./XX./O.O")).move == "c2"
        assert (await client.minimize("-x^2", {"x": (-10, 10)})).value == -100
        assert (await client.inspect_position("connect4", "444444")).legal_moves == list("123567")
        assert (await client.capabilities()).workers == len((await client.status()).workers)
        with pytest.raises(InvalidRequestError, match="column 2"):
            await anext(client.watch_minimize("2x", {"x": None}))


def test_a_client_loads_neither_numba_nor_ray():
    script = "import sys, plyward.cli.main; print({'numba', 'ray', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def run(*arguments, address=None):
    where = [f"--server={address}"] if address else []
    return subprocess.run([*PLYWARD, *arguments, *where], capture_output=True, text=True)


def test_move_draws_the_board_and_a_table(address):
    result = run("move", "tictactoe", "--start", "XO./XX./O.O", address=address)
    assert "1 X O .\n" in result.stdout
    assert "X to move. Best: c2 (win in 1 ply)" in result.stdout
    assert "Outlook" in result.stdout
    assert (result.returncode, result.stderr) == (0, "")


def test_json_is_the_answers_protobuf_json(address):
    result = run(
        "move", "connect4", "--moves", "226744515337", "--time=9s", "--json", address=address
    )
    assert json.loads(result.stdout)["evaluation"]["score"] == 7
    result = run("minimize", "-x^2", "--var", "x=-10:10", "--json", address=address)
    assert json.loads(result.stdout)["value"] == -100


def test_minimize_prints_the_point_and_a_trace(server):
    options = ["--algorithm=hill-climbing", "--start=x=0.04", "--step=0.1", "--trace"]
    printed = run("minimize", "(x-3)^2", *options, address=server.address).stdout
    assert "x = 3.04\n" in printed
    assert "2.94" in printed


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["move", "connect4", "--moves=48"], 2, "move 2, '8', is illegal"),
        (["move", "connect4", "--algorithm=magic"], 2, "'magic' is not one of minimax"),
        (["move", "chess", "--file=/dev/null"], 2, "/dev/null: is empty"),
        (["move", "connect4", "--time=nan"], 2, "budget.time"),
        (["minimize", "x", "--var=x=1"], 2, "is not like x=-10:10"),
        (["minimize", "x+y", "--var=x"], 2, "column 3: 'y' is not among the variables"),
    ],
)
def test_errors_are_one_clear_message(server, arguments, code, message):
    result = run(*arguments, address=server.address)
    assert (result.returncode, result.stdout) == (code, "")
    assert message in result.stderr
    assert "Traceback" not in result.stderr
