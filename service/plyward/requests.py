"""Builds requests from Python values. The clients and the command line both use these."""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta
from typing import Any, Literal, TypedDict, Unpack

from plyward.errors import InvalidRequestError
from plyward.objectives import Objective, Variable, Variables, listed, naming
from plyward.spaces import Map, Space
from plyward.v1 import games_pb2, minima_pb2, paths_pb2, review_pb2

_DURATIONS = ("time", "time_left", "increment")
_MOVE_PATTERNS = {"connect4": r"[^\s,;]", "othello": r"(?i)pass|[^\s,;]{1,2}"}
"""For games whose moves are often written with nothing between them."""


class SearchOptions(TypedDict, total=False):
    time: float
    """Seconds."""
    iterations: int
    seed: int
    parallelism: int
    skip_cache: bool
    timeout: float
    """Seconds for the whole call, waiting included. The best so far comes just before it."""


class PositionOptions(TypedDict, total=False):
    start: str
    rules: Mapping[str, str]


class MoveOptions(SearchOptions, PositionOptions, total=False):
    algorithm: Literal["minimax", "alpha_beta", "uct", "mcts", "puct"]
    depth: int
    time_left: float
    """Seconds on the game clock, from which the service sets the time for this move."""
    increment: float
    moves_to_go: int
    top_k: int
    skip_book: bool
    exploration: float
    final_move: Literal["max", "robust", "max_robust", "secure"]
    max_nodes: int
    rollout_share: float
    network: str
    level: int
    search_moves: Sequence[str | int]
    explain: bool


class ReviewOptions(SearchOptions, PositionOptions, total=False):
    depth: int


class MinimizeOptions(SearchOptions, total=False):
    algorithm: Literal[
        "portfolio", "annealing", "differential_evolution", "cma_es", "local", "hill_climbing"
    ]
    start: Mapping[str, float | Iterable[float]]
    constraints: Sequence[str]
    data: Mapping[str, Iterable[float]]
    """Columns, by name. A data frame will do."""
    maximize: bool
    target: float
    restarts: int
    trace: bool
    step: float
    max_steps: int
    initial_temperature: float
    cooling_rate: float
    min_temperature: float


class PathOptions(SearchOptions, total=False):
    queries: Iterable[Sequence[Any]]
    """Pairs of a start and a goal."""
    weight: float
    detail: Literal["full", "turns", "cost", "steps"]
    trace: bool


def position(
    game: str, moves: str | Sequence[str | int] = (), **options: Unpack[PositionOptions]
) -> games_pb2.Position:
    """As one string, moves are separated by spaces or commas, and may be numbered: `1. e4 e5`."""
    if isinstance(moves, str):
        unnumbered = re.sub(r"\b\d+\.+", " ", moves)
        moves = re.findall(_MOVE_PATTERNS.get(game.lower(), r"[^\s,;]+"), unnumbered)
    with naming("position"):
        return games_pb2.Position(game=game, moves=[str(move) for move in moves], **options)


def best_move_request(
    game: str, moves: str | Sequence[str | int] = (), **options: Unpack[MoveOptions]
) -> games_pb2.BestMoveRequest:
    given = _given(options, MoveOptions)
    _name_enum(given, "algorithm", games_pb2.GameAlgorithm, "GAME_ALGORITHM_")
    _name_enum(given, "final_move", games_pb2.FinalMove, "FINAL_MOVE_")
    request = games_pb2.BestMoveRequest(
        position=position(game, moves, **_take(given, "start", "rules"))
    )
    _fill(request.clock, _take(given, "time_left", "increment", "moves_to_go"))
    _fill(request.mcts, _take(given, "exploration", "final_move", "max_nodes", "rollout_share"))
    request.search_moves.extend(position(game, given.pop("search_moves", ())).moves)
    _fill(request.budget, _take(given, "time", "iterations", "depth"), "budget.")
    _fill(request, given)
    return request


def review_request(
    game: str, moves: str | Sequence[str | int] = (), **options: Unpack[ReviewOptions]
) -> review_pb2.ReviewGameRequest:
    given = _given(options, ReviewOptions)
    played = position(game, moves, **_take(given, "start", "rules"))
    request = review_pb2.ReviewGameRequest(position=played)
    _fill(request.budget, _take(given, "time", "iterations", "depth"), "budget.")
    _fill(request, given)
    return request


