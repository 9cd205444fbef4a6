"""Sees whether a formula is a sum of squares, however it is weighted, averaged or rooted."""

from typing import NamedTuple

from plyward_engine.formulas.terms import (
    ADD,
    DIVIDE,
    LOOP,
    MULTIPLY,
    SUBTRACT,
    VARIABLE,
    Operation,
    Terms,
)

_MOST_VISITS = 50_000
"""Terms are shared, so a short formula can stand for a vast sum."""


class Square(NamedTuple):
    """Its residual is sqrt(weight * term), with the sign of `base`."""

    term: int
    base: int
    weight: float
    loop: int | None
    """The term that sums it, if it is a long vector."""


def find_squares(terms: Terms, result: int) -> list[Square]:
    """The result rises with the sum of these. Empty if it is of another form."""
    constants = terms.constants
    squares: list[Square] = []
    varies: list[bool] = []
    waiting = [(result, 1.0, True)]  # with its weight, and whether all else is constant
    for _ in range(_MOST_VISITS):
        if not waiting:
            loops = [square.loop for square in squares if square.loop]
            return squares if len(set(loops)) == len(loops) else []
        term, weight, is_alone = waiting.pop()
        kind, left, right = terms.steps[term]
        if kind in (ADD, MULTIPLY) and left in constants:
            left, right = right, left
        factor = constants.get(right) if kind > 0 else None
        if kind in (ADD, SUBTRACT) and factor is not None:
            waiting.append((left, weight, is_alone))
        elif kind in (MULTIPLY, DIVIDE) and factor is not None and factor > 0:
            waiting.append(
                (left, weight * factor if kind == MULTIPLY else weight / factor, is_alone)
            )
        elif kind == Operation.SQRT and is_alone:
            waiting.append((left, 1.0, True))
        elif kind == ADD:
            waiting += [(right, weight, False), (left, weight, False)]
        elif term not in constants:
            is_loop = kind == LOOP and right == ADD
            base = _base(terms, left if is_loop else term, varies)
            if base is None:
                break
            squares.append(
                Square(left if is_loop else term, base, weight, term if is_loop else None)
            )
    return []


def _base(terms: Terms, term: int, varies: list[bool]) -> int | None:
    """What is squared, if the term is that square times factors with no variable in them."""
    while True:
        kind, left, right = terms.steps[term]
        if kind == MULTIPLY and left == right:
            return left
        if kind not in (MULTIPLY, DIVIDE):
            return None
        for each in range(len(varies), term):
            operands = terms.operands(each)
            varies.append(terms.steps[each][0] == VARIABLE or any(varies[at] for at in operands))
        term, factor = (right, left) if kind == MULTIPLY and varies[right] else (left, right)
        if varies[factor] or terms.constants.get(factor, 1) <= 0:
            return None
