"""Reads formulas as people type them. Only the operations listed here can ever run.

A parser library took longer over a formula than the search for its minimum does, so this is
precedence climbing over one regular expression's tokens.
"""

import itertools
import math
import re
from collections.abc import Mapping

import numpy as np

from plyward_engine.errors import quoted
from plyward_engine.formulas.terms import ADD, DIVIDE, MULTIPLY, SUBTRACT, Operation, Terms

LONGEST_FORMULA = 100_000
DEEPEST_NESTING = 200

NAME = re.compile(r"[^\W\d²³][^\W²³]*")
CONSTANTS = {"pi": math.pi, "π": math.pi, "tau": math.tau, "e": math.e}
FUNCTIONS = {operation.name.lower(): operation for operation in list(Operation)[4:]} | {
    "ln": Operation.LOG,
    "arcsin": Operation.ASIN,
    "arccos": Operation.ACOS,
    "arctan": Operation.ATAN,
}
REDUCTIONS = ("sum", "prod", "mean", "norm")
COMPARISONS = ("<=", ">=", "<", ">", "==", "=")

_TOKEN = re.compile(
    rf"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?|{NAME.pattern}|\*\*|[<>=]=|\S"
)
_PLAIN_SIGNS = {"**": "^", "≤": "<=", "≥": ">="} | dict(
    zip("\u00d7\u00b7\u00f7\u2212\u2013", "**/--", strict=True)
)
_BINARY = {"+": (1, ADD), "-": (1, SUBTRACT), "*": (2, MULTIPLY), "/": (2, DIVIDE)}
_SUPERSCRIPTS = {"²": 2.0, "³": 3.0}
_END = ""


def parse(text: str, terms: Terms, names: Mapping[str, int]) -> int:
    """The term of an expression. Raises ValueError, naming the column and the cause."""
    return _Parser(text, terms, names).sides(())[0][0]


def parse_objective(text: str, terms: Terms, names: Mapping[str, int]) -> int:
    """Like `parse`, but `y ~ model` is the sum of the squares of `y - model`."""
    sides, _ = _Parser(text, terms, names).sides(("~",))
    if len(sides) > 2:
        raise ValueError("it has more than one '~'")
    if len(sides) == 2:
        misfit = terms.apply(SUBTRACT, *sides)
        return terms.reduce(ADD, terms.apply(MULTIPLY, misfit, misfit))
    if length := terms.lengths[sides[0]]:
        raise ValueError(f"it has {length:,} values, not one; put sum(...) around it")
    return sides[0]


def parse_comparisons(
    text: str, terms: Terms, names: Mapping[str, int]
) -> list[tuple[int, str, int]]:
    """The left side, the sign and the right side of each link of a chain, such as `0 < x <= y`."""
    sides, signs = _Parser(text, terms, names).sides(COMPARISONS)
    if not signs:
        raise ValueError(
            f"column {len(text.rstrip()) + 1}: a comparison, such as '<= 0', must follow"
        )
    return list(zip(sides, signs, sides[1:], strict=False))