def minimize_request(
    objective: Objective, variables: Variables | None = None, **options: Unpack[MinimizeOptions]
) -> minima_pb2.MinimizeRequest:
    given = _given(options, MinimizeOptions)
    _name_enum(given, "algorithm", minima_pb2.MinimizeAlgorithm, "MINIMIZE_ALGORITHM_")
    request, extras = minima_pb2.MinimizeRequest(), _take(given, "start", "constraints", "data")
    if isinstance(objective, str):
        request.formula.expression = objective
    else:
        getattr(request, type(objective).__name__.lower()).CopyFrom(objective)
    if isinstance(objective, str | minima_pb2.Formula):
        with naming("formula"):
            _fill_formula(request.formula, variables or {}, **extras)
    elif variables or extras:
        raise InvalidRequestError(min(extras, default="variables"), "applies only to a formula")
    climbs = given.get("algorithm") == minima_pb2.MINIMIZE_ALGORITHM_HILL_CLIMBING
    _fill(request.hill_climbing if climbs else request.annealing, _take(given, "step", "max_steps"))
    _fill(request.annealing, _take(given, "initial_temperature", "cooling_rate", "min_temperature"))
    _fill(request.budget, _take(given, "time", "iterations", "depth"), "budget.")
    _fill(request, given)
    return request


def path_request(
    space: Space, start: Any = None, goal: Any = None, **options: Unpack[PathOptions]
) -> paths_pb2.FindPathRequest:
    """A map is named by its id, if it has one."""
    given, request = _given(options, PathOptions), paths_pb2.FindPathRequest()
    _name_enum(given, "detail", paths_pb2.PathDetail, "PATH_DETAIL_")
    content = space.content if isinstance(space, Map) else space
    kind, queries = type(content).__name__.lower(), given.pop("queries", ())
    message = getattr(request, kind)
    if isinstance(space, Map):
        message.CopyFrom(type(space.content)(map_id=space.id) if space.id else content)
        _fill(message, space.rules)
        with naming(kind):
            _fill_ends(message, start, goal)
            _fill_queries(message, listed(queries))
    elif start is None and goal is None and not listed(queries):
        message.CopyFrom(content)
    else:
        raise InvalidRequestError("start", f"a {kind} has its own start and goal")
    _fill(request.budget, _take(given, "time", "iterations"), "budget.")
    _fill(request, given)
    return request


def _fill_ends(query: Any, start: Any, goal: Any) -> None:
    if start is None or goal is None:
        return
    first, last = query.start, query.goal
    if isinstance(first, str):
        query.start, query.goal = str(start), str(goal)
    else:
        (first.x, first.y), (last.x, last.y) = start, goal


def _fill_queries(message: Any, queries: list[Any]) -> None:
    if isinstance(message, paths_pb2.Grid):
        message.ends.extend([at for (x, y), (to_x, to_y) in queries for at in (x, y, to_x, to_y)])
    else:
        for start, goal in queries:
            _fill_ends(message.queries.add(), start, goal)


def _fill_formula(
    formula: minima_pb2.Formula,
    variables: Variables,
    start: Any = None,
    constraints: Sequence[str] = (),
    data: Any = None,
) -> None:
    start = start or {}
    for name, variable in ({**variables} | dict.fromkeys(start) | {**variables}).items():
        lower, upper, integer, size = Variable(*variable or ())
        added = formula.variables.add(
            name=name, lower=lower, upper=upper, integer=integer, size=size
        )
        if isinstance(start.get(name), Iterable):
            added.starts.extend(listed(start[name]))
        elif name in start:
            added.start = start[name]
    formula.constraints.extend([constraints] if isinstance(constraints, str) else constraints)
    for name in () if data is None else data:
        formula.columns.add(name=name, values=listed(data[name]))


def _given(options: Mapping[str, Any], known: Any) -> dict[str, Any]:
    if unknown := options.keys() - known.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    return {
        name: value for name, value in options.items() if value is not None and name != "timeout"
    }


def _take(given: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: given.pop(name) for name in names if name in given}


def _name_enum(given: dict[str, Any], field: str, enum: Any, prefix: str) -> None:
    if field in given:
        choices = {
            name.removeprefix(prefix).lower(): value for name, value in enum.items() if value
        }
        name = given[field].lower().replace("-", "_")
        if name not in choices:
            raise InvalidRequestError(field, f"{name!r} is not one of {', '.join(choices)}")
        given[field] = choices[name]


def _fill(message: object, fields: Mapping[str, Any], path: str = "") -> None:
    for name, value in fields.items():
        with naming(path + name):
            setattr(message, name, timedelta(seconds=value) if name in _DURATIONS else value)
