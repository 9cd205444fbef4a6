"""Gets kernels compiled or loaded before any request needs them, by running tiny jobs."""

import functools
from collections import defaultdict
from typing import Any

from plyward_engine.games.position import load_rules, replay
from plyward_engine.games.registry import GAMES
from plyward_engine.optimize.annealing import Annealing
from plyward_engine.optimize.hill_climbing import HillClimbing
from plyward_engine.optimize.problem import Problem, Variable
from plyward_engine.search.mcts import MctsOptions
from plyward_workers.jobs.budget import Budget, Settings
from plyward_workers.jobs.job import Job, Part
from plyward_workers.jobs.minima import FormulaJob
from plyward_workers.jobs.moves import AlphaBetaJob, MctsJob, MinimaxJob, MoveJob
from plyward_workers.workspace import Workspace

_SETTINGS = Settings(Budget(iterations=3000), given_seed=0)

_loaded: set[str] = set()


@functools.cache
def _sample_jobs() -> dict[str, list[Job[Any, Any]]]:
    problem = Problem.of("x^2", [Variable("x")])
    jobs: list[Job[Any, Any]] = [
        FormulaJob(_SETTINGS, problem, method, trace=True)
        for method in (Annealing(), HillClimbing())
    ]
    for game in GAMES.values():
        position = replay(game)
        jobs += [AlphaBetaJob(_SETTINGS, position), MinimaxJob(_SETTINGS, position)]
        jobs += [MctsJob(_SETTINGS, position, MctsOptions())]
    by_kernels = defaultdict(list)
    for job in jobs:
        by_kernels[job.kernels].append(job)
    return by_kernels


def kernel_sets() -> list[str]:
    return list(_sample_jobs())


def is_loaded(kernels: str) -> bool:
    return kernels in _loaded


def load(*kernel_sets: str) -> None:
    """Load these kernels into this process, compiling those that are not on disk."""
    for kernels in kernel_sets:
        for job in _sample_jobs()[kernels]:
            _exercise(job)
        _loaded.add(kernels)


def _exercise(job: Job[Any, Any]) -> None:
    with job.start(Part(0, 1), Workspace()) as search:
        search.advance(1)
        job.merge([search.report()])
        search.absorb(b"")
        while not search.stop_reason:
            search.advance(search.iteration_limit)
        job.merge([search.report()])
    if isinstance(job, MoveJob):
        load_rules(job.position.state)
