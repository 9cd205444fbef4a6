"""Gets kernels compiled or loaded before any request needs them, by running tiny jobs."""

import functools
from collections.abc import Sequence
from typing import Any

from plyward_engine.games.position import load_rules, replay
from plyward_engine.games.registry import find_game, game_names
from plyward_engine.optimize.annealing import Annealing
from plyward_engine.optimize.hill_climbing import HillClimbing
from plyward_engine.optimize.problem import Problem, Variable
from plyward_engine.search.mcts import MctsOptions
from plyward_engine.sources import content_digest, digest
from plyward_workers.jobs.budget import Budget, Settings
from plyward_workers.jobs.job import Job, Part
from plyward_workers.jobs.minima import FormulaJob
from plyward_workers.jobs.moves import AlphaBetaJob, MctsJob, MinimaxJob, MoveJob
from plyward_workers.workspace import Workspace

_SETTINGS = Settings(Budget(iterations=300), given_seed=0)
_FORMULAS = "formula"

_loaded: set[str] = set()


@functools.cache
def _sample_jobs(subject: str) -> list[Job[Any, Any]]:
    """For formulas, or for one game."""
    if subject == _FORMULAS:
        problem, settings = Problem.of("x^2", [Variable("x")]), Settings(Budget(iterations=3000))
        methods = (Annealing(), HillClimbing())
        return [FormulaJob(settings, problem, method, trace=True) for method in methods]
    position = replay(find_game(subject))
    return [
        AlphaBetaJob(_SETTINGS, position),
        MctsJob(_SETTINGS, position, MctsOptions()),
        MinimaxJob(_SETTINGS, position),
    ]


def kernel_sets(games: Sequence[str] | None = None) -> list[str]:
    """Games that share their kernels are listed once."""
    families = dict.fromkeys(find_game(name).family() for name in games or game_names())
    searches = ("AlphaBeta", "Mcts", "Minimax")
    return [_FORMULAS, *(f"{game} {search}" for search in searches for game in families)]


def source_version(kernel_sets: Sequence[str]) -> str:
    """Changes with any code that these kernels are built from."""
    subjects = sorted({kernels.split()[0] for kernels in kernel_sets} - {_FORMULAS})
    modules = [__name__, *(find_game(name).__module__ for name in subjects)]
    return digest(*(content_digest(module).encode() for module in modules))


def is_loaded(kernels: str) -> bool:
    return kernels in _loaded


def load(*kernel_sets: str) -> None:
    """Load these kernels into this process, compiling those that are not on disk."""
    for kernels in kernel_sets:
        for job in _sample_jobs(kernels.split()[0]):
            if job.kernels == kernels:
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
