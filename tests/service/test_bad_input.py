"""Bad input is INVALID_ARGUMENT, with a BadRequest that names the field and the cause."""

import grpc
import pytest
from google.protobuf.json_format import ParseDict
from google.rpc.error_details_pb2 import BadRequest
from grpc_status import rpc_status

from plyward import InvalidRequestError
from plyward.v1.games_pb2 import BestMoveRequest
from plyward.v1.minima_pb2 import MinimizeRequest
from plyward.wire import SERVICE


def move(position=None, **fields):
    return ParseDict(
        {"position": {"game": "connect4"} | (position or {})} | fields, BestMoveRequest()
    )


def minimize(expression="x", variables=({"name": "x"},), **fields):
    formula = {"expression": expression, "variables": list(variables)}
    return ParseDict({"formula": formula} | fields, MinimizeRequest())


def ranged(**fields):
    return minimize(variables=[{"name": "x"} | fields])


CASES = [
    (BestMoveRequest(), "position.game", "unknown game ''"),
    (move({"game": "draughts"}), "position.game", "choose from chess, connect4"),
    (move({"game": "x" * 100_000}), "position.game", "unknown game"),
    (move({"moves": ["4", "8"]}), "position.moves[1]", "move 2, '8', is illegal"),
    (move({"moves": ["4"] * 7}), "position.moves[6]", "that column is full"),
    (move({"moves": list("12121212")}), "position.moves[7]", "already over"),
    (move({"moves": ["4"] * 2001}), "position.moves", "the limit is 2,000"),
    (move({"game": "tictactoe", "start": "XXX/OOO/..."}), "position.start", "unreachable"),
    (move({"rules": {"size": "9"}}), "position.rules", "no rules"),
    (move(budget={"time": "0s"}), "budget.time", "above 0"),
    (move(budget={"time": "-1s"}), "budget.time", "above 0"),
    (move(budget={"time": "3601s"}), "budget.time", "the limit is 3600"),
    (move(budget={"iterations": 0}), "budget.iterations", "above 0"),
    (move(budget={"depth": 0}), "budget.depth", "above 0"),
    (move(budget={"depth": 3}, algorithm="GAME_ALGORITHM_UCT"), "budget.depth", "has no depth"),
    (move(algorithm=77), "algorithm", "77 is not one of"),
    (move(parallelism=0), "parallelism", "from 1 to 256"),
    (move(clock={}), "clock.time_left", "above 0"),
    (move({"game": "go", "rules": {"size": "20"}}), "position.rules[size]", "from 5 to 19"),
    (move(top_k=-1), "top_k", "negative"),
    (move(mcts={"exploration": "NaN"}), "mcts.exploration", "from 0"),
    (move(mcts={"max_nodes": 2**40}), "mcts.max_nodes", "from 1"),
    (move(mcts={"exploration": 1}, algorithm="GAME_ALGORITHM_MINIMAX"), "mcts", "only to UCT"),
    (MinimizeRequest(), "formula", "give a formula"),
    (minimize("(x-3^2"), "formula.expression", "column 1"),
    (minimize("sqrt(-1-x^2)"), "formula.expression", "no finite value"),
    (minimize("1", []), "formula.variables", "at least one"),
    (minimize("x", [{"name": "x"}] * 2), "formula.variables[1].name", "twice"),
    (minimize("x", [{"name": "x"}] * 2001), "formula.variables", "the limit is 2,000"),
    (ranged(name="2x"), "formula.variables[0].name", "no name"),
    (ranged(lower=2, upper=1), "formula.variables[0].lower", "is empty"),
    (ranged(upper="NaN"), "formula.variables[0].upper", "no upper bound"),
    (ranged(lower=0, start=-1), "formula.variables[0].start", "not within"),
    (minimize(target="NaN"), "target", "finite"),
    (minimize(restarts=0), "restarts", "from 1"),
    (minimize(annealing={"cooling_rate": 1}), "annealing.cooling_rate", "below 1"),
    (minimize(hill_climbing={"step": 0}), "hill_climbing.step", "above 0"),
    (minimize(hill_climbing={"step": 1}, annealing={"step": 1}), "annealing", "another algorithm"),
]


@pytest.fixture(scope="module")
def channel(server):
    with grpc.insecure_channel(server.address) as channel:
        yield channel


def refusal(call):
    with pytest.raises(grpc.RpcError) as raised:
        list(call())
    assert raised.value.code() == grpc.StatusCode.INVALID_ARGUMENT
    detail = BadRequest()
    assert rpc_status.from_call(raised.value).details[0].Unpack(detail)
    return detail.field_violations[0]


@pytest.mark.parametrize(("message", "field", "cause"), CASES, ids=[case[1] for case in CASES])
def test_refusals(channel, message, field, cause):
    name, body = message.DESCRIPTOR.name.removesuffix("Request"), message.SerializeToString()
    unary = channel.unary_unary(f"/{SERVICE.full_name}/{name}")
    stream = channel.unary_stream(f"/{SERVICE.full_name}/Watch{name}")
    for call in (unary, stream):
        violation = refusal(lambda call=call: call(body))
        assert violation.field == field
        assert cause in violation.description


def test_bytes_that_are_no_request(channel):
    call = channel.unary_unary(f"/{SERVICE.full_name}/BestMove")
    assert refusal(lambda: call(b"\xff\xff")).field == "request"


def test_an_oversized_message_is_refused_at_both_ends(channel, client):
    with pytest.raises(grpc.RpcError) as raised:
        channel.unary_unary(f"/{SERVICE.full_name}/BestMove")(
            bytes(client.capabilities().limits["request_bytes"] + 1)
        )
    assert raised.value.code() == grpc.StatusCode.RESOURCE_EXHAUSTED
    with pytest.raises(InvalidRequestError, match="the limit is"):
        client.best_move("connect4", start="." * client.capabilities().limits["request_bytes"])


def test_a_formula_at_the_limits_is_answered(client):
    names = [f"x{index}" for index in range(2000)]
    expression = "+".join(f"({name}-1)^2" for name in names).ljust(100_000)
    assert len(client.minimize(expression, dict.fromkeys(names, (0, 2)), time=0.05).point) == 2000
