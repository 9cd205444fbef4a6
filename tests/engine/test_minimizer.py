import itertools
import math
import random

import numpy as np
import pytest
from scipy import optimize

from plyward_engine.conformance import finish
from plyward_engine.optimize.continuous.hill_climbing import HillClimbing
from plyward_engine.optimize.continuous.methods import Method
from plyward_engine.optimize.continuous.minimizer import Minimizer
from plyward_engine.optimize.continuous.problem import FormulaProblem
from plyward_engine.optimize.continuous.variables import Variable
from plyward_engine.optimize.restarts import Plan
from plyward_engine.optimize.schedule import Annealing
from plyward_engine.resumable import StopReason

ONCE = Plan(runs=range(1))
TEXTBOOK = Annealing(initial_temperature=100, cooling_rate=0.95, step=1, min_temperature=1e-6)


def parabola(start):
    return FormulaProblem.of("(x-3)^2", [Variable("x", start=start)])


def self_tuned(expression, bounds, limit=300_000, seed=0, method=Method.PORTFOLIO, **options):
    variables = [Variable(name, *ends) for name, ends in bounds.items()]
    return Minimizer(FormulaProblem.of(expression, variables, **options), method, Plan(seed, limit))


@pytest.mark.parametrize(
    ("start", "end", "steps", "reason"),
    [(0.04, 3.04, 30, StopReason.CONVERGED), (-10, 0, 100, StopReason.STEP_LIMIT)],
)
def test_textbook_hill_climbing(start, end, steps, reason):
    search = Minimizer(parabola(start), HillClimbing(0.1, 100), ONCE, trace=True)
    minimum = finish(search, 3)
    assert minimum.point == pytest.approx((end,), abs=1e-9)
    assert (minimum.runs[0].steps, search.stop_reason) == (steps, reason)
    assert [row.iteration for row in minimum.trace] == list(range(steps + 1))
    expected = [start + 0.1 * step for step in range(steps + 1)]
    assert [row.point[0] for row in minimum.trace] == pytest.approx(expected, abs=1e-9)


def test_textbook_annealing_follows_its_schedule_and_returns_the_best_point():
    ends_at_its_best = []
    for seed in range(10):
        minimum = finish(Minimizer(parabola(0), TEXTBOOK, Plan(seed, runs=range(1)), trace=True), 7)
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
    trace = finish(Minimizer(parabola(3), steady, ONCE, trace=True)).trace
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


@pytest.mark.parametrize(
    "method", [Annealing(), TEXTBOOK, HillClimbing(), HillClimbing(0.1, 20), Method.CMA_ES]
)
def test_a_restart_does_not_depend_on_its_batch(method):
    problem = FormulaProblem.of(
        "sin(5*x) + x^2/9 + cos(y)", [Variable("x", -9, 9), Variable("y", -9, 9)]
    )

    def runs(first, count):
        return finish(Minimizer(problem, method, Plan(5, runs=range(first, first + count)))).runs

    assert runs(0, 8) == runs(0, 3) + runs(3, 5)
    assert len({run.start for run in runs(0, 8)}) == 8


@pytest.mark.parametrize("method", Method)
@pytest.mark.parametrize("limit", [20_000, 300_000])
def test_each_method_alone_solves_a_coupled_problem_with_an_active_bound(method, limit):
    bounds = {"x": (-5, 5), "y": (-5, 5), "z": (2, 5)}
    minimum = finish(
        self_tuned("cosh(x - y) + 9*abs(x + y - 2)^3 + z", bounds, limit, method=method)
    )
    assert minimum.point == pytest.approx((1, 1, 2), abs=1e-3)


def test_the_portfolio_solves_rotated_rastrigin():
    rotation = np.linalg.qr(np.random.default_rng(0).normal(size=(10, 10)))[0].tolist()
    z = [f"sum({row}*(x - 1))" for row in rotation]
    text = "+".join(f"{each}^2 + 10 - 10*cos(2*pi*{each})" for each in z)
    search = self_tuned(text, {"x": (-5, 5, None, False, 10)}, 5_000_000, target=1e-6)
    assert finish(search).point == pytest.approx([1] * 10, abs=1e-3)


def test_cma_learns_only_the_diagonal_of_many_variables():
    text = f"sum({np.logspace(0, 3, 150).tolist()} * abs(x - 1))"
    search = self_tuned(
        text, {"x": (-5, 5, None, False, 150)}, 10**6, method=Method.CMA_ES, target=1e-3
    )
    assert finish(search).value <= 1e-3


