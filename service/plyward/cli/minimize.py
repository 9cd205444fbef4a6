"""`plyward minimize`."""

import argparse

from rich.table import Table

from plyward.cli import searching
from plyward.cli.searching import Commands, console, spoken
from plyward.errors import InvalidRequestError
from plyward.requests import MinimizeOptions, Range
from plyward.v1 import minima_pb2


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("minimize", help="find the minimum of a formula")
    parser.set_defaults(run=_run)
    parser.add_argument("formula", nargs="?", help="such as '(x-3)^2'")
    parser.add_argument(
        "--var",
        type=_variable,
        action="append",
        default=[],
        metavar="NAME=LOW:HIGH",
        help="once for each variable; x=0: and plain x leave bounds open",
    )
    parser.add_argument("--start", type=_start, action="append", metavar="NAME=VALUE")
    parser.add_argument("--algorithm", help="annealing or hill-climbing")
    parser.add_argument("--maximize", action="store_true")
    parser.add_argument("--target", type=float, help="stop once the value is this good")
    parser.add_argument("--restarts", type=int, metavar="N", help="how many runs to make")
    parser.add_argument("--trace", action="store_true", help="list the steps of the first run")
    searching.add_search_options(parser)
    schedule = parser.add_argument_group("schedule", "Followed exactly; by default all is tuned.")
    schedule.add_argument("--step", type=float)
    schedule.add_argument("--max-steps", type=searching.count, metavar="N")
    schedule.add_argument("--initial-temperature", type=float, metavar="T")
    schedule.add_argument("--cooling-rate", type=float, metavar="RATE")
    schedule.add_argument("--min-temperature", type=float, metavar="T")


def _variable(text: str) -> tuple[str, Range]:
    name, _, bounds = text.partition("=")
    try:
        lower, upper = (float(end) if end.strip() else None for end in (bounds or ":").split(":"))
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not like x=-10:10") from None
    return name.strip(), (lower, upper)


def _start(text: str) -> tuple[str, float]:
    name, _, value = text.partition("=")
    try:
        return name.strip(), float(value)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not like x=0.5") from None


def _run(options: argparse.Namespace) -> None:
    given, variables = searching.chosen(options, MinimizeOptions), dict(options.var)
    if len(variables) < len(options.var):
        raise InvalidRequestError("--var", "a variable is given twice")
    given["start"] = dict(options.start or ())
    with searching.connect(options) as client:
        updates = client.watch_minimize(options.formula or "", variables, **given)
        answer = searching.follow(updates, _progress)
    if options.json:
        searching.print_json(answer)
        return
    names = list(variables | given["start"])
    if answer.trace:
        console.print(_tabulate(answer, names), "")
    console.print(
        f"{'Maximum' if options.maximize else 'Minimum'} {answer.value:.10g} at", style="bold"
    )
    for name in names:
        console.print(f"  {name} = {answer.point[name]:.10g}")
    algorithm = spoken(minima_pb2.MinimizeAlgorithm, answer.algorithm)
    searching.print_footer(answer, algorithm, "evaluations")


def _progress(update: minima_pb2.MinimizeResponse) -> str:
    return f"{update.value:.10g} after {update.stats.iterations:,} evaluations"


def _tabulate(answer: minima_pb2.MinimizeResponse, names: list[str]) -> Table:
    cools = answer.trace[0].HasField("temperature")
    table = Table("Step", *names, "Value", *["Temperature"] * cools, box=None, pad_edge=False)
    for row in answer.trace:
        numbers = [*(row.point[name] for name in names), row.value, *[row.temperature] * cools]
        table.add_row(str(row.iteration), *(f"{number:.6g}" for number in numbers))
    return table
