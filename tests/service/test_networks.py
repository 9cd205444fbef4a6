"""Searching with networks, their files, and training them."""

import json
import subprocess

import numpy as np
import pytest

from plyward import Client, InvalidRequestError
from plyward.v1 import games_pb2
from plyward_engine.conformance import finish, random_game
from plyward_engine.errors import InputError
from plyward_engine.games.position import after, legal_moves, replay
from plyward_engine.games.registry import find_game
from plyward_engine.learn.library import Library
from plyward_engine.learn.network import sealed
from plyward_engine.native import U8, Span
from plyward_engine.search.forest import Forest
from plyward_engine.search.mcts import MctsOptions
from plyward_engine.search.puct import Puct
from tests.harness import PLYWARD, Server, wait_until

NINE = {"size": "9"}
TRAIN = [*PLYWARD, "train", "--blocks=2", "--channels=16"]


def shipped(name):
    return Library().networks[name]


@pytest.fixture
def trainer():
    pytest.importorskip("optax")


def test_an_answer_shows_priors_values_and_visits(client):
    answer = client.best_move("connect4", algorithm="puct", iterations=300, seed=1)
    assert (answer.move, answer.network, answer.stats.iterations) == ("4", "connect4", 300)
    assert sum(candidate.prior for candidate in answer.candidates) == pytest.approx(1)
    assert sum(candidate.visits for candidate in answer.candidates) == 299


def test_the_go_network_is_the_default_only_on_its_own_board_and_by_time(client, tmp_path):
    def chosen(**options):
        return client.best_move("go", **options).network

    assert chosen(rules=NINE, time=0.05) == "go9"
    assert chosen(rules=NINE, iterations=50) == chosen(rules=NINE, level=2) == ""
    assert chosen(rules=NINE | {"komi": "0.5"}, time=0.05) == ""
    (tmp_path / "unproven.onnx").write_bytes(shipped("go9").model)
    with Client(networks=[tmp_path / "unproven.onnx"]) as local:
        assert local.best_move("go", rules=NINE, time=0.05).network == "go9"


def test_lambda_mixes_the_networks_value_with_a_rollouts():
    """X wins this however it goes on, and the network says that every position is level."""
    root = replay(find_game("go"), "(;SZ[5]KM[-100])").state

    def mean(share):
        def level(planes):
            return np.zeros((len(planes), 27), np.float32)

        options = MctsOptions(rollout_share=share)
        tallies = finish(Puct(level, np.zeros(0, "u1"), root, Forest(9999), options, 0, 12))
        return next(tally.mean for tally in tallies if tally.visits and tally.line[0])

    assert [mean(0), mean(0.4), mean(1)] == pytest.approx([0.5, 0.7, 1])


def test_slices_and_a_full_tree_change_no_count():
    root, network = replay(find_game("connect4")).state, shipped("connect4")

    def search(slice_size, **options):
        def judge(planes):
            return network.judge(root.encoding(), planes)

        basics = root, Forest(99_999), MctsOptions(**options), 0, 400
        return finish(Puct(judge, network.rollout_weights, *basics), slice_size)

    assert search(1) == search(1000)
    assert sum(tally.visits for tally in search(7, max_nodes=50)) == 399


@pytest.mark.parametrize(("game", "rules"), [("connect4", {}), ("go", NINE), ("tictactoe", {})])
def test_an_encoding_shows_the_board_and_gives_each_move_its_cell(game, rules):
    for state, _ in random_game(replay(find_game(game), rules=rules).state, 0):
        encoding, before = state.encoding(), bytes(state)
        planes = Span.zeros(U8, encoding.planes * encoding.cells)
        state.encode(planes)
        cells = np.array([*"".join(state.rows())])
        stones = [cells == mark for mark in "XO"[:: -1 if state.player() else 1]]
        assert (planes.array.reshape(encoding.planes, -1)[:2] == stones).all()
        assert bytes(state) == before
        for move in legal_moves(state):
            filled = (cells == ".") & (np.array([*"".join(after(state, move).rows())]) != ".")
            assert state.slot(move) == np.append(filled, True).argmax()


@pytest.mark.parametrize(
    ("game", "options", "message"),
    [
        ("go", {"network": "connect4"}, r"'connect4' is for connect4 \(7x6\), not go"),
        ("go", {"network": "go9"}, r"is for go \(9x9, komi 7.5\), not go \(19x19"),
        ("chess", {"algorithm": "puct"}, "there is none for this game"),
        ("go", {"network": "../go9"}, "there is no network"),
        ("go", {"rules": NINE, "rollout_share": 1.5}, "rollout_share: must be from 0 to 1"),
        ("go", {"algorithm": "mcts", "network": "go9"}, "applies only to PUCT"),
    ],
)
def test_a_network_that_does_not_suit_is_refused(client, game, options, message):
    with pytest.raises(InvalidRequestError, match=message):
        client.best_move(game, **options)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda model: model[:-999], "is damaged"),
        (lambda model: model[:5000] + bytes([model[5000] ^ 1]) + model[5001:], "checksum is wrong"),
        (lambda model: b"", "no ONNX file"),
        (lambda model: sealed(model.replace(b"format\x12\x011", b"format\x12\x017")), "format '7'"),
        (lambda model: sealed(model.replace(b"plyward_format", b"another_format")), "no Plyward"),
    ],
)
def test_a_damaged_file_is_refused_with_the_cause(tmp_path, damage, message):
    (path := tmp_path / "mine.onnx").write_bytes(damage(shipped("connect4").model))
    with Client(networks=[path]) as client, pytest.raises(InvalidRequestError, match=message):
        client.best_move("connect4")


