"""A formula as numbered terms, each made once, from terms with lower numbers.

A term is a number, or a vector with a `length`. Operations work element by element, and only a
reduction turns a vector into a number.
"""

import enum
import functools
import operator
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

_LARGEST_EXPANDED_POWER = 64
_LONGEST_UNROLLED = 64
"""Reductions of longer vectors become loops."""
MOST_TERMS = 200_000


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


# The kinds of term that are no operation, and what the two other numbers of their steps are.
VARIABLE = -1  # the first of `length` variables, or the only one
DATA = -2  # where it begins in `Terms.data`
CONSTANT = -3
LOOP = -4  # the vector, and the operation that reduces it

ADD, SUBTRACT, MULTIPLY, DIVIDE = map(int, list(Operation)[:4])
_FOLDED = {ADD: operator.add, SUBTRACT: operator.sub, MULTIPLY: operator.mul}

Step = tuple[int, int, int]


class Terms:
    """The first terms are the variables. Faults are ValueErrors."""

    def __init__(self, variable_count: int) -> None:
        self.variable_count = variable_count
        self.steps: list[Step] = [(VARIABLE, index, 0) for index in range(variable_count)]
        self.lengths = [0] * variable_count
        self.constants: dict[int, float] = {}
        self.data: NDArray[np.float64] = np.empty(0)
        self._numbers: dict[float | Step, int] = {}

    def constant(self, value: float) -> int:
        if (term := self._numbers.get(value)) is None:
            term = self._add(value, (CONSTANT, 0, 0), 0)
            self.constants[term] = value
        return term

    def vector(self, kind: int, first: int, length: int) -> int:
        step = (kind, first, length)
        return self._numbers.get(step) or self._add(step, step, length)

    def store(self, *columns: NDArray[np.float64]) -> list[int]:
        firsts = np.cumsum([len(self.data), *map(len, columns)]).tolist()
        self.data = np.concatenate([self.data, *columns])
        return [self.vector(DATA, firsts[at], len(column)) for at, column in enumerate(columns)]

    def apply(self, operation: int, left: int, right: int) -> int:
        """An operation of one argument is given it twice."""
        step = (operation, left, right)
        if term := self._numbers.get(step):
            return term
        constants = self.constants
        if left in constants and right in constants and operation in _FOLDED:
            return self.constant(_FOLDED[operation](constants[left], constants[right]))
        length, other = self.lengths[left], self.lengths[right]
        if length != other and length and other:
            raise ValueError(f"the vectors here have {length:,} and {other:,} elements")
        return self._add(step, step, length or other)

    def negate(self, term: int) -> int:
        return self.apply(MULTIPLY, self.constant(-1.0), term)

    def power(self, base: int, exponent: int) -> int:
        """Small whole powers become multiplications, which are twenty times quicker."""
        count = self.constants.get(exponent, 0.0)
        if not (count.is_integer() and 1 <= abs(count) <= _LARGEST_EXPANDED_POWER):
            return self.apply(Operation.POW, base, exponent)
        product = base
        for bit in f"{int(abs(count)):b}"[1:]:
            product = self.apply(MULTIPLY, product, product)
            if bit == "1":
                product = self.apply(MULTIPLY, product, base)
        return product if count > 0 else self.apply(DIVIDE, self.constant(1.0), product)

    def reduce(self, operation: int, term: int) -> int:
        if self.lengths[term] > _LONGEST_UNROLLED:
            step = (LOOP, term, operation)
            return self._numbers.get(step) or self._add(step, step, 0)
        return self.combine(operation, self.elements(term))

    def combine(self, operation: int, terms: Iterable[int]) -> int:
        return functools.reduce(functools.partial(self.apply, operation), terms)

    def elements(self, term: int) -> list[int]:
        """A term for each element of a vector; or, for a number, itself."""
        length = self.lengths[term]
        made: dict[int, list[int]] = {}
        for part in self.vectors_in(term):
            kind, left, right = self.steps[part]
            if kind < 0:
                made[part] = [self.element(part, index) for index in range(length)]
            else:
                lefts, rights = (made.get(side) or [side] * length for side in (left, right))
                made[part] = [self.apply(kind, *pair) for pair in zip(lefts, rights, strict=True)]
        return made.get(term, [term])

    def element(self, stored: int, index: int) -> int:
        """Of a vector of variables or of data."""
        kind, first, _ = self.steps[stored]
        return first + index if kind == VARIABLE else self.constant(float(self.data[first + index]))

    def vectors_in(self, term: int) -> list[int]:
        """The vectors that a vector is made from, and last itself."""
        found, waiting = set(), [term]
        while waiting:
            term = waiting.pop()
            if self.lengths[term] and term not in found:
                found.add(term)
                waiting += self.operands(term)
        return sorted(found)

    def operands(self, term: int) -> tuple[int, ...]:
        kind, left, right = self.steps[term]
        return (left, right) if kind > 0 else (left,) if kind == LOOP else ()

    def _add(self, key: float | Step, step: Step, length: int) -> int:
        term = self._numbers[key] = len(self.steps)
        if term > MOST_TERMS:
            raise ValueError(f"it comes to more than {MOST_TERMS:,} operations")
        self.steps.append(step)
        self.lengths.append(length)
        return term
