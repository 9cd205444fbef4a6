"""Formulas as programs for the interpreter, so that a new formula needs no compiling."""

import enum
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

_LARGEST_EXPANDED_POWER = 64


class Operation(enum.IntEnum):
    ADD = enum.auto()
    SUBTRACT = enum.auto()
    MULTIPLY = enum.auto()
    DIVIDE = enum.auto()
    POW = enum.auto()
    MIN = enum.auto()
    MAX = enum.auto()
    ATAN2 = enum.auto()
    HYPOT = enum.auto()
    ABS = enum.auto()  # this one and all below take one argument
    SQRT = enum.auto()
    CBRT = enum.auto()
    EXP = enum.auto()
    LOG = enum.auto()
    LOG2 = enum.auto()
    LOG10 = enum.auto()
    SIN = enum.auto()
    COS = enum.auto()
    TAN = enum.auto()
    ASIN = enum.auto()
    ACOS = enum.auto()
    ATAN = enum.auto()
    SINH = enum.auto()
    COSH = enum.auto()
    TANH = enum.auto()
    ERF = enum.auto()
    FLOOR = enum.auto()
    CEIL = enum.auto()
    ROUND = enum.auto()
    SIGN = enum.auto()


@dataclass(frozen=True)
class Program:
    """Registers hold the variables, then the constants, then intermediate values."""

    variable_count: int
    constants: tuple[float, ...]
    instructions: NDArray[np.int32]
    """A row for each: operation, target register, left register, right register."""
    register_count: int
    result: int
    """The register that ends up holding the formula's value."""


class ProgramBuilder:
    """Collects a formula's terms, each just once. Terms are numbered, the variables first."""

    def __init__(self, variable_count: int) -> None:
        self._variable_count = variable_count
        self._terms: dict[float | tuple[int, int, int], int] = {}
        self._constants: dict[int, float] = {}

    def constant(self, value: float) -> int:
        term = self._term(value)
        self._constants[term] = value
        return term

    def apply(self, operation: Operation, left: int, right: int | None = None) -> int:
        return self._term((operation, left, left if right is None else right))

    def negate(self, term: int) -> int:
        if term in self._constants:
            return self.constant(-self._constants[term])
        return self.apply(Operation.MULTIPLY, self.constant(-1.0), term)

    def power(self, base: int, exponent: int) -> int:
        """Small whole powers become multiplications, which are twenty times quicker."""
        count = self._constants.get(exponent, 0.0)
        if not (count.is_integer() and 1 <= abs(count) <= _LARGEST_EXPANDED_POWER):
            return self.apply(Operation.POW, base, exponent)
        product = base
        for bit in f"{int(abs(count)):b}"[1:]:
            product = self.apply(Operation.MULTIPLY, product, product)
            if bit == "1":
                product = self.apply(Operation.MULTIPLY, product, base)
        return product if count > 0 else self.apply(Operation.DIVIDE, self.constant(1.0), product)

    def build(self, result: int) -> Program:
        """Give each term a register. Registers are reused, so that they stay in the L1 cache."""
        steps = {term: step for step, term in self._terms.items() if isinstance(step, tuple)}
        last_use = {operand: term for term, step in steps.items() for operand in step[1:]}
        inputs = [*range(self._variable_count), *self._constants]
        registers = {term: register for register, term in enumerate(inputs)}
        register_count, instructions = len(inputs), []
        free: list[int] = []
        for term, (operation, left, right) in steps.items():
            if not free:
                free.append(register_count)
                register_count += 1
            # The target is never an operand: loops whose arrays overlap are not vectorised.
            registers[term] = free.pop()
            instructions += [operation, registers[term], registers[left], registers[right]]
            for operand in {left, right}:
                if operand in steps and last_use[operand] == term and operand != result:
                    free.append(registers[operand])
        return Program(
            self._variable_count,
            tuple(self._constants.values()),
            np.array(instructions, np.int32).reshape(-1, 4),
            register_count,
            registers[result],
        )

    def _term(self, content: float | tuple[int, int, int]) -> int:
        return self._terms.setdefault(content, self._variable_count + len(self._terms))
