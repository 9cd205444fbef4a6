"""Gets kernels compiled or loaded before any request needs them, by running tiny jobs."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from plyward_engine.formulas.tabulate import tabulate
from plyward_engine.games.game import Game
from plyward_engine.games.hints import Selection
from plyward_engine.games.position import load_rules, replay
from plyward_engine.games.registry import find_game, game_names
from plyward_engine.learn.network import load_runtime
from plyward_engine.learn.self_play import SelfPlay
from plyward_engine.native import I32, U8, Span
from plyward_engine.optimize.binary.problem import Domain, QuadraticProblem
from plyward_engine.optimize.continuous.hill_climbing import HillClimbing
from plyward_engine.optimize.continuous.methods import Method
from plyward_engine.optimize.continuous.problem import FormulaProblem
from plyward_engine.optimize.continuous.variables import Variable
from plyward_engine.optimize.schedule import Annealing
from plyward_engine.optimize.tours.cycle import Cycle
from plyward_engine.optimize.tours.distances import Metric
from plyward_engine.optimize.tours.problem import TourProblem
from plyward_engine.paths.graph import NamedGraph
from plyward_engine.paths.grid import Detail, Grid
from plyward_engine.paths.line import Line
from plyward_engine.paths.moves import Movement
from plyward_engine.paths.puzzle.board import Puzzle
from plyward_engine.paths.puzzle.search import load_tables
from plyward_engine.search.mcts import MctsOptions
from plyward_engine.search.prober import Prober
from plyward_engine.search.table import Table
from plyward_engine.sources import content_digest, digest
from plyward_workers.jobs.budget import Budget, Settings
from plyward_workers.jobs.job import Cargo, Job, Part
from plyward_workers.jobs.minima import FormulaJob, QuadraticJob, TourJob
from plyward_workers.jobs.moves import AlphaBetaJob, MctsJob, MinimaxJob, MoveJob
from plyward_workers.jobs.paths import GraphJob, GridJob, LineJob, PuzzleJob
from plyward_workers.workspace import Workspace

_SETTINGS = Settings(Budget(iterations=300), given_seed=0)
_SAMPLE_ITERATIONS = Settings(Budget(iterations=3000), given_seed=0)

_loaded: set[str] = set()


def _formula_jobs() -> list[Job[Any, Any]]:
    tabulate("x", {"x": 0})
    fit, kink = (FormulaProblem.of(text, [Variable("x")]) for text in ("x^2", "abs(x)"))
    jobs = [FormulaJob(_SAMPLE_ITERATIONS, kink, method) for method in (*Method, HillClimbing())]
    return [*jobs, FormulaJob(_SAMPLE_ITERATIONS, fit, Method.LOCAL)]


def _quadratic_jobs() -> list[Job[Any, Any]]:
    problem = QuadraticProblem.of(Domain.SPIN, [0], [1], [1.0], solutions=2)
    return [QuadraticJob(_SETTINGS, problem, Annealing())]


def _tour_jobs() -> list[Job[Any, Any]]:
    problem = TourProblem.of(Metric.REAL, np.random.default_rng(0).random((20, 3)))
    Cycle.of(problem.start).write(Span.of(I32, problem.start))
    return [TourJob(_SETTINGS, problem, Annealing())]


def _path_jobs() -> list[Job[Any, Any]]:
    basics, ends = (_SETTINGS, 1.0, Detail.FULL, False), np.array([[0, 1]], np.int32)
    grid, graph = Cargo("", 0, Grid([".."])), Cargo("", 0, NamedGraph("a", "b", [1]).graph)
    return [
        *(GridJob(*basics, grid, ends, Movement.DIAGONAL, jumps) for jumps in (True, False)),
        GraphJob(*basics, graph, ends),
    ]


def _line_jobs() -> list[Job[Any, Any]]:
    return [LineJob(_SETTINGS, 1.0, Detail.FULL, False, Line.of(0, 1, 1, 0, "x"))]


def _puzzle_jobs() -> list[Job[Any, Any]]:
    load_tables()
    return [PuzzleJob(_SETTINGS, 1.0, Detail.FULL, False, Puzzle.of(3, range(9), range(9)))]


_NOT_GAMES = {
    "formula": _formula_jobs,
    "tour": _tour_jobs,
    "quadratic": _quadratic_jobs,
    "paths": _path_jobs,
    "line": _line_jobs,
    "puzzle": _puzzle_jobs,
}


@functools.cache
def _sample_jobs(subject: str) -> list[Job[Any, Any]]:
    """For one game, or one other kind of problem."""
    if subject in _NOT_GAMES:
        return _NOT_GAMES[subject]()
    basics = _SETTINGS, replay(find_game(subject)), (), False
    return [
        AlphaBetaJob(*basics),
        MctsJob(*basics, MctsOptions()),
        MinimaxJob(*basics),
    ]


def kernel_sets(games: Sequence[str] | None = None) -> list[str]:
    """Games that share their kernels are listed once."""
    families = dict.fromkeys(find_game(name).family() for name in games or game_names())
    searches = ("AlphaBeta", "Mcts", "Puct", "Minimax")
    pairs = ((game, search) for search in searches for game in families)
    kept = (pair for pair in pairs if pair[1] != "Puct" or _has_encoding(pair[0]))
    return [*_NOT_GAMES, *map(" ".join, kept)]


def _has_encoding(game: str) -> bool:
    return find_game(game).encoding is not Game.encoding


def source_version(kernel_sets: Sequence[str]) -> str:
    """Changes with any code that these kernels are built from."""
    subjects = sorted({kernels.split()[0] for kernels in kernel_sets} - _NOT_GAMES.keys())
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
        if kernels.endswith(" Puct"):
            _exercise_grove(replay(find_game(kernels.split()[0])).state)
        _loaded.add(kernels)


def _exercise_grove(state: Game) -> None:
    """With a judge of its own, since a game need not have a network yet."""
    if encoding := state.encoding():
        load_runtime()
        load_rules(state)
        rehearsal = SelfPlay(state, 1, 0, 2, [lambda _: np.zeros((1, encoding.slots + 1), "f4")])
        rehearsal.advance(4)
        state.encode(Span.zeros(U8, encoding.planes * encoding.cells))


def _exercise(job: Job[Any, Any]) -> None:
    with job.start(Part(0, 1), Workspace()) as search:
        search.advance(1)
        job.merge([search.report()])
        search.absorb(b"")
        while not search.stop_reason:
            search.advance(search.iteration_limit)
        job.merge([search.report()])
    if isinstance(job, MoveJob):
        load_rules(state := job.position.state)
    if isinstance(job, AlphaBetaJob):  # other rules of the same game may be searched selectively
        prober = Prober(state, Table.of_size(0), Selection(), variant=0, foresight=True)
        prober.kernel.remembered_move(state, 1)
