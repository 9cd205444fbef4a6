"""QUBO, Ising and max-cut, against exhaustive search."""

import itertools

import numpy as np
import pytest

from plyward_engine.conformance import finish
from plyward_engine.optimize.binary.problem import Domain, QuadraticProblem
from plyward_engine.optimize.binary.search import QuadraticSearch
from plyward_engine.optimize.restarts import Plan
from plyward_engine.optimize.schedule import Annealing


def solve(problem, iterations=200_000, slice_size=100_000):
    return finish(QuadraticSearch(problem, Annealing(), Plan(1, iterations)), slice_size)


def values_of(domain, rows, columns, values, assignments):
    left, right = assignments[..., rows], assignments[..., columns]
    if domain is Domain.CUT:
        return (left != right) @ values
    return np.where(rows == columns, left, left * right) @ values


@pytest.mark.parametrize("domain", Domain)
@pytest.mark.parametrize("seed", range(12))
def test_the_best_few_agree_with_exhaustive_search(domain, seed):
    generator, size, maximize = np.random.default_rng(seed), 1 + seed, seed % 3 == 0
    entries = (
        *generator.integers(size, size=(2, 1 + 9 * (seed % 5))),
        generator.normal(size=1 + 9 * (seed % 5)),
    )
    problem = QuadraticProblem.of(domain, *entries, size=size, solutions=6, maximize=maximize)
    everything = np.array(list(itertools.product([problem.low, 1], repeat=size)))
    expected = sorted(values_of(domain, *entries, everything), reverse=maximize)[:6]
    found = solve(problem).solutions
    assert [solution.value for solution in found] == pytest.approx(expected)
    assert values_of(domain, *entries, np.array([each.parts for each in found])) == pytest.approx(
        expected
    )
    assert len(set(found)) == len(found)


def test_temperatures_follow_the_scale_of_the_problem():
    problem = QuadraticProblem.of(Domain.SPIN, range(100), range(100), [0.001] * 100)
    assert solve(problem).value == pytest.approx(-0.1)


def test_small_costs_still_count_beside_large_penalties():
    """Choose one of each five, at least cost."""
    costs = np.random.default_rng(0).random((8, 5))
    matrix = np.kron(np.eye(8), 3 * (np.ones((5, 5)) - 2 * np.eye(5))) + np.diag(costs.ravel())
    problem = QuadraticProblem.of(Domain.BINARY, *matrix.nonzero(), matrix[matrix.nonzero()])
    assert solve(problem, 3_000_000).value == pytest.approx(costs.min(1).sum() - 3 * 8)


def spin_glass(**options):
    generator = np.random.default_rng(0)
    ends, weights = generator.integers(500, size=(2, 2000)), generator.normal(size=2000)
    return QuadraticProblem.of(Domain.SPIN, *ends, weights, size=500, **options)


def test_a_warm_start_is_never_made_worse():
    good = solve(spin_glass(), 5_000_000)
    assert solve(spin_glass(), 1000).value > good.value
    assert solve(spin_glass(start=good.point), 1000).value <= good.value


@pytest.mark.parametrize("limit", [1, 63, 777, 100_000])
def test_slicing_changes_nothing_and_the_limit_is_kept(limit):
    searches = [
        QuadraticSearch(spin_glass(solutions=3), Annealing(), Plan(1, limit)) for _ in range(2)
    ]
    assert finish(searches[0], 1) == finish(searches[1], 10**6)
    assert searches[0].iterations == limit


def test_a_given_schedule_counts_sweeps():
    given = Annealing(initial_temperature=100, cooling_rate=0.95, min_temperature=1e-6)
    assert finish(QuadraticSearch(spin_glass(), given, Plan(runs=range(1)))).runs[0].steps == 360
