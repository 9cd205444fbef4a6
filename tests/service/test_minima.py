"""Minimize over gRPC."""

import math

import pytest

from plyward.v1.common_pb2 import STOP_REASON_STEP_LIMIT, STOP_REASON_TARGET

BUMPY = ("sin(5*x) + x^2/9 + cos(3*y) + y^2/9", {"x": (-9, 9), "y": (-9, 9)})


def test_a_minimum_and_the_value_at_its_point(client):
    answer = client.minimize("x*log(x)", {"x": (-1, 2)})
    x = answer.point["x"]
    assert answer.feasible
    assert answer.value == pytest.approx(x * math.log(x), abs=1e-15)
    assert answer.value == pytest.approx(-0.367879, abs=1e-6)


def test_a_target_stops_the_search(client):
    answer = client.minimize("4 - x^2", {"x": (-9, 9)}, maximize=True, target=3.5, time=100)
    assert answer.stop_reason == STOP_REASON_TARGET
    assert 3.5 <= answer.value <= 4


def test_hill_climbing_says_when_it_runs_out_of_steps(client):
    schedule = {"algorithm": "hill_climbing", "step": 0.1, "max_steps": 100}
    answer = client.minimize("(x-3)^2", {}, start={"x": -10}, **schedule)
    assert answer.stop_reason == STOP_REASON_STEP_LIMIT
    assert answer.point["x"] == pytest.approx(0, abs=1e-9)


def test_an_annealing_trace(client):
    schedule = {
        "initial_temperature": 100,
        "cooling_rate": 0.95,
        "step": 1,
        "min_temperature": 1e-6,
    }
    answer = client.minimize("(x-3)^2", {}, start={"x": 0}, trace=True, **schedule)
    first, last = answer.trace[0], answer.trace[-1]
    assert (first.iteration, first.point["x"], first.value, first.temperature) == (0, 0, 9, 100)
    assert last.iteration == answer.runs[0].steps == 360


def test_restarts_are_spread_over_workers_and_merge_to_the_same_answer(client):
    options = {"restarts": 8, "seed": 3, "iterations": 10**9, "skip_cache": True}
    one, two = (client.minimize(*BUMPY, parallelism=count, **options) for count in (1, 2))
    assert (one.stats.workers, two.stats.workers) == (1, 2)
    assert (one.value, one.point, one.runs) == (two.value, two.point, two.runs)
    assert len({run.start["x"] for run in two.runs}) == 8


def test_only_a_seeded_minimum_is_cached(client):
    assert not any(client.minimize(*BUMPY, iterations=999).stats.cache_hit for _ in range(2))
    seeded = [client.minimize(*BUMPY, iterations=999, seed=1).stats.cache_hit for _ in range(2)]
    assert seeded == [False, True]


def test_the_reported_seed_reproduces_an_answer(client):
    first = client.minimize(*BUMPY, iterations=500)
    assert client.minimize(*BUMPY, iterations=500, seed=first.seed).point == first.point
