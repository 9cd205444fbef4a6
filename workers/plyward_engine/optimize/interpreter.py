"""Runs a formula's program on up to 32 points at once.

Each register is a row with a lane for each point, so every instruction is one vectorised loop
and the cost of interpreting it is shared by all the lanes.
"""

import math

import numpy as np

from plyward_engine.native import F64, I32, I64, Span, Struct, kernel
from plyward_engine.optimize.elementary import LARGEST_ANGLE, LARGEST_EXPONENT, exponential, sine
from plyward_engine.optimize.program import Operation, Program

LANES = 32

Row = Span[F64]


class Instruction(Struct):
    operation: I32
    target: I32
    left: I32
    right: I32


class Interpreter(Struct):
    instructions: Span[Instruction]
    registers: Span[F64]  # [register, lane]
    result: I64

    @staticmethod
    def load(program: Program) -> "Interpreter":
        registers = Span.zeros(F64, program.register_count * LANES)
        constants = registers.array.reshape(-1, LANES)[program.variable_count :]
        constants[: len(program.constants)] = np.array(program.constants)[:, None]
        instructions = Span.over(Instruction, program.instructions.view("V16"))
        return Interpreter(instructions, registers, program.result)

    @kernel
    def row(self, register: int) -> Row:
        """Variables are the first registers."""
        return self.registers[register * LANES :]

    @kernel
    def run(self, lanes: int) -> None:
        instructions = self.instructions
        for index in range(len(instructions)):
            step = instructions[index]
            out, left, right = self.row(step.target), self.row(step.left), self.row(step.right)
            _execute(step.operation, out, left, right, lanes)


@kernel
def _execute(operation: int, out: Row, left: Row, right: Row, lanes: int) -> None:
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
        _redo_beyond(LARGEST_ANGLE, operation, out, left, lanes)
    elif operation == Operation.EXP:
        for lane in range(lanes):
            out[lane] = exponential(left[lane])
        _redo_beyond(LARGEST_EXPONENT, operation, out, left, lanes)
    else:
        for lane in range(lanes):
            out[lane] = _by_library(operation, left[lane], right[lane])


@kernel
def _redo_beyond(limit: float, operation: int, out: Row, arguments: Row, lanes: int) -> None:
    """Mend the rare lanes whose argument is outside the range of the quick function."""
    within = 0
    for lane in range(lanes):
        within += abs(arguments[lane]) <= limit
    if within < lanes:
        for lane in range(lanes):
            argument = arguments[lane]
            if abs(argument) <= limit:
                continue
            if operation == Operation.EXP:
                out[lane] = math.exp(argument)
            else:
                out[lane] = math.sin(argument) if operation == Operation.SIN else math.cos(argument)


@kernel
def _by_library(operation: int, x: float, y: float) -> float:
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
