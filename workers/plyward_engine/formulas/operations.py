"""One operation of a formula, on rows of numbers."""

import math

import numpy as np

from plyward_engine.formulas.terms import Operation
from plyward_engine.native import F64, Span, kernel, subroutine
from plyward_engine.native.elementary import (
    LARGEST_ANGLE,
    LARGEST_EXPONENT,
    LARGEST_LOGGED,
    SMALLEST_LOGGED,
    exponential,
    logarithm,
    sine,
)

Row = Span[F64]


@kernel
def execute(operation: int, out: Row, left: Row, right: Row, lanes: int) -> None:
    if operation == Operation.ADD:
        for lane in range(lanes):
            out[lane] = left[lane] + right[lane]
    elif operation == Operation.SUBTRACT:
        for lane in range(lanes):
            out[lane] = left[lane] - right[lane]
    elif operation == Operation.MULTIPLY:
        for lane in range(lanes):
            out[lane] = left[lane] * right[lane]
    elif operation == Operation.DIVIDE:
        for lane in range(lanes):
            out[lane] = left[lane] / right[lane]
    elif operation == Operation.ABS:
        for lane in range(lanes):
            out[lane] = abs(left[lane])
    elif operation == Operation.SQRT:
        for lane in range(lanes):
            out[lane] = math.sqrt(left[lane])
    elif operation == Operation.SIN or operation == Operation.COS:
        half_turns = 0.5 if operation == Operation.COS else 0.0
        for lane in range(lanes):
            out[lane] = sine(left[lane], half_turns)
        _redo_outside(-LARGEST_ANGLE, LARGEST_ANGLE, operation, out, left, lanes)
    elif operation == Operation.EXP:
        for lane in range(lanes):
            out[lane] = exponential(left[lane])
        _redo_outside(-LARGEST_EXPONENT, LARGEST_EXPONENT, operation, out, left, lanes)
    elif operation == Operation.LOG:
        for lane in range(lanes):
            out[lane] = logarithm(left[lane])
        _redo_outside(SMALLEST_LOGGED, LARGEST_LOGGED, operation, out, left, lanes)
    else:
        for lane in range(lanes):
            out[lane] = by_library(operation, left[lane], right[lane])


@kernel
def _redo_outside(
    least: float, most: float, operation: int, out: Row, arguments: Row, lanes: int
) -> None:
    """Mend the rare lanes whose argument is outside the range of the quick function."""
    within = 0
    for lane in range(lanes):
        within += (least <= arguments[lane]) & (arguments[lane] <= most)
    if within < lanes:
        for lane in range(lanes):
            if not least <= arguments[lane] <= most:
                out[lane] = by_library(operation, arguments[lane], 0.0)


@subroutine
def by_library(operation: int, x: float, y: float) -> float:
    """NaN in gives NaN out, so that a point with no value cannot win."""
    if math.isnan(x) or math.isnan(y):
        return math.nan
    value: float
    match operation:
        case Operation.POW:
            value = x**y
        case Operation.MIN:
            value = min(x, y)
        case Operation.MAX:
            value = max(x, y)
        case Operation.ATAN2:
            value = math.atan2(x, y)
        case Operation.HYPOT:
            value = math.hypot(x, y)
        case Operation.CBRT:
            value = math.copysign(abs(x) ** (1 / 3), x)
        case Operation.SIN:
            value = math.sin(x)
        case Operation.COS:
            value = math.cos(x)
        case Operation.EXP:
            value = math.exp(x)
        case Operation.LOG:
            value = math.log(x)
        case Operation.LOG2:
            value = math.log2(x)
        case Operation.LOG10:
            value = math.log10(x)
        case Operation.TAN:
            value = math.tan(x)
        case Operation.ASIN:
            value = math.asin(x)
        case Operation.ACOS:
            value = math.acos(x)
        case Operation.ATAN:
            value = math.atan(x)
        case Operation.SINH:
            value = math.sinh(x)
        case Operation.COSH:
            value = math.cosh(x)
        case Operation.TANH:
            value = math.tanh(x)
        case Operation.ERF:
            value = math.erf(x)
        case Operation.FLOOR:
            value = np.floor(x)
        case Operation.CEIL:
            value = np.ceil(x)
        case Operation.ROUND:
            value = np.rint(x)
        case _:
            value = np.sign(x)
    return value
