"""Minimize over gRPC."""

import itertools
import math

import numpy as np
import pytest
from scipy import sparse

from plyward import Client, InvalidRequestError, PlywardError, Variable, quadratic, registered, tour
from plyward.v1 import common_pb2
from plyward.v1.common_pb2 import STOP_REASON_STEP_LIMIT, STOP_REASON_TARGET
from tests.harness import ROOT, Server
from tests.problems import installed_objectives, is_certified, nist_fits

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


def test_vectors_integers_constraints_and_columns(client):
    variables = {"a": Variable(0, 10, size=2), "n": Variable(integer=True)}
    t = np.arange(100.0)
    answer = client.minimize(
        "sum((y - a[0] - a[1]*t)^2) + (n - 2.4)^2",
        variables,
        start={"a": [1, 1]},
        constraints=["a[0] <= 2", "n > 2"],
        data={"t": t, "y": 2 + t / 2},
        iterations=1_000_000,
    )
    assert dict(answer.point) == pytest.approx({"a[0]": 2, "a[1]": 0.5, "n": 3})
    assert answer.feasible
    assert answer.history[-1].value == answer.value


def test_a_search_that_meets_no_constraint_says_so(client):
    answer = client.minimize("x", {"x": (0, 1)}, constraints=["x >= 3"], target=5, time=0.1)
    assert (answer.feasible, answer.violation, round(answer.point["x"], 9)) == (False, 2, 1)
    assert answer.stop_reason != STOP_REASON_TARGET


def test_every_nist_fit_reaches_its_certified_sum_from_the_far_start(client, data):
    for name, model, options, certified in nist_fits():
        answer = client.minimize(
            model, target=max(certified * (1 + 5e-7), 1e-21), time=20, **options
        )
        assert is_certified(answer.value, certified), name


def test_sparse_and_dense_quadratics_agree(client):
    matrix = np.random.default_rng(0).integers(-9, 9, (12, 12))
    entries = {(row, column): matrix[row, column] for row, column in np.ndindex(12, 12)}
    every = np.array(list(itertools.product([0, 1], repeat=12)))
    best = sorted(np.einsum("ai,ij,aj->a", every, matrix, every))[:3]
    for form in (matrix, sparse.csr_array(matrix), entries):
        answer = client.minimize(quadratic("binary", form, solutions=3), parallelism=2, time=0.2)
        assert [solution.value for solution in answer.solutions] == best
        assert answer.value == answer.assignment @ matrix @ answer.assignment == best[0]


def test_a_million_spins_stream_their_progress(client):
    size = 1_000_000
    chain = sparse.diags_array([np.ones(size - 1)], offsets=[1])
    *progress, answer = client.watch_minimize(quadratic("spin", chain), iterations=300 * size)
    spins = np.array(answer.assignment)
    assert answer.value == spins[1:] @ spins[:-1] < -0.8 * size
    assert progress
    assert not progress[-1].assignment


def test_a_hundred_thousand_cities(client):
    points = np.random.default_rng(0).random((100_000, 2))
    answer = client.minimize(tour(points), iterations=300_000, parallelism=1)
    route = points[np.array(answer.order)]
    assert len(set(answer.order)) == len(points)
    assert answer.value == pytest.approx(np.linalg.norm(route - np.roll(route, 1, 0), axis=1).sum())
    assert answer.value < 1.06 * 0.7124 * math.sqrt(len(points))  # the limit for uniform points


def test_a_one_way_tour_runs_the_right_way(client):
    matrix = [[math.inf, 9, 1.5], [1, math.inf, 9], [9, 1, math.inf]]
    answer = client.minimize(tour(matrix=matrix), time=0.1)
    assert (answer.order, answer.value) == ([0, 2, 1], 3.5)


@pytest.mark.parametrize(
    "objective",
    [
        tour(np.random.default_rng(0).random((200, 2))),
        quadratic("spin", np.random.default_rng(0).normal(size=(90, 90))),
    ],
)
def test_a_seed_fixes_a_tour_or_an_assignment(client, objective):
    options = {"seed": 1, "iterations": 20_000, "skip_cache": True}
    with Client(workers=1) as alone:
        one, two = (each.minimize(objective, **options) for each in (alone, client))
    assert (one.value, one.order, one.assignment) == (two.value, two.order, two.assignment)


@pytest.mark.parametrize(
    ("objective", "options", "field"),
    [
        ("x", {"constraints": ["x + 1"]}, "formula.constraints[0]"),
        ("x", {"data": {"x": [1]}}, "formula.columns[0].name"),
        ("x", {"data": {"t": [1, math.nan]}}, "formula.columns[0].values[1]"),
        ("x", {"start": {"x": [1, 2]}}, "formula.variables[0].starts"),
        ("x", {"algorithm": "cma_es", "trace": True}, "trace"),
        (registered("os.system"), {}, "formula.registered"),
        (quadratic("spin", {(0, -1): 1}), {}, "quadratic.columns[0]"),
        (quadratic("spin", {(10**6, 0): 1}), {}, "quadratic.rows[0]"),
        (quadratic("spin", {(0, 1): math.inf}), {}, "quadratic.values[0]"),
        (quadratic("spin", {(0, 1): 1}, start=[0, 1]), {}, "quadratic.start[0]"),
        (quadratic("spin", {}), {}, "quadratic.values"),
        (quadratic("spin", [[1]]), {"algorithm": "cma_es"}, "algorithm"),
        (tour(), {}, "tour"),
        (tour([(0, math.nan)]), {}, "tour.points[0]"),
        (tour([(0, 0), (1, 1)], start=[1, 1]), {}, "tour.start"),
        (tour(tsplib="hello"), {}, "tour.tsplib"),
    ],
)
def test_bad_objectives_are_refused_by_field(client, objective, options, field):
    variables = {"x": None} if field.startswith(("formula", "trace")) else None
    with pytest.raises(InvalidRequestError) as caught:
        client.minimize(objective, variables, **options)
    assert caught.value.field == field


def test_registered_objectives():
    targets = {name: f"tests.service.objectives:{name}" for name in ("bowl", "slow", "broken")}
    with (
        installed_objectives(**targets) as folder,
        Server(
            "--workers=1", "--games=tictactoe", env={"PYTHONPATH": f"{folder}:{ROOT}"}
        ) as server,
    ):
        minimize, variables = server.client.minimize, {"x": Variable(size=3)}
        assert server.client.capabilities().objectives == sorted(targets)
        answer = minimize(
            registered("bowl"), variables, constraints=["sum(x) <= 3"], iterations=5000
        )
        assert answer.value == pytest.approx(3)
        assert answer.stats.iterations == 5000
        # A call that outlasts several pulses does not get its worker replaced.
        answer = minimize(registered("slow"), variables, iterations=1)
        assert (answer.value, answer.stats.degraded) == (answer.point["x[0]"], False)
        with pytest.raises(PlywardError, match="internal error"):
            minimize(registered("broken"), variables)
        assert "a secret" in server.log_text()


def test_an_easy_formula_stops_before_its_time_is_up(client):
    answer = client.minimize("(x-3)^2", {"x": (-10, 10)}, time=5)
    assert (answer.stop_reason, answer.value) == (common_pb2.STOP_REASON_CONVERGED, 0)
