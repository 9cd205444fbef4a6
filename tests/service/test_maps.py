"""Maps by id: across servers, after they expire, and on the link to a worker."""

import pickle
import random

import grpc
import pytest

from plyward import AsyncClient, graph, grid
from plyward.v1.paths_pb2 import FindPathRequest
from plyward.v1.search_pb2_grpc import SearchServiceStub
from plyward_workers.hold import HOLD_BYTES, Hold
from plyward_workers.jobs.budget import Budget, Settings
from plyward_workers.jobs.job import Cargo
from plyward_workers.jobs.paths import GraphJob
from tests.harness import Server


def test_a_map_sent_to_one_server_is_known_to_another(redis):
    options = "--workers=1", "--games=tictactoe", f"--redis={redis.url}"
    with Server(*options) as first, Server(*options) as second:
        grid_id = first.client.find_path(grid([[1, 2, 3]]), (0, 0), (1, 0)).map_id
        graph_id = first.client.find_path(graph([(1, 2, 4), (2, 3, 5)]), 1, 2).map_id
        requests = {
            5: FindPathRequest(grid={"map_id": grid_id, "start": {}, "goal": {"x": 2}}),
            9: FindPathRequest(graph={"map_id": graph_id, "start": "3", "goal": "1"}),
        }
        with grpc.insecure_channel(second.address) as channel:
            for cost, request in requests.items():
                assert SearchServiceStub(channel).FindPath(request).cost == cost


async def test_an_unknown_id_is_not_found_and_the_clients_send_the_map_again(server):
    with grpc.insecure_channel(server.address) as channel, pytest.raises(grpc.RpcError) as fault:
        SearchServiceStub(channel).FindPath(FindPathRequest(grid={"map_id": "grid-0"}))
    assert fault.value.code() == grpc.StatusCode.NOT_FOUND
    space = grid([".7."])
    space.id = "grid-0"
    answer = server.client.find_path(space, (0, 0), (2, 0))
    assert (answer.cost, answer.map_id) == (8, space.id)
    async with AsyncClient() as elsewhere:
        assert (await elsewhere.find_path(space, (0, 0), (1, 0))).cost == 7


def test_the_ends_of_a_link_agree_on_what_the_worker_holds():
    near, far, draw, sent = Hold(), Hold(), random.Random(0), 0
    for number in draw.choices(range(1, 9), k=500):
        cargo = Cargo(str(number), HOLD_BYTES * number // 7, number)
        job = near.pack(GraphJob(Settings(Budget(1)), 1, None, False, cargo, None))
        sent += job.cargo.content is not None
        assert far.unpack(pickle.loads(pickle.dumps(job))).cargo == cargo
    assert 100 < sent < 480
