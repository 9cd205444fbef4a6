"""Time to 1e-6 on six functions, through gRPC on one worker, beside the best peer for each.

Every trial has a new shift (and rotation), so the service has never seen the formula, which is
written out term by term. The peers call a function that Numba has already compiled. They restart
until they reach the target, and fcmaes is tried with two populations. Medians.
"""

import itertools
import math
import statistics
import time

import numba
import numpy as np
import pygmo
from fcmaes import cmaescpp
from scipy.optimize import Bounds, dual_annealing

from benchmarks.figures import Figure, timed
from tests.harness import Server

TARGET, TRIALS, PATIENCE = 1e-6, 21, 0.5
SCHWEFEL_DEPTH = 418.9828872724338


@numba.njit
def rastrigin(z):
    return np.sum(z * z + 10 - 10 * np.cos(2 * np.pi * z))


@numba.njit
def ackley(z):
    bowl, ripples = np.sqrt(np.mean(z * z)), np.mean(np.cos(2 * np.pi * z))
    return 20 + np.e - 20 * np.exp(-0.2 * bowl) - np.exp(ripples)


@numba.njit
def rosenbrock(z):
    return np.sum(100 * (z[1:] - z[:-1] ** 2) ** 2 + (1 - z[:-1]) ** 2)


@numba.njit
def schwefel(z):
    return np.sum(SCHWEFEL_DEPTH - z * np.sin(np.sqrt(np.abs(z))))


@numba.njit
def griewank(z):
    return 1 + np.sum(z * z) / 4000 - np.prod(np.cos(z / np.sqrt(np.arange(1, len(z) + 1))))


def formula(function, z):
    """The same functions as text, given the text of each coordinate."""
    squares = " + ".join(f"{x}^2" for x in z)
    cosines = " + ".join(f"cos(2*pi*{x})" for x in z)
    return {
        rastrigin: f"{10 * len(z)} + {squares} - 10*({cosines})",
        ackley: f"20 + e - 20*exp(-0.2*sqrt(({squares})/{len(z)})) - exp(({cosines})/{len(z)})",
        rosenbrock: " + ".join(
            f"100*({y} - {x}^2)^2 + (1 - {x})^2" for x, y in itertools.pairwise(z)
        ),
        schwefel: " + ".join(f"{SCHWEFEL_DEPTH} - {x}*sin(sqrt(abs({x})))" for x in z),
        griewank: f"1 + ({squares})/4000 - "
        + "*".join(f"cos({x}/sqrt({n}))" for n, x in enumerate(z, 1)),
    }[function]


# The function, its variables, their bound, the largest shift, and whether it is rotated.
PROBLEMS = {
    "Rastrigin-10": (rastrigin, 10, 5.12, 2, False),
    "Ackley-30": (ackley, 30, 32.768, 12, False),
    "Rosenbrock-10": (rosenbrock, 10, 5, 2, False),
    "Schwefel-10": (schwefel, 10, 500, 20, False),
    "Griewank-10": (griewank, 10, 600, 240, False),
    "Rotated Rastrigin-10": (rastrigin, 10, 5.12, 2, True),
}


class Watch:
    """Calls the objective for a peer, and notes when the target is first reached."""

    def __init__(self, objective, size, bound):
        self.objective, self.bounds = objective, ([-bound] * size, [bound] * size)
        self.began, self.seconds = time.perf_counter(), math.inf

    def __call__(self, point):
        value = self.objective(point)
        if value <= TARGET and self.seconds == math.inf:
            self.seconds = time.perf_counter() - self.began
        return value

    def is_over(self, *_):
        return self.seconds < math.inf or time.perf_counter() > self.began + PATIENCE

    def fitness(self, point):
        return [self(point)]

    def get_bounds(self):
        return self.bounds

    def __deepcopy__(self, memo):
        return self


def run_scipy(watch):
    dual_annealing(watch, Bounds(*watch.bounds), callback=watch.is_over)


def run_pygmo(watch):
    algorithm = pygmo.algorithm(pygmo.sade(gen=100, ftol=0, xtol=0, memory=True))
    population = pygmo.population(watch, 20)
    for _ in range(30):
        if not watch.is_over():
            population = algorithm.evolve(population)


def run_fcmaes(population):
    def run(watch):
        options = {"popsize": population, "stop_fitness": TARGET, "max_evaluations": 100_000}
        cmaescpp.minimize(watch, Bounds(*watch.bounds), workers=1, **options)

    return run


PEERS = {
    "SciPy": run_scipy,
    "pygmo": run_pygmo,
    "fcmaes": run_fcmaes(31),
    "fcmaes with 400": run_fcmaes(400),
}


def peer_seconds(run, objective, size, bound):
    watch = Watch(objective, size, bound)
    while not watch.is_over():
        run(watch)
    return watch.seconds


def compare(client, function, size, bound, reach, is_rotated):
    @numba.njit
    def objective(point, shift, rotation):
        z = point - shift
        return function(rotation @ z if is_rotated else z)

    objective(np.zeros(size), np.zeros(size), np.eye(size))
    random, variables = np.random.default_rng(), {f"x{at}": (-bound, bound) for at in range(size)}
    ours, theirs = [], {name: [] for name in PEERS}
    for trial in range(TRIALS):
        shift, rotation = (
            random.uniform(-reach, reach, size),
            np.linalg.qr(random.normal(size=(size, size)))[0].copy(),
        )
        z = [f"(x{at}{-offset:+})" for at, offset in enumerate(shift.tolist())]
        if is_rotated:
            z = [
                f"({''.join(f'{r:+}*{x}' for r, x in zip(row, z, strict=True))})"
                for row in rotation.tolist()
            ]
        seconds, answer = timed(client.minimize, formula(function, z), variables, target=TARGET)
        found = objective(np.array([answer.point[name] for name in variables]), shift, rotation)
        ours.append(seconds if found < 1.01 * TARGET else math.inf)
        for name, run in PEERS.items():
            # After three trials, a peer that is far behind the best is spared the rest.
            medians = {peer: statistics.median(times or [0]) for peer, times in theirs.items()}
            if trial < 3 or medians[name] <= 4 * min(medians.values()):
                theirs[name].append(
                    peer_seconds(
                        run, lambda x, s=shift, r=rotation: objective(x, s, r), size, bound
                    )
                )
    best = min(theirs, key=lambda name: statistics.median(theirs[name]))
    return statistics.median(ours), best, min(statistics.median(theirs[best]), PATIENCE)


def measure():
    ratios = []
    with Server("--workers=1", "--games=tictactoe") as server:
        for name, problem in PROBLEMS.items():
            ours, peer, theirs = compare(server.client, *problem)
            ratios.append(theirs / ours)
            detail = f"{1e3 * ours:.1f} ms against {1e3 * theirs:.1f} ms for {peer}"
            yield Figure(f"{name}, times sooner", ratios[-1], detail, at_least=1)
    yield Figure("geometric mean", statistics.geometric_mean(ratios), at_least=2)
