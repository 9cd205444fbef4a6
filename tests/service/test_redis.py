"""What Redis carries, and that the service does without it."""

import itertools
import os
import sys
from pathlib import Path

import pytest

from plyward.v1.common_pb2 import (
    CACHE_STATE_MEMORY,
    CACHE_STATE_REDIS,
    CACHE_STATE_REDIS_UNREACHABLE,
)
from tests.harness import Redis, Server, wait_until

HARD = "32751571231557"  # lost, with a score of -3


def test_answers_and_table_entries_outlive_a_server(redis):
    games, options = ("2416615552", "1616621455211"), ("--workers=1", f"--redis={redis.url}")
    with Server(*options) as first:
        solved = [first.client.best_move("connect4", moves, time=60) for moves in games]
    later = [
        [*moves, *answer.candidates[0].line[:2]]
        for moves, answer in zip(games, solved, strict=True)
    ]
    with Server(*options) as fresh:
        client = fresh.client
        assert client.best_move("connect4", games[0]).stats.cache_hit
        board = "/".join(client.inspect_position("connect4", later[1]).rows)
        for position, score in (({"moves": later[0]}, 4), ({"start": board}, 6)):
            helped = client.best_move("connect4", time=60, **position)
            alone = client.best_move("connect4", seed=0, iterations=10**9, **position)
            assert helped.evaluation.score == alone.evaluation.score == score
            assert not helped.stats.cache_hit
            assert helped.stats.iterations <= alone.stats.iterations / 2


def test_without_redis_the_cache_is_in_memory_and_says_so():
    with Server("--workers=1", env={"PATH": str(Path(sys.executable).parent)}) as server:
        assert server.client.status().cache == CACHE_STATE_MEMORY
        assert "kept in memory" in server.log_text()
        hits = [server.client.best_move("connect4", HARD, time=t).stats.cache_hit for t in (50, 60)]
        assert hits == [False, True]


def test_a_private_redis_is_used_when_one_is_installed(needs, client):
    needs("redis-server")
    assert client.status().cache == CACHE_STATE_REDIS


@pytest.fixture(scope="module")
def rig(needs):
    needs("redis-server")
    with Redis() as redis, Server("--workers=1", f"--redis={redis.url}") as server:
        yield redis, server.client


BUDGETS = itertools.count(30)


def solve(client):
    """With a new budget each time, only Redis can have the answer."""
    answer = client.best_move("connect4", HARD, time=next(BUDGETS), timeout=20)
    assert answer.evaluation.score == -3
    return answer.stats.cache_hit


def test_skip_cache_leaves_redis_alone(rig):
    redis, client = rig
    redis.client.flushall()
    redis.client.config_resetstat()
    client.best_move("connect4", HARD, time=60, skip_cache=True)
    assert not {"cmdstat_mget", "cmdstat_set"} & redis.client.info("commandstats").keys()


@pytest.mark.parametrize("fault", ["killed", "frozen"])
def test_redis_goes_away_and_comes_back(rig, fault):
    redis, client = rig
    redis.kill() if fault == "killed" else redis.process.suspend()
    assert not any(solve(client) for _ in range(3))
    wait_until(lambda: client.status().cache == CACHE_STATE_REDIS_UNREACHABLE)
    redis.start() if fault == "killed" else redis.process.resume()
    wait_until(lambda: solve(client))


def test_redis_is_flushed_or_full(rig):
    redis, client = rig
    redis.client.flushall()
    redis.client.config_set("maxmemory", 1)
    assert not any(solve(client) for _ in range(3))
    redis.client.config_set("maxmemory", 0)
    wait_until(lambda: solve(client))


@pytest.mark.parametrize("garbage", ["noise", "one bit", "another key's", "a list"])
def test_garbage_in_redis_is_a_miss(rig, garbage):
    redis, client = rig
    client.best_move("connect4", "4", iterations=next(BUDGETS) * 1000)
    wait_until(lambda: solve(client))
    values = {key: redis.client.get(key) for key in redis.client.scan_iter(_type="string")}
    others = [*list(values.values())[1:], next(iter(values.values()))]
    for (key, value), other in zip(values.items(), others, strict=True):
        redis.client.delete(key)
        if garbage == "a list":
            redis.client.rpush(key, value)
        else:
            flipped = value[:-1] + bytes([value[-1] ^ 1])
            spoiled = {"noise": os.urandom(len(value)), "one bit": flipped, "another key's": other}
            redis.client.set(key, spoiled[garbage])
    assert not solve(client)
    wait_until(lambda: solve(client))
