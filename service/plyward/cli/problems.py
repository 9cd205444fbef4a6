"""What `plyward minimize` is asked to minimise: its options, and the files that they name."""

import argparse
import re
from dataclasses import dataclass, field
from typing import Any

from plyward import objectives
from plyward.cli import searching
from plyward.errors import InvalidRequestError
from plyward.files import columns, quadratics
from plyward.files.text import TextFile
from plyward.objectives import Objective, Variable

_CONSTANTS = ("pi", "π", "tau", "e")
_IS_TSPLIB = re.compile(
    r"_SECTION|^\s*(DIMENSION|EDGE_WEIGHT_TYPE)\b", re.IGNORECASE | re.MULTILINE
)


@dataclass
class Problem:
    objective: Objective
    variables: dict[str, Variable] = field(default_factory=dict)
    options: dict[str, Any] = field(default_factory=dict)


def add_options(parser: argparse.ArgumentParser) -> None:
    formula = parser.add_argument_group("formulas")
    formula.add_argument("formula", nargs="?", help="such as '(x-3)^2', or 'y ~ a*exp(-b*t)'")
    for flag, kind in (("--var", "real"), ("--int", "whole")):
        formula.add_argument(
            flag,
            type=_whole_variable if kind == "whole" else _variable,
            dest="variables",
            action="append",
            default=[],
            metavar="NAME=LOW:HIGH",
            help=f"a {kind} number; x=0: and plain x leave bounds open, and x[10] is a vector",
        )
    formula.add_argument("--start", type=_start, action="append", metavar="NAME=VALUE[,...]")
    formula.add_argument(
        "--constraint", dest="constraints", action="append", metavar="TEXT", help="such as 'x+y<=1'"
    )
    formula.add_argument(
        "--data",
        dest="data_file",
        metavar="FILE",
        help="a CSV whose columns the formula names; with no --var, its other names are variables",
    )
    formula.add_argument("--registered", metavar="NAME", help="an installed objective")
    files = parser.add_argument_group("other problems")
    files.add_argument("--tour", metavar="FILE", help="TSPLIB, or a CSV with columns x and y")
    files.add_argument("--max-cut", metavar="FILE", help="a graph in Gset's format")
    files.add_argument("--qubo", metavar="FILE", help="in OR-Library's or Biq Mac's format")
    files.add_argument("--instance", type=searching.positive, metavar="N", help="of several in it")
    files.add_argument("--solutions", type=searching.positive, metavar="K", help="the K best")
    searching.add_decimal_option(parser)


@searching.reading_files()
def read_problem(options: argparse.Namespace) -> Problem:
    kinds = [
        kind
        for kind in ("formula", "registered", "tour", "max_cut", "qubo")
        if getattr(options, kind)
    ]
    if len(kinds) != 1:
        cause = "give just one: a formula, --registered, --tour, --max-cut or --qubo"
        raise InvalidRequestError("formula", cause)
    if options.solutions and not (options.max_cut or options.qubo):
        raise InvalidRequestError("--solutions", "applies only to --max-cut and --qubo")
    if options.formula or options.registered:
        return _read_formula(options)
    if options.variables or options.data_file:
        raise InvalidRequestError("formula", "variables and data apply only to a formula")
    file = TextFile.read(getattr(options, kinds[0]))
    if options.tour and _IS_TSPLIB.search(file.text):
        return Problem(objectives.tour(tsplib=file.text))
    if options.tour:
        return Problem(objectives.tour(columns.read_points(file, options.decimal)))
    if options.qubo:
        quadratic, is_maximised = quadratics.read_qubo(file, options.instance)
    else:
        quadratic, is_maximised = quadratics.read_graph(file), True
    quadratic.solutions = min(options.solutions or 1, 2**31 - 1)
    return Problem(quadratic, options={"maximize": is_maximised or options.maximize})


def _read_formula(options: argparse.Namespace) -> Problem:
    variables, start = dict(options.variables), dict(options.start or ())
    if len(variables) < len(options.variables):
        raise InvalidRequestError("--var", "a variable is given twice")
    data: dict[str, list[float]] = {}
    if options.data_file:
        names = columns.names_in([options.formula or "", *(options.constraints or ())])
        unknown = [name for name in names if name not in variables | start]
        data = columns.read_columns(TextFile.read(options.data_file), unknown, options.decimal)
        observed, is_fit, _ = (options.formula or "").partition("~")
        if is_fit and not data.keys() & columns.names_in([observed]):
            raise InvalidRequestError(options.data_file, f"has no column for {observed.strip()!r}")
        if not variables:
            sought = [name for name in names if name in start or name.lower() not in _CONSTANTS]
            variables = {name: Variable() for name in sought if name not in data}
    objective = options.formula or objectives.registered(options.registered)
    return Problem(objective, variables, {"start": start, "data": data})


def _variable(text: str) -> tuple[str, Variable]:
    head, _, bounds = text.partition("=")
    name, _, size = head.strip().removesuffix("]").partition("[")
    try:
        lower, upper = (float(end) if end.strip() else None for end in (bounds or ":").split(":"))
        return name, Variable(lower, upper, size=int(size) if size else None)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not like x=-10:10 or x[5]=0:1") from None


def _whole_variable(text: str) -> tuple[str, Variable]:
    name, variable = _variable(text)
    return name, variable._replace(integer=True)


def _start(text: str) -> tuple[str, float | list[float]]:
    name, _, written = text.partition("=")
    try:
        values = [float(value) for value in written.split(",")]
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not like x=0.5") from None
    return name.strip(), values if len(values) > 1 else values[0]
