"""Reads formulas as people type them. Only the operations listed here can ever run."""

import functools
import math
import re
import threading
from collections.abc import Sequence
from typing import Any

import lark

from plyward_engine.errors import quoted
from plyward_engine.optimize.program import Operation, Program, ProgramBuilder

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

_GRAMMAR = rf"""
?sum: product
    | sum "+" product        -> add
    | sum _MINUS product     -> subtract
?product: signed
    | product _TIMES signed  -> multiply
    | product _OVER signed   -> divide
?signed: atom
    | atom _POWER signed     -> power
    | atom SUPERSCRIPT       -> superscript
    | _MINUS signed          -> negate
    | "+" signed
?atom: NUMBER                -> number
    | NAME                   -> name
    | NAME "(" sum ("," sum)* ")" -> call
    | "(" sum ")"

NUMBER: /([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?/
NAME: /{NAME.pattern}/
SUPERSCRIPT: /[²³]/
_POWER.2: "^" | "**"
_TIMES: /[*\u00d7\u00b7]/
_OVER: /[\/\u00f7]/
_MINUS: /[-\u2212\u2013]/
%ignore /\s+/
"""


class FormulaError(ValueError):
    def __init__(self, offset: int, cause: str) -> None:
        super().__init__(f"column {offset + 1}: {cause}")


def compile_formula(text: str, variables: Sequence[str]) -> Program:
    """Raises ValueError, naming the column and the cause."""
    if len(text) > LONGEST_FORMULA:
        raise ValueError(f"has {len(text):,} characters; the limit is {LONGEST_FORMULA:,}")
    if not text.strip():
        raise ValueError("is empty")
    _check_brackets(text)
    _emitter.builder = ProgramBuilder(len(variables))
    _emitter.variables = {name: term for term, name in enumerate(variables)}
    try:
        result: Any = _parser().parse(text)
    except lark.UnexpectedCharacters as fault:
        raise FormulaError(fault.pos_in_stream or 0, f"unexpected {quoted(fault.char)}") from None
    except lark.UnexpectedToken as fault:
        raise _misplaced(fault.token, text) from None
    return _emitter.builder.build(result)


def _check_brackets(text: str) -> None:
    opened = []
    for bracket in re.finditer(r"[()]", text):
        if bracket[0] == "(":
            opened.append(bracket.start())
        elif not opened:
            raise FormulaError(bracket.start(), "this ')' closes nothing")
        else:
            opened.pop()
        if len(opened) > DEEPEST_NESTING:
            raise FormulaError(bracket.start(), f"brackets nest more than {DEEPEST_NESTING} deep")
    if opened:
        raise FormulaError(opened[-1], "this '(' is never closed")


def _misplaced(token: lark.Token, text: str) -> FormulaError:
    if token.type == "$END":
        return FormulaError(len(text.rstrip()), "the formula ends where a value should follow")
    if token.type in ("NUMBER", "NAME", "LPAR"):
        return _fault(token, f"an operator, such as '*', is missing before {quoted(str(token))}")
    return _fault(token, f"unexpected {quoted(str(token))}")


def _fault(token: lark.Token, cause: str) -> FormulaError:
    return FormulaError(token.start_pos or 0, cause)


class _Emitter(threading.local):
    """The parser calls one method for each rule that it matches. Each returns a term."""

    builder: ProgramBuilder
    variables: dict[str, int]

    def add(self, terms: list[int]) -> int:
        return self.builder.apply(Operation.ADD, *terms)

    def subtract(self, terms: list[int]) -> int:
        return self.builder.apply(Operation.SUBTRACT, *terms)

    def multiply(self, terms: list[int]) -> int:
        return self.builder.apply(Operation.MULTIPLY, *terms)

    def divide(self, terms: list[int]) -> int:
        return self.builder.apply(Operation.DIVIDE, *terms)

    def power(self, terms: list[int]) -> int:
        return self.builder.power(*terms)

    def superscript(self, parts: tuple[int, lark.Token]) -> int:
        return self.builder.power(parts[0], self.builder.constant(2.0 if parts[1] == "²" else 3.0))

    def negate(self, terms: list[int]) -> int:
        return self.builder.negate(*terms)

    def number(self, tokens: list[lark.Token]) -> int:
        if math.isinf(value := float(tokens[0])):
            raise _fault(tokens[0], f"{quoted(str(tokens[0]))} is too large a number")
        return self.builder.constant(value)

    def name(self, tokens: list[lark.Token]) -> int:
        name = tokens[0].value
        if name in self.variables:
            return self.variables[name]
        if name.lower() in CONSTANTS:
            return self.builder.constant(CONSTANTS[name.lower()])
        if name.lower() in FUNCTIONS:
            raise _fault(tokens[0], f"{name} is a function, so write {name}(...)")
        raise _fault(tokens[0], f"{quoted(name)} is not among the variables")

    def call(self, parts: list[Any]) -> int:
        name: lark.Token = parts[0]
        arguments: list[int] = parts[1:]
        operation = FUNCTIONS.get(name.lower())
        if operation is None:
            if name in self.variables or name.lower() in CONSTANTS:
                raise _fault(name, f"{quoted(str(name))} is no function; put '*' before the '('")
            known = ", ".join(sorted(FUNCTIONS))
            raise _fault(name, f"unknown function {quoted(str(name))}; choose from {known}")
        if operation in (Operation.MIN, Operation.MAX):
            return functools.reduce(functools.partial(self.builder.apply, operation), arguments)
        wanted = 1 if operation >= Operation.ABS else 2
        if len(arguments) != wanted:
            takes = "one argument" if wanted == 1 else "two arguments"
            raise _fault(name, f"{name} takes {takes}, not {len(arguments)}")
        return self.builder.apply(operation, *arguments)


_emitter = _Emitter()


@functools.cache
def _parser() -> lark.Lark:
    return lark.Lark(_GRAMMAR, start="sum", parser="lalr", lexer="basic", transformer=_emitter)
