"""Shifted Rastrigin-10 through gRPC on one worker, beside SciPy's dual_annealing.

Every trial has a new shift, so the service has never seen the formula. SciPy's objective is
compiled with Numba beforehand.
"""

import statistics

import numba
import numpy as np
from scipy.optimize import dual_annealing

from benchmarks.figures import Figure, timed
from tests.harness import Server

SIZE, BOUND, TARGET, TRIALS = 10, 5.12, 1e-6, 21
VARIABLES = {f"x{index}": (-BOUND, BOUND) for index in range(SIZE)}


@numba.njit
def rastrigin(point, shift):
    total = 10.0 * len(point)
    for index in range(len(point)):
        offset = point[index] - shift[index]
        total += offset * offset - 10 * np.cos(2 * np.pi * offset)
    return total


def formula(shift):
    terms = (f"(x{i}{-s:+})^2 - 10*cos(2*pi*(x{i}{-s:+}))" for i, s in enumerate(shift.tolist()))
    return f"{10 * SIZE} + {' + '.join(terms)}"


def scipy_run(shift, **options):
    return dual_annealing(rastrigin, list(VARIABLES.values()), args=(shift,), **options)


def measure():
    random = np.random.default_rng()
    rastrigin(np.zeros(SIZE), np.zeros(SIZE))
    our_times, their_times, our_rates, their_rates = [], [], [], []
    with Server("--workers=1") as server:
        minimize = server.client.minimize
        for _ in range(TRIALS):
            shift, other = random.uniform(-2, 2, (2, SIZE))
            seconds, answer = timed(minimize, formula(shift), VARIABLES, target=TARGET)
            assert (
                rastrigin(np.array([answer.point[name] for name in VARIABLES]), shift) < 2 * TARGET
            )
            our_times.append(seconds)
            their_times.append(timed(scipy_run, shift, callback=lambda _, f, __: f <= TARGET)[0])
            seconds, answer = timed(minimize, formula(other), VARIABLES, iterations=5_000_000)
            our_rates.append(answer.stats.iterations / seconds)
            seconds, result = timed(scipy_run, other)
            their_rates.append(result.nfev / seconds)
    ours, theirs = statistics.median(our_rates), statistics.median(their_rates)
    detail = f"{ours:,.0f} against {theirs:,.0f}"
    yield Figure("evaluations a second, times SciPy", ours / theirs, detail, at_least=100)
    ours, theirs = statistics.median(our_times), statistics.median(their_times)
    detail = f"{1e3 * ours:.1f} ms against {1e3 * theirs:.0f} ms"
    yield Figure("times sooner to 1e-6", theirs / ours, detail, at_least=10)