class _Parser:
    def __init__(self, text: str, terms: Terms, names: Mapping[str, int]) -> None:
        if len(text) > LONGEST_FORMULA:
            raise ValueError(f"has {len(text):,} characters; the limit is {LONGEST_FORMULA:,}")
        if not text.strip():
            raise ValueError("is empty")
        self._text, self._terms, self._names = text, terms, names
        self._tokens = [_PLAIN_SIGNS.get(token, token) for token in _TOKEN.findall(text)] + [_END]
        self._at = self._blamed = self._depth = 0

    def sides(self, separators: tuple[str, ...]) -> tuple[list[int], list[str]]:
        try:
            sides, signs = [self._expression()], []
            while self._tokens[self._at] in separators:
                signs.append(self._tokens[self._at])
                self._at += 1
                sides.append(self._expression())
            if self._tokens[self._at] != _END:
                raise self._misplaced()
        except ValueError as fault:
            starts = (match.start() for match in _TOKEN.finditer(self._text))
            offset = next(itertools.islice(starts, self._blamed, None), len(self._text.rstrip()))
            raise ValueError(f"column {offset + 1}: {fault}") from None
        return sides, signs

    def _expression(self) -> int:
        """Operators wait on a stack until one follows that binds no tighter."""
        waiting: list[tuple[int, int, int, int]] = []
        while True:
            value = self._signed()
            binding, operation = _BINARY.get(self._tokens[self._at], (0, 0))
            while waiting and waiting[-1][0] >= binding:
                _, earlier, left, self._blamed = waiting.pop()
                value = self._terms.apply(earlier, left, value)
            if not binding:
                return value
            waiting.append((binding, operation, value, self._at))
            self._at += 1

    def _signed(self) -> int:
        """An operand with its signs and its power: `-x^2` is `-(x^2)`."""
        tokens, is_negative = self._tokens, False
        while tokens[self._at] in ("-", "+"):
            is_negative ^= tokens[self._at] == "-"
            self._at += 1
        value = self._operand()
        if tokens[self._at] == "^":
            sign_at = self._enter()
            exponent, self._blamed = self._signed(), sign_at
            value = self._terms.power(value, exponent)
            self._depth -= 1
        elif tokens[self._at] in _SUPERSCRIPTS:
            value = self._terms.power(value, self._terms.constant(_SUPERSCRIPTS[tokens[self._at]]))
            self._at += 1
        return self._terms.negate(value) if is_negative else value

    def _operand(self) -> int:
        at, token = self._at, self._tokens[self._at]
        if token == "(":
            self._enter()
            value = self._expression()
            self._leave(at, ")")
            return value
        if token == "[":
            return self._listed(at)
        if _is_number(token):
            self._at += 1
            if (number := float(token)) == math.inf:
                raise self._fault(at, f"{quoted(token)} is too large a number")
            return self._terms.constant(number)
        if not (token in self._names or NAME.match(token)):
            raise self._misplaced()
        self._at += 1
        if self._tokens[self._at] == "(":
            return self._call(at, self._arguments(")"))
        value = self._names[token] if token in self._names else self._constant(at)
        return self._indexed(at, value) if self._tokens[self._at] == "[" else value

    def _constant(self, at: int) -> int:
        name = self._tokens[at]
        if name.lower() in CONSTANTS:
            return self._terms.constant(CONSTANTS[name.lower()])
        if name.lower() in FUNCTIONS or name.lower() in REDUCTIONS:
            raise self._fault(at, f"{name} is a function, so write {name}(...)")
        raise self._fault(at, f"{quoted(name)} is not among the variables")

    def _arguments(self, closing: str) -> list[int]:
        opened_at = self._enter()
        arguments = [self._expression()]
        while self._tokens[self._at] == ",":
            self._at += 1
            arguments.append(self._expression())
        self._leave(opened_at, closing)
        return arguments

    def _listed(self, at: int) -> int:
        values = [self._terms.constants.get(term) for term in self._arguments("]")]
        if None in values:
            raise self._fault(at, "a list may hold only plain numbers")
        return self._terms.store(np.array(values))[0]

    def _call(self, at: int, arguments: list[int]) -> int:
        terms, written, self._blamed = self._terms, self._tokens[at], at
        name, operation = written.lower(), FUNCTIONS.get(written.lower(), 0)
        if operation in (Operation.MIN, Operation.MAX):
            is_alone = len(arguments) == 1
            return (
                terms.reduce(operation, *arguments)
                if is_alone
                else terms.combine(operation, arguments)
            )
        if not (operation or name in REDUCTIONS):
            if written in self._names or name in CONSTANTS:
                raise ValueError(f"{quoted(written)} is no function; put '*' before the '('")
            known = ", ".join(sorted([*FUNCTIONS, *REDUCTIONS]))
            raise ValueError(f"unknown function {quoted(written)}; choose from {known}")
        wanted = 2 if 0 < operation < Operation.ABS else 1
        if len(arguments) != wanted:
            takes = "one argument" if wanted == 1 else "two arguments"
            raise ValueError(f"{written} takes {takes}, not {len(arguments)}")
        if operation:
            return terms.apply(operation, arguments[0], arguments[-1])
        return _reduction(terms, name, *arguments)

    def _indexed(self, at: int, vector: int) -> int:
        """`x[2]`, `x[-1]` or `x[1:]`, as in Python."""
        name, length = self._tokens[at], self._terms.lengths[vector]
        if not length:
            raise self._fault(at, f"{quoted(name)} is no vector, so '[' cannot follow it")
        opened_at, start = self._enter(), self._index()
        if self._tokens[self._at] != ":":
            self._leave(opened_at, "]")
            if start is None or not -length <= start < length:
                raise self._fault(opened_at + 1, f"the elements of {name} are 0 to {length - 1}")
            return self._terms.element(vector, start % length)
        self._at += 1
        chosen = range(length)[start : self._index()]
        self._leave(opened_at, "]")
        if not chosen:
            raise self._fault(opened_at, f"this part of {name} is empty")
        kind, first, _ = self._terms.steps[vector]
        return self._terms.vector(kind, first + chosen.start, len(chosen))

    def _index(self) -> int | None:
        if self._tokens[self._at] in (":", "]"):
            return None
        at, index = self._at, self._terms.constants.get(self._expression(), 0.5)
        if not index.is_integer():
            raise self._fault(at, "an index must be a whole number")
        return int(index)

    def _enter(self) -> int:
        """Step over a bracket or a power's sign, and return where it was."""
        self._depth += 1
        if self._depth > DEEPEST_NESTING:
            raise self._fault(self._at, f"brackets or powers nest more than {DEEPEST_NESTING} deep")
        self._at += 1
        return self._at - 1

    def _leave(self, opened_at: int, closing: str) -> None:
        if self._tokens[self._at] == _END:
            raise self._fault(opened_at, f"this '{self._tokens[opened_at]}' is never closed")
        if self._tokens[self._at] != closing:
            raise self._misplaced()
        self._at += 1
        self._depth -= 1

    def _misplaced(self) -> ValueError:
        token = self._tokens[self._at]
        if token == _END:
            cause = "the formula ends where a value should follow"
        elif token == ")" and not self._depth:
            cause = "this ')' closes nothing"
        elif token == "(" or _is_number(token) or NAME.match(token):
            cause = f"an operator, such as '*', is missing before {quoted(token)}"
        else:
            cause = f"unexpected {quoted(token)}"
        return self._fault(self._at, cause)

    def _fault(self, at: int, cause: str) -> ValueError:
        self._blamed = at
        return ValueError(cause)


def _is_number(token: str) -> bool:
    return "0" <= token < ":" or (token[:1] == "." and token != ".")


def _reduction(terms: Terms, name: str, vector: int) -> int:
    if name == "prod":
        return terms.reduce(MULTIPLY, vector)
    if name == "norm":
        squares = terms.reduce(ADD, terms.apply(MULTIPLY, vector, vector))
        return terms.apply(Operation.SQRT, squares, squares)
    total = terms.reduce(ADD, vector)
    count = terms.constant(float(terms.lengths[vector] or 1))
    return terms.apply(DIVIDE, total, count) if name == "mean" else total