FREE, WHOLE = (), (0, 100, None, True)


@pytest.mark.parametrize(
    ("expression", "bounds", "constraints", "value"),
    [
        ("x + y", {"x": FREE, "y": FREE}, ["x^2 + y^2 == 1"], -math.sqrt(2)),
        ("x", {"x": FREE}, ["x >= 0"], 0),
        ("x^3", {"x": FREE}, ["-2 <= x <= 5"], -8),
        ("-3*x - 5*y", {"x": (0,), "y": (0,)}, ["x <= 4", "2*y <= 12", "3*x + 2*y <= 18"], -36),
        ("1e-9*(x^2 + y^2)", {"x": FREE, "y": FREE}, ["1e6*x + 1e6*y = 2e6"], 2e-9),
        ("sum(x*log(x))", {"x": (0, 1, None, False, 8)}, ["sum(x) == 1"], -math.log(8)),
        ("sum((x - [3, 1, 2])^2)", {"x": (-9, 9, None, False, 3)}, ["x[1:] >= x[:-1]"], 2),
        ("-n", {"n": WHOLE}, ["n < 7"], -6),
        ("n + m", {"n": WHOLE, "m": WHOLE}, ["n*m == 391"], 40),
        ("(n - 123456.4)^2", {"n": (-math.inf, math.inf, None, True)}, [], 0.16),
        ("(n - 2.6)^2 + (x - n/7)^2", {"n": (0.5, 9.5, None, True), "x": FREE}, ["x <= 1"], 0.16),
        (  # Hock and Schittkowski's problem 71
            "x[0]*x[3]*sum(x[:3]) + x[2]",
            {"x": (1, 5, None, False, 4)},
            ["prod(x) >= 25", "sum(x^2) == 40"],
            17.0140173,
        ),
        (  # g06 of Liang and others, whose feasible region is a thin crescent
            "(x - 10)^3 + (y - 20)^3",
            {"x": (13, 100), "y": (0, 100)},
            ["(x - 5)^2 + (y - 5)^2 >= 100", "(x - 6)^2 + (y - 5)^2 <= 82.81"],
            -6961.81387558,
        ),
        (  # a pressure vessel, whose plates come in sixteenths of an inch
            "0.6224*a/16*r*h + 1.7781*b/16*r^2 + 3.1661*(a/16)^2*h + 19.84*(a/16)^2*r",
            {"a": WHOLE, "b": WHOLE, "r": (10, 200), "h": (10, 200)},
            ["0.0193*r <= a/16", "0.00954*r <= b/16", "pi*r^2*h + 4/3*pi*r^3 >= 1296000"],
            6059.714335,
        ),
    ],
)
def test_constrained_and_integer_minima(expression, bounds, constraints, value):
    (best,) = finish(self_tuned(expression, bounds, 10**6, constraints=constraints)).solutions
    assert best.violation == 0
    assert best.value == pytest.approx(value, rel=1e-7, abs=1e-13)


@pytest.mark.parametrize("seed", range(5))
def test_linear_programs_and_knapsacks_agree_with_scipy(seed):
    generator = np.random.default_rng(seed)
    gains, loads = generator.integers(1, 50, 12), generator.integers(1, 50, (3, 12))
    limits = loads.sum(1) // 3
    constraints = [
        f"sum({row.tolist()}*x) <= {most}" for row, most in zip(loads, limits, strict=True)
    ]
    for is_whole in (False, True):
        expected = optimize.linprog(-gains, loads, limits, bounds=(0, 1), integrality=int(is_whole))
        bounds = {"x": (0, 1, None, is_whole, 12)}
        search = self_tuned(
            f"sum({gains.tolist()}*x)", bounds, constraints=constraints, maximize=True
        )
        minimum = finish(search)
        assert minimum.value == pytest.approx(-expected.fun, rel=1e-7)
        assert (loads @ minimum.point <= limits * (1 + 1e-14)).all()


def test_with_no_feasible_point_the_nearest_is_given_with_its_violation():
    (best,) = finish(self_tuned("x", {"x": (-9, 9)}, constraints=["x >= 3", "x <= 1"])).solutions
    assert best.violation == pytest.approx(1, abs=1e-2)
    assert best.violation == max(3 - best.parts[0], best.parts[0] - 1)
