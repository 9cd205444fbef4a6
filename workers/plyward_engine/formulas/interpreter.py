"""Runs a formula's program on up to 32 points at once.

Each register is a row with a lane for each point, so every instruction is one vectorised loop
and the cost of interpreting it is shared by all the lanes. A loop over a long vector takes one
point at a time, and gives its lanes to the vector's elements instead.
"""

import math

from plyward_engine.formulas.operations import Row, by_library, execute
from plyward_engine.formulas.program import SCALAR, Feed, Instruction, Loop, Program, Residual
from plyward_engine.formulas.terms import ADD, DATA, LOOP, MULTIPLY
from plyward_engine.native import F64, I64, Flag, Span, Struct, kernel, subroutine
from plyward_engine.native.bits import add_in_any_order

LANES = 32

_LOOP_LANES = 256


class Interpreter(Struct):
    instructions: Span[Instruction]
    registers: Span[F64]  # [register, lane]
    data: Span[F64]
    loops: Span[Loop]
    feeds: Span[Feed]
    loop_instructions: Span[Instruction]
    loop_registers: Span[F64]
    squares: Span[Residual]  # those outside loops
    residuals: Span[F64]  # [lane, residual]; filled while `keeps_residuals` is set
    residual_count: I64
    keeps_residuals: Flag

    @staticmethod
    def load(program: Program) -> "Interpreter":
        registers = Span.zeros(F64, program.register_count * LANES)
        constants = registers.array.reshape(-1, LANES)[program.variable_count :]
        constants[: len(program.constants)] = program.constants[:, None]
        return Interpreter(
            Span.over(Instruction, program.instructions.view("V16")),
            registers,
            Span.over(F64, program.data),
            Span.of(Loop, program.loops),
            Span.of(Feed, program.feeds),
            Span.over(Instruction, program.loop_instructions.view("V16")),
            Span.zeros(F64, program.loop_register_count * _LOOP_LANES),
            Span.of(Residual, program.residuals),
            Span.zeros(F64, program.residual_count * LANES),
            program.residual_count,
        )

    @kernel
    def row(self, register: int) -> Row:
        """Variables are the first registers."""
        return self.registers[register * LANES :]

    @kernel
    def run(self, first: int, end: int) -> None:
        """For the points in these lanes."""
        registers, done = self.registers[first:], 0
        while True:
            done += _run_until_loop(self.instructions[done:], registers, LANES, end - first)
            if done == len(self.instructions):
                break
            step, done = self.instructions[done], done + 1
            for lane in range(first, end):
                self.row(step.target)[lane] = self._reduce(self.loops[step.left], lane)
        if self.keeps_residuals:
            for index in range(len(self.squares)):
                square = self.squares[index]
                terms, bases = self.row(square.term), self.row(square.base)
                for lane in range(first, end):
                    residual = _residual(square, terms[lane], bases[lane])
                    self.residuals[lane * self.residual_count + square.first] = residual

    @kernel
    def _reduce(self, loop: Loop, lane: int) -> float:
        body = self.loop_instructions[loop.first_instruction : loop.end_instruction]
        square = loop.residual
        terms = self.loop_registers[square.term * _LOOP_LANES :]
        bases = self.loop_registers[square.base * _LOOP_LANES :]
        total = 0.0
        for start in range(0, loop.length, _LOOP_LANES):
            count = min(_LOOP_LANES, loop.length - start)
            self._feed(loop, lane, start, count)
            _run_until_loop(body, self.loop_registers, _LOOP_LANES, count)
            if loop.operation == ADD:
                for index in range(count):
                    total = add_in_any_order(total, terms[index])
            else:
                for index in range(count):
                    is_first = start + index == 0
                    total = terms[0] if is_first else _combine(loop.operation, total, terms[index])
            if self.keeps_residuals and square.first >= 0:
                kept = self.residuals[lane * self.residual_count + square.first + start :]
                for index in range(count):
                    kept[index] = _residual(square, terms[index], bases[index])
        return total

    @kernel
    def _feed(self, loop: Loop, lane: int, start: int, count: int) -> None:
        for register in range(loop.end_feed - loop.first_feed):
            feed = self.feeds[loop.first_feed + register]
            row = self.loop_registers[register * _LOOP_LANES :]
            if feed.kind == DATA:
                column = self.data[feed.source + start :]
                for index in range(count):
                    row[index] = column[index]
            elif feed.kind != SCALAR:
                variables = self.row(feed.source + start)[lane:]
                for index in range(count):
                    row[index] = variables[index * LANES]
            elif start == 0:
                value = self.row(feed.source)[lane]
                for index in range(count):
                    row[index] = value


@subroutine
def _run_until_loop(steps: Span[Instruction], registers: Row, width: int, lanes: int) -> int:
    """Returns how many it has run."""
    for index in range(len(steps)):
        step = steps[index]
        if step.operation == LOOP:
            return index
        left, right = registers[step.left * width :], registers[step.right * width :]
        execute(step.operation, registers[step.target * width :], left, right, lanes)
    return len(steps)


@kernel
def _combine(operation: int, total: float, term: float) -> float:
    return total * term if operation == MULTIPLY else by_library(operation, total, term)


@kernel
def _residual(square: Residual, term: float, base: float) -> float:
    return math.copysign(math.sqrt(square.weight * term), base)