def test_a_networks_identity_is_in_the_cache_key(redis, tmp_path):
    model, path = shipped("connect4").model, tmp_path / "mine.onnx"
    for content, is_known in (
        (model, False),
        (model, True),
        (sealed(model.replace(b"n10", b"m10")), False),
    ):
        path.write_bytes(content)
        with Server(
            "--workers=1", "--games=connect4", f"--redis={redis.url}", f"--network={path}"
        ) as server:
            answer = server.client.best_move("connect4", algorithm="puct", iterations=50)
            assert (answer.network, answer.stats.cache_hit) == ("mine", is_known)


def test_tic_tac_toe_trains_from_nothing_survives_a_kill_and_never_loses(trainer, tmp_path):
    """Its simulations are too few to find the moves: the network must know them."""
    command = [*TRAIN, "tictactoe", "--generations=12", "--games=512", "--reuse=10"]
    checkpoint = tmp_path / "tictactoe.training" / "checkpoint.npz"
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as first:
        wait_until(checkpoint.exists, 120)
        first.kill()
    subprocess.run([*command, "--ray=local"], cwd=tmp_path, check=True)
    history = json.loads(str(np.load(checkpoint)["record"]))["history"]
    assert [row["games"] for row in history] == [512 * number for number in range(1, 13)]
    assert history[-1]["policy_loss"] < history[0]["policy_loss"]
    assert checkpoint.with_name("curve.png").read_bytes().startswith(b"\x89PNG")

    def check(client, moves, is_networks_turn):
        """Against every reply that minimax rates best."""
        board = client.inspect_position("tictactoe", moves)
        if board.game_over:
            assert board.outcome == games_pb2.OUTCOME_DRAW, moves
        elif is_networks_turn:
            move = client.best_move("tictactoe", moves, algorithm="puct", iterations=8).move
            check(client, [*moves, move], False)
        else:
            answer = client.best_move("tictactoe", moves, algorithm="minimax", depth=9)
            for reply in answer.candidates:
                if reply.evaluation.outcome == answer.evaluation.outcome:
                    check(client, [*moves, reply.move], True)

    with Client(networks=[tmp_path / "tictactoe.onnx"]) as client:
        check(client, [], True)
        check(client, [], False)


def test_a_plug_in_learns_from_its_own_search_without_the_held_out_positions(trainer, tmp_path):
    pytest.importorskip("plyward_hex")
    (tmp_path / "held").write_text("b2\n")
    options = ["--rule=size=3", "--lessons=60", "--generations=1", "--hold-out=held"]
    subprocess.run([*TRAIN, "hex", *options], cwd=tmp_path, check=True)
    stones = np.load(tmp_path / "hex.training" / "examples-1.npz")["examples"]["planes"][:, :2]
    openings = stones[stones.sum((1, 2)) == 1]
    assert len(openings) > 0
    assert not openings[:, :, 4].any()
    with Client(networks=[tmp_path / "hex.onnx"]) as client:
        answer = client.best_move("hex", rules={"size": "3"}, network="hex", iterations=1)
    assert answer.move in ("a3", "b2", "c1", "a2", "c2")  # the winning openings


def test_onnx_runtime_agrees_with_the_trainers_network(trainer):
    from plyward_engine.learn.architecture import Shape
    from plyward_engine.learn.fitting import gpu_judge

    encoding, network = replay(find_game("connect4")).state.encoding(), shipped("connect4")
    planes = (np.random.default_rng(0).random((5, 6, 42)) < 0.2).astype(np.uint8)
    in_jax = gpu_judge(Shape(encoding, 4, 32), network, 8)(planes)
    assert network.judge(encoding, planes) == pytest.approx(in_jax, abs=1e-3)


def test_training_can_start_from_a_network_of_the_same_size(trainer, tmp_path):
    from plyward_workers.training.plan import Plan
    from plyward_workers.training.trainer import Trainer

    initial, start = replay(find_game("connect4")).state, shipped("connect4")
    assert Trainer(initial, Plan(), tmp_path / "same.onnx", start=start)._best == start
    with pytest.raises(InputError, match="was not trained with 2 blocks"):
        Trainer(initial, Plan(blocks=2), tmp_path / "other.onnx", start=start)
