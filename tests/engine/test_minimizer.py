import itertools
import math
import random

import pytest

from plyward_engine.conformance import finish
from plyward_engine.optimize.annealing import Annealing
from plyward_engine.optimize.hill_climbing import HillClimbing
from plyward_engine.optimize.minimizer import Minimizer, Restarts
from plyward_engine.optimize.problem import Problem, Variable
from plyward_engine.resumable import UNLIMITED, StopReason

ONCE = Restarts(0, 1)
TEXTBOOK = Annealing(initial_temperature=100, cooling_rate=0.95, step=1, min_temperature=1e-6)


def parabola(start):
    return Problem.of("(x-3)^2", [Variable("x", start=start)])


def self_tuned(expression, bounds, limit=300_000, seed=0, **options):
    variables = [Variable(name, *ends) for name, ends in bounds.items()]
    return Minimizer(
        Problem.of(expression, variables, **options), Annealing(), Restarts(), seed, limit
    )


@pytest.mark.parametrize(
    ("start", "end", "steps", "reason"),
    [(0.04, 3.04, 30, StopReason.CONVERGED), (-10, 0, 100, StopReason.STEP_LIMIT)],
)
def test_textbook_hill_climbing(start, end, steps, reason):
    search = Minimizer(parabola(start), HillClimbing(0.1, 100), ONCE, 0, UNLIMITED, trace=True)
    minimum = finish(search, 3)
    assert minimum.point == pytest.approx((end,), abs=1e-9)
    assert (minimum.runs[0].steps, search.stop_reason) == (steps, reason)
    assert [row.iteration for row in minimum.trace] == list(range(steps + 1))
    expected = [start + 0.1 * step for step in range(steps + 1)]
    assert [row.point[0] for row in minimum.trace] == pytest.approx(expected, abs=1e-9)


def test_textbook_annealing_follows_its_schedule_and_returns_the_best_point():
    ends_at_its_best = []
    for seed in range(10):
        minimum = finish(Minimizer(parabola(0), TEXTBOOK, ONCE, seed, UNLIMITED, trace=True), 7)
        trace = minimum.trace
        assert minimum.runs[0].steps == trace[-1].iteration == 360
        assert [row.temperature for row in trace] == pytest.approx(
            [100 * 0.95**n for n in range(361)]
        )
        assert all(abs(a.point[0] - b.point[0]) <= 1 for a, b in itertools.pairwise(trace))
        assert minimum.value == min(row.value for row in trace) == (minimum.point[0] - 3) ** 2
        ends_at_its_best.append(trace[-1].value == minimum.value)
    assert not all(ends_at_its_best)


def test_acceptance_gives_the_boltzmann_distribution():
    """At a steady temperature T, the mean of a parabola is T / 2."""
    steady = Annealing(initial_temperature=4, cooling_rate=1 - 1e-15, step=3, max_steps=200_000)
    trace = finish(Minimizer(parabola(3), steady, ONCE, 0, UNLIMITED, trace=True)).trace
    assert 5000 <= len(trace) <= 10_000
    assert trace[-1].iteration == 200_000
    assert sum(row.value for row in trace) / len(trace) == pytest.approx(2, rel=0.06)


@pytest.mark.parametrize(
    ("expression", "bounds", "value"),
    [
        ("-x^2", {"x": (-10, 10)}, -100),
        ("x*log(x)", {"x": (-1, 2)}, -1 / math.e),
        ("100*(y-x^2)^2 + (1-x)^2", {"x": (1, 1), "y": (0, 2)}, 0),
        ("100*(y-x^2)^2 + (1-x)^2", {"x": (), "y": ()}, 0),
        ("1e12*x^2", {"x": (-1, 1)}, 0),
        ("abs(x-1) + abs(y-x-2)", {"x": (), "y": ()}, 0),
        ("(x-12345.678)^2 + (1e6*y-3)^2", {"x": (), "y": (-1e9, 1e9)}, 0),
        ("x + 1/x", {"x": (0,)}, 2),
        ("sqrt(x) + (y-1)^2", {"x": (0, 5), "y": (-1e308, 1e308)}, 0),
        ("7", {"x": (2, 2)}, 7),
    ],
)
def test_self_tuned_minima(expression, bounds, value):
    assert finish(self_tuned(expression, bounds)).value == pytest.approx(value, abs=1e-9)


@pytest.mark.parametrize("scale", [1e-12, 1, 1e12])
def test_temperatures_follow_the_scale_of_the_problem(scale):
    choose = random.Random(0)
    shifts = {f"x{index}": choose.uniform(-2, 2) for index in range(10)}
    terms = (f"({x}-{s})^2 + 10 - 10*cos(2*pi*({x}-{s}))" for x, s in shifts.items())
    bounds = dict.fromkeys(shifts, (-5.12, 5.12))
    search = self_tuned(f"{scale}*({'+'.join(terms)})", bounds, 10**6, target=1e-6 * scale)
    assert finish(search).point == pytest.approx(tuple(shifts.values()), abs=1e-3)
    assert search.stop_reason is StopReason.TARGET


def test_maximising_reports_the_formulas_own_value():
    minimum = finish(self_tuned("5 - (x-2)^2", {"x": (-9, 9)}, maximize=True))
    assert (minimum.value, *minimum.point) == pytest.approx((5, 2))


@pytest.mark.parametrize("limit", [1, 2, 31, 33, 1000, 20_001])
def test_the_evaluation_limit_is_kept_however_it_is_sliced(limit):
    searches = [self_tuned("sin(5*x) + y^2", {"x": (-3, 3), "y": ()}, limit) for _ in range(2)]
    assert finish(searches[0], 1) == finish(searches[1], 10**6)
    assert math.isfinite(searches[0].report().value)
    assert [search.iterations for search in searches] == [limit, limit]


@pytest.mark.parametrize("method", [Annealing(), TEXTBOOK, HillClimbing(), HillClimbing(0.1, 20)])
def test_a_restart_does_not_depend_on_its_batch(method):
    problem = Problem.of("sin(5*x) + x^2/9 + cos(y)", [Variable("x", -9, 9), Variable("y", -9, 9)])

    def runs(first, count):
        return finish(Minimizer(problem, method, Restarts(first, count), 5, UNLIMITED)).runs

    assert runs(0, 8) == runs(0, 3) + runs(3, 5)
    assert len({run.start for run in runs(0, 8)}) == 8
