"""The real compose file on a real Docker engine.

Set PLYWARD_COMPOSE to the Compose command, such as `docker compose`, to run these.
"""

import os
import shlex
import socket
import subprocess
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import pytest

from plyward import Client, UnavailableError
from plyward.v1.common_pb2 import CACHE_STATE_REDIS, CACHE_STATE_REDIS_UNREACHABLE, STOP_REASON_TIME
from tests.harness import ROOT, load_test, wait_until

pytestmark = pytest.mark.timeout(900)

PATIENCE = 180


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return str(listener.getsockname()[1])


class Cluster:
    def __init__(self, engine):
        self.engine, self.project = engine, f"plyward-test-{os.getpid()}"
        names = ("PLYWARD_PORT", "PLYWARD_SECOND_PORT", "PLYWARD_HTTP_PORT", "PLYWARD_METRICS_PORT")
        self.settings = {name: free_port() for name in names} | {"PLYWARD_IMAGE": self.project}
        self.address = f"127.0.0.1:{self.settings['PLYWARD_PORT']}"
        self.client = Client(self.address)

    def compose(self, *arguments):
        command = [*shlex.split(os.environ["PLYWARD_COMPOSE"]), "-p", self.project, *arguments]
        subprocess.run(command, cwd=ROOT / "deploy", env=os.environ | self.settings, check=True)

    def containers(self, service=None):
        labels = [f"com.docker.compose.project={self.project}"]
        labels += [f"com.docker.compose.service={service}"] if service else []
        return self.engine.containers.list(filters={"label": labels})

    def container(self, service):
        return self.containers(service)[0]

    def host_of(self, container):
        return container.attrs["NetworkSettings"]["Networks"][f"{self.project}_cluster"][
            "IPAddress"
        ]


def workers(client):
    try:
        return list(client.status(timeout=5).workers)
    except UnavailableError:
        return []


def solves(client):
    answer = client.best_move(
        "connect4", "226744515337", time=60, skip_cache=True, timeout=PATIENCE
    )
    return answer.evaluation.score == 7


@pytest.fixture(scope="module")
def started():
    if "PLYWARD_COMPOSE" not in os.environ:
        pytest.skip("set PLYWARD_COMPOSE, for example to 'docker compose', to test the cluster")
    cluster = Cluster(pytest.importorskip("docker").from_env())
    try:
        cluster.compose("up", "--detach")
        yield cluster
        assert cluster.container("server").attrs["RestartCount"] == 0
    finally:
        cluster.client.close()
        cluster.compose("--profile=two-servers", "down", "--volumes", "--timeout=5")
        cluster.engine.images.remove(cluster.project, noprune=True)


@pytest.fixture
def cluster(started):
    wait_until(lambda: len(workers(started.client)) == 2, PATIENCE)
    return started


def test_it_comes_up_healthy_and_compiles_nothing(cluster):
    assert solves(cluster.client)
    assert cluster.client.status().cache == CACHE_STATE_REDIS
    wait_until(lambda: [c.health for c in cluster.containers()] == ["healthy"] * 5, PATIENCE)
    for container in cluster.containers():
        assert b"compiling" not in container.logs()
        assert container.exec_run("id -u").output != b"0\n"
        assert container.attrs["HostConfig"]["Memory"] > 0
        assert container.attrs["HostConfig"]["RestartPolicy"]["Name"] == "unless-stopped"
    with urllib.request.urlopen(
        f"http://127.0.0.1:{cluster.settings['PLYWARD_METRICS_PORT']}"
    ) as page:
        assert b"plyward_workers 2.0" in page.read()
    with urllib.request.urlopen(
        f"http://127.0.0.1:{cluster.settings['PLYWARD_HTTP_PORT']}"
    ) as page:
        assert b"Plyward playground" in page.read()


def test_only_the_server_is_published_and_the_rest_needs_secrets(cluster):
    published = [
        (container.labels["com.docker.compose.service"], binding["HostIp"])
        for container in cluster.containers()
        for bindings in container.ports.values()
        for binding in bindings or ()
    ]
    assert published == [("server", "127.0.0.1")] * 3
    assert cluster.engine.networks.get(f"{cluster.project}_cluster").attrs["Internal"]
    assert b"NOAUTH" in cluster.container("redis").exec_run("redis-cli ping").output
    ask = "import ray; ray._raylet.GcsClient(address='head:6379').get_all_node_info(timeout=5)"
    for token, is_let_in in (("$(cat /secrets/ray/token)", True), ("wrong", False)):
        script = f'RAY_AUTH_MODE=token RAY_AUTH_TOKEN={token} timeout 30 python -c "{ask}"'
        assert (
            cluster.container("worker").exec_run(["sh", "-c", script]).exit_code == 0
        ) == is_let_in


def test_the_load_test_passes(cluster):
    report = load_test(cluster.address, "--rate=20", "--seconds=5", "--timeout=60")
    assert report["right"] == report["sent"] == 100


def test_a_second_server_shares_the_workers_and_the_cache(cluster):
    cluster.compose("up", "--detach", "--no-deps", "second-server")
    with Client(f"127.0.0.1:{cluster.settings['PLYWARD_SECOND_PORT']}") as second:
        wait_until(lambda: len(workers(second)) == 2, PATIENCE)
        assert {w.name for w in workers(second)} == {w.name for w in workers(cluster.client)}
        assert not cluster.client.best_move("tictactoe", "a1 b2").stats.cache_hit
        wait_until(lambda: second.best_move("tictactoe", "a1 b2").stats.cache_hit)
        updates = second.watch_best_move("connect4", algorithm="uct", time=3, parallelism=1)
        next(updates)
        wait_until(lambda: sum(worker.foreign_parts for worker in workers(cluster.client)) == 1)
        cluster.compose("stop", "second-server")
        assert list(updates)[-1].stop_reason == STOP_REASON_TIME  # it drained
    assert solves(cluster.client)


def test_workers_are_added_and_a_lost_node_is_made_up_for(cluster):
    cluster.compose("up", "--detach", "--no-deps", "--no-recreate", "--scale=worker=3", "worker")
    wait_until(lambda: len(workers(cluster.client)) == 3, PATIENCE)
    options = {"algorithm": "uct", "iterations": 9_000_000, "parallelism": 3}
    with ThreadPoolExecutor() as threads:
        search = threads.submit(cluster.client.best_move, "connect4", **options)
        busy = wait_until(lambda: [w.host for w in workers(cluster.client) if w.parts])
        next(c for c in cluster.containers("worker") if cluster.host_of(c) in busy).remove(
            force=True
        )
        assert search.result().stats.iterations == 9_000_000
    assert len(workers(cluster.client)) == 2


def test_the_head_is_restarted(cluster):
    old = {worker.name for worker in workers(cluster.client)}
    cluster.container("head").restart(timeout=0)
    assert solves(cluster.client)
    wait_until(lambda: len({w.name for w in workers(cluster.client)} - old) == 2, PATIENCE)
    assert solves(cluster.client)


def test_redis_is_stopped_and_started(cluster):
    redis = cluster.container("redis")
    redis.stop(timeout=0)
    wait_until(lambda: cluster.client.status().cache == CACHE_STATE_REDIS_UNREACHABLE)
    assert cluster.client.best_move("tictactoe", "c3").move == "b2"
    redis.start()
    wait_until(lambda: cluster.client.status().cache == CACHE_STATE_REDIS, PATIENCE)
