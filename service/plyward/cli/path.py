"""`plyward path`."""

import argparse
import math
import re
import sys
from dataclasses import dataclass, field
from typing import Any

from rich.table import Table

from plyward import spaces
from plyward.cli import searching
from plyward.cli.searching import Commands, console
from plyward.errors import InvalidRequestError
from plyward.files import graphs, maps
from plyward.files.text import TextFile
from plyward.requests import PathOptions
from plyward.v1.paths_pb2 import Expansion, FindPathResponse

NOT_FOUND = 3
"""The exit status."""

_OPTIONS = {
    "map": ("start", "goal", "queries", "diagonal", "cut_corners", "skip_jumps", "plot"),
    "graph": ("start", "goal", "queries", "nodes", "directed", "decimal"),
    "puzzle": ("goal",),
    "line": ("start", "goal", "step", "tolerance", "heuristic"),
}


@dataclass
class _Task:
    space: spaces.Space
    ends: dict[str, Any] = field(default_factory=dict)
    lengths: list[float] = field(default_factory=list)


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("path", help="find a shortest path, or solve a sliding puzzle")
    parser.set_defaults(run=_run)
    space = parser.add_mutually_exclusive_group(required=True)
    space.add_argument("--map", metavar="FILE", help="rows of '.' and '@', or a MovingAI map")
    space.add_argument("--graph", metavar="FILE", help="a CSV of source, target and weight")
    space.add_argument("--puzzle", metavar="TILES", help="row by row, with 0 for the blank")
    space.add_argument("--line", action="store_true", help="walk the number line")
    parser.add_argument("--start", help="X,Y on a map, a node's name, or a number")
    parser.add_argument("--goal", help="the same, or a puzzle's tiles")
    parser.add_argument("--queries", metavar="FILE", help="a MovingAI scenario, or a CSV of ends")
    parser.add_argument("--weight", type=float, metavar="W", help="search by f = g + W * h")
    parser.add_argument(
        "--detail",
        type=str.lower,
        choices=("full", "turns", "cost"),
        help="default: full, or cost for many",
    )
    parser.add_argument("--trace", action="store_true", help="list the expanded nodes")
    grid = parser.add_argument_group("maps")
    grid.add_argument(
        "--diagonal", action=argparse.BooleanOptionalAction, help="default: if its type is octile"
    )
    grid.add_argument("--cut-corners", action="store_true")
    grid.add_argument("--skip-jumps", action="store_true", help="expand every cell")
    searching.add_plot_option(grid, "draw the map, the explored cells and the path")
    graph = parser.add_argument_group("graphs")
    graph.add_argument("--nodes", metavar="FILE", help="a CSV of name, x and y")
    graph.add_argument("--directed", action="store_true")
    searching.add_decimal_option(graph)
    line = parser.add_argument_group("the number line")
    line.add_argument("--step", type=float, help="default: 1")
    line.add_argument("--tolerance", type=float)
    line.add_argument("--heuristic", metavar="FORMULA", help="in x")
    searching.add_search_options(parser)


def _run(options: argparse.Namespace) -> None:
    task = _read_task(options)
    is_batch = "queries" in task.ends
    given = searching.chosen(options, PathOptions) | task.ends
    given.setdefault("detail", "cost" if is_batch and not options.plot else "full")
    given["trace"] = options.trace or bool(options.plot and not is_batch)
    with searching.connect(options) as client, searching.spinner():
        answer = client.find_path(task.space, **given)
    if options.plot:
        from plyward.plots.paths import draw  # loads Matplotlib

        draw(task.space, answer).savefig(options.plot)
    if not options.trace:
        answer.ClearField("trace")
    if options.json:
        searching.print_json(answer)
    else:
        _print_routes(answer, task.lengths) if is_batch else _print_path(answer)
        searching.print_footer(answer, "A*" if options.puzzle is None else "IDA*", "expanded")
    if not answer.found:
        sys.exit(NOT_FOUND)


@searching.reading_files()
def _read_task(options: argparse.Namespace) -> _Task:
    given = {name for name, value in vars(options).items() if value not in (None, False)}
    kind = next((kind for kind in _OPTIONS if kind in given), "line")
    for name in given & {name for names in _OPTIONS.values() for name in names}:
        if name not in _OPTIONS[kind]:
            raise InvalidRequestError(f"--{name.replace('_', '-')}", f"does not apply to a {kind}")
    if kind == "puzzle":
        tiles, goal = (
            _numbers(options, "puzzle", int),
            options.goal and _numbers(options, "goal", int),
        )
        return _Task(spaces.puzzle(tiles, goal or ()))
    if any((end in given) == ("queries" in given) for end in ("start", "goal")):
        raise InvalidRequestError("--start", "give either --start and --goal, or --queries")
    return {"map": _read_grid, "graph": _read_graph, "line": _read_line}[kind](options)


