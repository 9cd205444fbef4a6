"""What ten times the variables, rows or cities does to the time of a step, and to memory.

A step is an evaluation, one of 200 sweeps from hot to cold, or a kick. Memory is the peak that
NumPy and Python allocate while the problem is prepared and searched. Twelve allows for the larger
problem falling out of the processor's cache.
"""

import time
import tracemalloc

import numpy as np

from benchmarks.figures import Figure, timed
from plyward_engine.optimize.binary.problem import Domain, QuadraticProblem
from plyward_engine.optimize.binary.search import QuadraticSearch
from plyward_engine.optimize.continuous.methods import Method
from plyward_engine.optimize.continuous.minimizer import Minimizer
from plyward_engine.optimize.continuous.problem import FormulaProblem
from plyward_engine.optimize.continuous.variables import Variable
from plyward_engine.optimize.restarts import Plan
from plyward_engine.optimize.schedule import Annealing
from plyward_engine.optimize.tours.distances import Metric
from plyward_engine.optimize.tours.problem import TourProblem
from plyward_engine.optimize.tours.search import TourSearch

SECONDS = 3
RANDOM = np.random.default_rng(0)
PLAN = Plan(seconds=SECONDS)


def variables(size):
    problem = FormulaProblem.of("sum(x^2 - 10*cos(2*pi*x - 1))", [Variable("x", -5, 5, size=size)])
    return Minimizer(problem, Method.PORTFOLIO, PLAN), 1


def rows(size):
    t = RANDOM.random(size)
    columns = [("t", t), ("y", 3 * np.exp(-2 * t) + RANDOM.normal(0, 0.1, size))]
    problem = FormulaProblem.of("y ~ a*exp(-b*t)", [Variable("a"), Variable("b")], (), columns)
    return Minimizer(problem, Method.PORTFOLIO, PLAN), 1


def spins(size):
    ends = RANDOM.integers(size, size=(2, 3 * size))
    problem = QuadraticProblem.of(Domain.SPIN, *ends, RANDOM.normal(size=3 * size))
    return QuadraticSearch(problem, Annealing(max_steps=200), Plan(runs=range(1))), size


def cities(size):
    problem = TourProblem.of(Metric.REAL, RANDOM.random((size, 3)) * [1, 1, 0])
    return TourSearch(problem, Annealing(), PLAN), 1


SIZES = (variables, 200), (rows, 100_000), (spins, 10_000), (spins, 100_000), (cities, 10_000)


def step_seconds(search, iterations_in_a_step):
    began = time.perf_counter()
    while not search.stop_reason and time.perf_counter() < began + SECONDS:
        search.advance(search.iterations // 100 + 64)
    return (time.perf_counter() - began) / search.iterations * iterations_in_a_step


def costs(make, size):
    preparing, made = timed(make, size)
    seconds = step_seconds(*made)
    tracemalloc.start()
    step_seconds(*make(size))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return np.array([seconds, peak, preparing])


def measure():
    for make, size in SIZES:
        step_seconds(*make(size // 10))  # loads the kernels
        small, large = costs(make, size), costs(make, 10 * size)
        name, ratios = f"{10 * size:,} {make.__name__} over {size:,}", large / small
        detail = f"{1e6 * large[0]:,.1f} µs, after {large[2]:.2f} s to prepare"
        yield Figure(f"{name}, a step", ratios[0], detail, at_most=12)
        yield Figure(f"{name}, memory", ratios[1], f"{large[1] / 1e6:.0f} MB", at_most=10.5)
