"""The 24 BBOB functions in 10 variables, as registered objectives, at equal evaluations.

The score is the share of COCO's 51 targets, from 1e2 to 1e-8 above the minimum, that are reached.
Instances are drawn anew for each run.
"""

import os
import random
import warnings

import cocoex
import numpy as np

from benchmarks.figures import Figure
from plyward import Variable, registered
from tests.harness import ROOT, Server
from tests.problems import installed_objectives

SIZE, FUNCTIONS = 10, range(1, 25)
INSTANCES_BY_BUDGET = {2_000: 5, 10_000: 5, 100_000: 1}
TARGETS = 10 ** np.linspace(2, -8, 51)


def __getattr__(name):
    """The entry points: `f3_17` is instance 17 of function 3."""
    if not name.startswith("f"):
        raise AttributeError(name)
    function, instance = map(int, name[1:].split("_"))
    return cocoex.BareProblem("bbob", function, SIZE, instance)


class SpentError(Exception):
    pass


def best_of(run, problem, budget):
    values = []

    def objective(point):
        if len(values) == budget:
            raise SpentError
        values.append(problem(np.asarray(point)))
        if values[-1] - least < TARGETS[-1]:
            raise SpentError
        return values[-1]

    least = problem.best_value()
    try:
        while True:
            run(objective)
    except SpentError:
        return min(values)


def run_pycma(objective):
    with warnings.catch_warnings(action="ignore"):
        import cma

    options = {"bounds": [-5, 5], "verbose": -9}
    cma.fmin2(objective, lambda: np.random.uniform(-4, 4, SIZE), 2, options, restarts=9)


def run_scipy(objective):
    from scipy.optimize import dual_annealing

    dual_annealing(objective, [(-5, 5)] * SIZE)


def measure():
    instances = random.sample(range(1, 1000), max(INSTANCES_BY_BUDGET.values()))
    names = [f"f{function}_{instance}" for instance in instances for function in FUNCTIONS]
    with (
        installed_objectives(**{name: f"{__name__}:{name}" for name in names}) as folder,
        Server(
            "--workers=1", "--games=tictactoe", env={"PYTHONPATH": f"{folder}{os.pathsep}{ROOT}"}
        ) as server,
    ):
        for budget, count in INSTANCES_BY_BUDGET.items():
            gaps = []
            for name in names[: count * len(FUNCTIONS)]:
                problem, variables = __getattr__(name), {"x": Variable(-5, 5, size=SIZE)}
                least = problem.best_value()
                ours = server.client.minimize(
                    registered(name), variables, iterations=budget, target=least + TARGETS[-1] / 2
                ).value
                peers = (best_of(run, problem, budget) for run in (run_pycma, run_scipy))
                gaps.append(np.array([ours, *peers]) - least)
            ours, pycma, scipy = (np.array(gaps)[..., None] <= TARGETS).mean((0, 2))
            detail = f"{ours:.1%} against {pycma:.1%}, and {scipy:.1%} for dual_annealing"
            yield Figure(f"{budget:,} evaluations, over pycma", ours / pycma, detail, at_least=1)
            yield Figure(
                f"{budget:,} evaluations, over dual_annealing", ours / scipy, at_least=1.001
            )
