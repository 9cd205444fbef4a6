"""JSON over HTTP."""

import json
import urllib.error
import urllib.request

import pytest

from tests.harness import Server, wait_until

WIN_IN_ONE = {"position": {"game": "tictactoe", "start": "XO./XX./O.O"}}


def post(server, method, request, **headers):
    body = request if isinstance(request, bytes) else json.dumps(request).encode()
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    try:
        return urllib.request.urlopen(
            urllib.request.Request(f"{server.url}/v1/{method}", body, headers)
        )
    except urllib.error.HTTPError as refusal:
        return refusal


def test_a_call_and_a_stream(server):
    response = post(server, "BestMove", WIN_IN_ONE, x_request_id="mine")
    assert (json.load(response)["move"], response.headers["x-request-id"]) == ("c2", "mine")
    request = {"position": {"game": "chess"}, "budget": {"time": "0.5s"}, "skipCache": True}
    *progress, last = map(json.loads, post(server, "WatchBestMove", request))
    assert {key for update in progress for key in update} == {"progress"}
    assert last["answer"]["stop_reason"] == "STOP_REASON_TIME"


@pytest.mark.parametrize(
    ("method", "body", "status", "message"),
    [
        ("BestMove", {"position": {"game": "chess", "moves": ["e5"]}}, 400, "position.moves[0]"),
        ("WatchBestMove", {"position": {"game": "draughts"}}, 400, "unknown game"),
        ("BestMove", {"positon": {}}, 400, 'no field named "positon"'),
        ("BestMove", b"{", 400, "JSON"),
        ("BestMove", b"\xff", 400, "request"),
        ("BestMove", b"7", 400, "request"),
        pytest.param("BestMove", b"[" * 100_000, 400, "request", id="deep"),
        ("FindPath", {"grid": {"map_id": "grid-0"}}, 404, "send the grid again"),
        ("TabulateFormula", {"expression": "x", "points": 9}, 400, "variables"),
    ],
)
def test_errors_name_their_cause(server, method, body, status, message):
    response = post(server, method, body)
    assert response.status == status
    assert message in json.load(response)["error"]["message"]


@pytest.mark.parametrize("weight", [2, "2", "two"])
def test_a_long_list_is_read_as_a_short_one_is(server, weight):
    def cost(count):
        edges = [
            {"source": f"{at}", "target": f"{at + 1}", "weight": weight} for at in range(count)
        ]
        graph = {"edges": edges, "sources": ["0"], "targets": ["x"], "start": "x", "goal": "3"}
        answer = json.load(post(server, "FindPath", {"graph": graph, "skipCache": True}))
        return answer.get("cost") or answer["error"]["message"]

    assert cost(3) == cost(300)
    assert "two" in cost(3) if weight == "two" else cost(3) == 7


def test_a_timeout_brings_the_best_so_far_and_leaving_frees_the_workers(server):
    request = {"position": {"game": "chess"}, "budget": {"time": "100s"}}
    answer = json.load(post(server, "BestMove", request, x_timeout="0.5"))
    assert answer["stop_reason"] == "STOP_REASON_DEADLINE"
    with post(server, "WatchBestMove", request) as updates:
        updates.readline()
    assert wait_until(lambda: not server.busy_workers(), 5)


def test_by_default_only_its_own_page_may_call(server):
    assert post(server, "BestMove", WIN_IN_ONE, origin=server.url).status == 200
    rebound = {"origin": "http://rebound.example:80", "host": "rebound.example:80"}
    for headers in ({"origin": "https://other.example"}, {"origin": "null"}, rebound):
        response = post(server, "BestMove", WIN_IN_ONE, **headers)
        assert (response.status, response.headers["access-control-allow-origin"]) == (403, None)


def test_tokens_and_allowed_sites():
    site, options = "https://games.example", ("--workers=1", "--games=tictactoe")
    with Server(*options, f"--allow-origin={site}", env={"PLYWARD_TOKEN": "sesame"}) as server:
        assert post(server, "BestMove", WIN_IN_ONE).status == 401
        response = post(server, "BestMove", WIN_IN_ONE, authorization="Bearer sesame", origin=site)
        assert (response.status, response.headers["access-control-allow-origin"]) == (200, site)
