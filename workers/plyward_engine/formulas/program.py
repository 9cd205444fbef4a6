"""Formulas as programs for the interpreter, so that a new formula needs no compiling."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from plyward_engine.formulas.squares import Square
from plyward_engine.formulas.terms import LOOP, Terms
from plyward_engine.native import F64, I32, Struct

SCALAR = 0
"""The kind of a Feed that repeats one of the main registers."""


class Instruction(Struct):
    operation: I32  # or LOOP, with the loop's number as `left`
    target: I32
    left: I32
    right: I32


class Feed(Struct):
    """Fills one of a loop's first registers."""

    kind: I32  # SCALAR, VARIABLE or DATA
    source: I32


class Residual(Struct):
    """A `Square`, by its registers."""

    term: I32
    base: I32
    weight: F64
    first: I32  # its place among all residuals; -1 in a loop that has none


class Loop(Struct):
    """Reduces a long vector. Its instructions work on registers of their own."""

    operation: I32
    length: I32
    first_feed: I32
    end_feed: I32
    first_instruction: I32
    end_instruction: I32
    residual: Residual  # its `term` is what is reduced


@dataclass(frozen=True)
class Program:
    """The main registers hold the variables, then the constants, then intermediate values."""

    variable_count: int
    constants: NDArray[np.float64]
    instructions: NDArray[np.int32]
    register_count: int
    outputs: tuple[int, ...]
    """The registers that end up holding the terms asked for."""
    data: NDArray[np.float64]
    loops: list[tuple[object, ...]]
    feeds: list[tuple[int, int]]
    loop_instructions: NDArray[np.int32]
    loop_register_count: int
    residuals: list[tuple[int, int, float, int]]
    """Those outside loops."""
    residual_count: int
    work: int
    """Operations for one point."""


def build(terms: Terms, outputs: Sequence[int], squares: Sequence[Square] = ()) -> Program:
    plain = [square for square in squares if square.loop is None]
    kept = {*outputs, *(term for square in plain for term in square[:2])}
    uses = _scalar_uses(terms, kept)
    constants = [term for term in uses if term in terms.constants]
    inputs = [*range(terms.variable_count), *constants]
    registers, register_count, code = _allocate(terms, inputs, uses, kept)

    loops = _Loops(terms, registers, {square.loop: square for square in squares}, len(plain))
    instructions = np.array(code, np.int32).reshape(-1, 4)
    for row in np.flatnonzero(instructions[:, 0] == LOOP).tolist():
        instructions[row, 2:] = loops.add(int(instructions[row, 2]))
    return Program(
        terms.variable_count,
        np.array([terms.constants[term] for term in constants]),
        instructions,
        register_count,
        tuple(registers[term] for term in outputs),
        terms.data if loops.loops else np.empty(0),
        loops.loops,
        loops.feeds,
        np.array(loops.code, np.int32).reshape(-1, 4),
        loops.register_count,
        [(registers[s.term], registers[s.base], s.weight, at) for at, s in enumerate(plain)],
        loops.residual_count,
        len(instructions) + loops.work,
    )


def _scalar_uses(terms: Terms, needed: Iterable[int]) -> dict[int, Sequence[int]]:
    """For each number that these terms rest on, in order: the numbers that it reads."""
    uses: dict[int, Sequence[int]] = {}
    waiting = list(needed)
    while waiting:
        term = waiting.pop()
        if term not in uses:
            kind, left, right = terms.steps[term]
            reads = (left, right) if kind > 0 else _scalars_in(terms, left) if kind == LOOP else ()
            uses[term] = reads
            waiting += reads
    return dict(sorted(uses.items()))


def _scalars_in(terms: Terms, vector: int) -> list[int]:
    operands = (operand for part in terms.vectors_in(vector) for operand in terms.operands(part))
    return sorted({operand for operand in operands if not terms.lengths[operand]})


def _allocate(
    terms: Terms, inputs: list[int], uses: dict[int, Sequence[int]], kept: set[int]
) -> tuple[dict[int, int], int, list[int]]:
    """Each term's register, their number, and the code. Reuse keeps registers in the L1 cache."""
    registers = {term: register for register, term in enumerate(inputs)}
    last_use = {operand: term for term, reads in uses.items() for operand in reads}
    last_use.update(dict.fromkeys([*inputs, *kept], -1))
    count = len(inputs)
    code: list[int] = []
    free: list[int] = []
    for term, reads in uses.items():
        if term not in registers:
            # The target is never an operand: loops whose arrays overlap are not vectorised.
            target, count = (free.pop(), count) if free else (count, count + 1)
            registers[term] = target
            kind, left, right = terms.steps[term]
            code += (
                (kind, target, term, 0)
                if kind == LOOP
                else (kind, target, registers[left], registers[right])
            )
            for operand in reads:
                if last_use[operand] == term:
                    last_use[operand] = -1
                    free.append(registers[operand])
    return registers, count, code


class _Loops:
    def __init__(
        self, terms: Terms, main: dict[int, int], squares: dict[int | None, Square], residuals: int
    ) -> None:
        self._terms, self._main, self._squares = terms, main, squares
        self.loops: list[tuple[object, ...]] = []
        self.feeds: list[tuple[int, int]] = []
        self.code: list[int] = []
        self.register_count, self.residual_count, self.work = 0, residuals, 0

    def add(self, term: int) -> int:
        """Returns the number of the loop that works out this term."""
        terms, square = self._terms, self._squares.get(term)
        _, vector, operation = terms.steps[term]
        uses: dict[int, Sequence[int]] = {at: terms.operands(at) for at in terms.vectors_in(vector)}
        scalars, stored = (
            _scalars_in(terms, vector),
            [at for at, reads in uses.items() if not reads],
        )
        base, length = square.base if square else vector, terms.lengths[vector]
        registers, count, code = _allocate(terms, scalars + stored, uses, {vector, base})
        firsts = len(self.feeds), len(self.code) // 4
        self.feeds += [(SCALAR, self._main[scalar]) for scalar in scalars]
        self.feeds += [terms.steps[part][:2] for part in stored]
        self.code += code
        place = (square.weight, self.residual_count) if square else (0.0, -1)
        spans = firsts[0], len(self.feeds), firsts[1], len(self.code) // 4
        self.loops.append((operation, length, *spans, (registers[vector], registers[base], *place)))
        self.register_count = max(self.register_count, count)
        self.residual_count += length * bool(square)
        self.work += length * len(uses)
        return len(self.loops) - 1
