"""The three kinds of objective: from protobuf to the engine's problems."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plyward.server.question import check_enum, given_fields
from plyward.v1 import minima_pb2
from plyward_engine.errors import InputError, check_count, check_numbers
from plyward_engine.formulas.tabulate import tabulate
from plyward_engine.optimize.binary.problem import Domain, QuadraticProblem
from plyward_engine.optimize.continuous import problem as formulas
from plyward_engine.optimize.continuous.variables import Variable
from plyward_engine.optimize.tours.distances import Metric
from plyward_engine.optimize.tours.problem import MOST_POINTS, TourProblem
from plyward_engine.optimize.tours.tsplib import read_tsplib

_LONGEST_TABULATED, _MOST_TABULATED = 1000, 256


def read_formula(formula: minima_pb2.Formula, **aims: Any) -> formulas.FormulaProblem:
    check_count("formula.variables", len(formula.variables), formulas.MOST_VARIABLES)
    check_count("formula.columns", len(formula.columns), formulas.MOST_COLUMNS)
    variables = [given_fields(variable) for variable in formula.variables]
    for given in variables:
        given["starts"] = tuple(given.get("starts", ()))
    return formulas.FormulaProblem.of(
        formula.expression,
        [Variable(**given) for given in variables],
        formula.constraints,
        [(column.name, column.values) for column in formula.columns],
        formula.registered,
        **aims,
    )


def read_quadratic(quadratic: minima_pb2.Quadratic, **aims: Any) -> QuadraticProblem:
    check_enum("quadratic.domain", minima_pb2.Domain, quadratic.domain)
    if not quadratic.domain:
        raise InputError("quadratic.domain", "give DOMAIN_BINARY, DOMAIN_SPIN or DOMAIN_CUT")
    given = given_fields(quadratic)
    domain = Domain[minima_pb2.Domain.Name(given.pop("domain")).removeprefix("DOMAIN_")]
    rows, columns, values = (given.pop(name, ()) for name in ("rows", "columns", "values"))
    if "matrix" in given:
        if rows or columns or values:
            raise InputError("quadratic.matrix", "give this or rows, columns and values, not both")
        matrix = _square("quadratic.matrix", np.asarray(given.pop("matrix")))
        check_numbers("quadratic.matrix", matrix)
        given["size"] = given.get("size", len(matrix))
        rows, columns = matrix.nonzero()
        values = matrix[rows, columns]
    return QuadraticProblem.of(domain, rows, columns, values, **given, **aims)


def read_tour(tour: minima_pb2.Tour, **aims: Any) -> TourProblem:
    if len(given_fields(tour).keys() - {"start"}) != 1:
        raise InputError("tour", "give just one of tsplib, points and matrix")
    if tour.points:
        check_count("tour.points", len(tour.points), MOST_POINTS)
        metric, numbers = Metric.REAL, np.array([(at.x, at.y, at.z) for at in tour.points])
        check_numbers("tour.points", np.abs(numbers).max(1))
    elif tour.matrix:
        metric, numbers = Metric.TABLE, _square("tour.matrix", np.array(tour.matrix))
        np.fill_diagonal(numbers, 0)  # where people often put infinity
        check_numbers("tour.matrix", numbers)
    else:
        try:
            metric, numbers = read_tsplib(tour.tsplib)
        except ValueError as fault:
            raise InputError("tour.tsplib", str(fault)) from None
    return TourProblem.of(metric, numbers, tour.start, **aims)


def _square(field: str, values: NDArray[np.float64]) -> NDArray[np.float64]:
    side = math.isqrt(len(values))
    if side * side != len(values):
        raise InputError(field, f"{len(values):,} values do not make a square")
    return values.reshape(side, side)


def tabulate_formula(
    request: minima_pb2.TabulateFormulaRequest,
) -> minima_pb2.TabulateFormulaResponse:
    check_count("expression", len(request.expression), _LONGEST_TABULATED, " characters")
    axes = {variable.name: (variable.lower, variable.upper) for variable in request.variables[:3]}
    if not (
        1 <= len(axes) <= 2 and all(-1e100 < low < high < 1e100 for low, high in axes.values())
    ):
        raise InputError("variables", "give one or two, each with a lower bound below its upper")
    if not 2 <= request.points <= _MOST_TABULATED:
        raise InputError("points", f"must be from 2 to {_MOST_TABULATED}")
    grid = np.meshgrid(*(np.linspace(*bounds, request.points) for bounds in axes.values()))
    try:
        values = tabulate(request.expression, dict(zip(axes, map(np.ravel, grid), strict=True)))
    except ValueError as fault:
        raise InputError("expression", str(fault)) from None
    return minima_pb2.TabulateFormulaResponse(values=values.tolist())