def _read_grid(options: argparse.Namespace) -> _Task:
    rows, is_octile = maps.read_map(TextFile.read(options.map))
    diagonal = (is_octile or options.cut_corners) if options.diagonal is None else options.diagonal
    space = spaces.grid(
        rows, diagonal=diagonal, cut_corners=options.cut_corners, skip_jumps=options.skip_jumps
    )
    if not options.queries:
        return _Task(space, {end: _numbers(options, end, int, 2) for end in ("start", "goal")})
    scenario = maps.read_scenario(TextFile.read(options.queries))
    return _Task(space, {"queries": scenario.queries}, scenario.lengths)


def _read_graph(options: argparse.Namespace) -> _Task:
    edges = graphs.read_edges(TextFile.read(options.graph), options.decimal)
    places = options.nodes and graphs.read_places(TextFile.read(options.nodes), options.decimal)
    space = spaces.graph(edges, places, directed=options.directed)
    if not options.queries:
        return _Task(space, {"start": options.start, "goal": options.goal})
    pairs = graphs.read_edges(TextFile.read(options.queries))
    return _Task(space, {"queries": [pair[:2] for pair in pairs]})


def _read_line(options: argparse.Namespace) -> _Task:
    (start,), (goal,) = (_numbers(options, end, float, 1) for end in ("start", "goal"))
    step, tolerance = 1.0 if options.step is None else options.step, options.tolerance or 0.0
    return _Task(
        spaces.line(start, goal, step, tolerance=tolerance, heuristic=options.heuristic or "")
    )


def _numbers(options: argparse.Namespace, name: str, kind: Any, count: int = 0) -> list[Any]:
    text = getattr(options, name)
    try:
        numbers = [kind(word) for word in re.findall(r"[^\s,;/()\[\]]+", text.replace("_", "0"))]
    except ValueError:
        numbers = []
    if not numbers or count not in (0, len(numbers)):
        wanted = ("a list of whole numbers", "a number", "like 3,4")[count]
        raise InvalidRequestError(f"--{name}", f"{text!r} is not {wanted}")
    return numbers


def _print_path(answer: FindPathResponse) -> None:
    if answer.trace:
        table = Table("Expanded", "f", "g", "h", box=None, pad_edge=False)
        for row in answer.trace:
            table.add_row(_name(row), *(f"{figure:.6g}" for figure in (row.f, row.g, row.h)))
        console.print(table, "")
    if not answer.found:
        verdict = "There is no path." if answer.unreachable else "The budget ran out first."
        console.print(verdict, style="bold")
        return
    console.print(f"Cost {answer.cost:.10g}{_guarantee(answer)}", style="bold")
    if answer.tiles:
        print("  Slide", *answer.tiles)
    elif steps := _steps(answer) or [f"{number:.10g}" for number in answer.numbers]:
        print(" ", " > ".join(steps))


def _print_routes(answer: FindPathResponse, lengths: list[float]) -> None:
    for number, route in enumerate(answer.routes, 1):
        missing = "no path" if route.unreachable else "out of budget"
        print(number, f"{route.cost:.10g}" if route.found else missing, *_steps(route), sep="\t")
    found = sum(route.found for route in answer.routes)
    console.print(f"Found {found:,} of {len(answer.routes):,}{_guarantee(answer)}", style="bold")
    if lengths:
        pairs = zip(answer.routes, lengths, strict=True)
        agreed = sum(math.isclose(route.cost, length, rel_tol=1e-5) for route, length in pairs)
        console.print(f"{agreed:,} have the length that the scenario gives")


def _guarantee(answer: FindPathResponse) -> str:
    if answer.optimal:
        return " (optimal)"
    return f" (at most {answer.bound:g} times the least)" if answer.bound else ""


def _steps(route: Any) -> list[str]:
    return [f"{cell.x},{cell.y}" for cell in route.path] or list(route.nodes)


def _name(row: Expansion) -> str:
    if row.HasField("cell"):
        return f"{row.cell.x},{row.cell.y}"
    return row.node or " ".join(map(str, row.tiles)) or f"{row.number:.10g}"
