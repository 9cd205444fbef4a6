"""`plyward minimize`."""

import argparse
import re
import sys

from rich.table import Table

from plyward.cli import problems, searching
from plyward.cli.searching import Commands, console, spoken
from plyward.requests import MinimizeOptions
from plyward.v1 import minima_pb2

NOT_FEASIBLE = 3
"""The exit status."""


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser(
        "minimize", help="minimise a formula, a QUBO or a tour, or fit data"
    )
    parser.set_defaults(run=_run)
    problems.add_options(parser)
    parser.add_argument(
        "--algorithm",
        help="portfolio, annealing, differential-evolution, cma-es, local or hill-climbing",
    )
    parser.add_argument("--maximize", action="store_true")
    parser.add_argument("--target", type=float, help="stop once the value is this good")
    parser.add_argument("--restarts", type=int, metavar="N", help="how many runs to make")
    parser.add_argument("--trace", action="store_true", help="list the steps of the first run")
    searching.add_plot_option(parser, "draw the convergence, the fit or the tour")
    searching.add_search_options(parser)
    schedule = parser.add_argument_group("schedule", "Followed exactly; by default all is tuned.")
    schedule.add_argument("--step", type=float)
    schedule.add_argument("--max-steps", type=searching.count, metavar="N")
    schedule.add_argument("--initial-temperature", type=float, metavar="T")
    schedule.add_argument("--cooling-rate", type=float, metavar="RATE")
    schedule.add_argument("--min-temperature", type=float, metavar="T")


def _run(options: argparse.Namespace) -> None:
    problem = problems.read_problem(options)
    given = searching.chosen(options, MinimizeOptions) | problem.options
    with searching.connect(options) as client:
        updates = client.watch_minimize(problem.objective, problem.variables, **given)
        answer = searching.follow(updates, _progress)
    if options.json:
        searching.print_json(answer)
    else:
        _print(answer, [*problem.variables, *given.get("start", ())], maximize=given["maximize"])
    if options.plot:
        from plyward.plots.minima import draw  # loads Matplotlib

        draw(problem, answer).savefig(options.plot)
    if not answer.feasible:
        sys.exit(NOT_FEASIBLE)


def _print(answer: minima_pb2.MinimizeResponse, variables: list[str], *, maximize: bool) -> None:
    def place(label: str) -> tuple[int, int]:
        name, *index = re.findall(r"\w+", label)
        return variables.index(name), int(index[0]) if index else 0

    labels = sorted(answer.point, key=place)
    if answer.trace:
        console.print(_tabulate(answer, labels), "")
    verdict = f"{'Maximum' if maximize else 'Minimum'} {answer.value:.10g} at"
    if not answer.feasible:
        verdict = f"No point met the constraints. The nearest breaks one by {answer.violation:.3g}:"
    console.print(verdict, style="bold")
    for label in labels:
        console.print(f"  {label} = {answer.point[label]:.10g}")
    if values := answer.assignment or answer.order:
        print(" ", *values)
    for solution in answer.solutions[1:]:
        console.print(f"Then {solution.value:.10g} at", style="bold")
        print(" ", *solution.assignment)
    unit = "evaluations" if labels else "kicks" if answer.order else "flips offered"
    searching.print_footer(answer, spoken(minima_pb2.MinimizeAlgorithm, answer.algorithm), unit)


def _progress(update: minima_pb2.MinimizeResponse) -> str:
    best = f"{update.value:.10g}" if update.feasible else "nothing feasible"
    return f"{best} after {update.stats.iterations:,} iterations"


def _tabulate(answer: minima_pb2.MinimizeResponse, names: list[str]) -> Table:
    cools = answer.trace[0].HasField("temperature")
    table = Table("Step", *names, "Value", *["Temperature"] * cools, box=None, pad_edge=False)
    for row in answer.trace:
        numbers = [*(row.point[name] for name in names), row.value, *[row.temperature] * cools]
        table.add_row(str(row.iteration), *(f"{number:.6g}" for number in numbers))
    return table
