"""A formula to minimise and the box that its variables stay in, checked."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from plyward_engine.errors import InputError, quoted
from plyward_engine.optimize.formula import NAME, compile_formula
from plyward_engine.optimize.program import Program

MOST_VARIABLES = 2_000

_WIDEST_REGION = 1e150


@dataclass(frozen=True)
class Variable:
    name: str = ""
    lower: float = -math.inf
    upper: float = math.inf
    start: float | None = None

    def region(self) -> tuple[float, float]:
        """Where restarts begin: between the bounds, and on an open side not far from the start."""
        centre = min(max(self.start or 0.0, self.lower), self.upper)
        reach = min(10 * max(1.0, abs(centre)), _WIDEST_REGION)
        return (
            self.lower if centre - self.lower < _WIDEST_REGION else centre - reach,
            self.upper if self.upper - centre < _WIDEST_REGION else centre + reach,
        )


@dataclass(frozen=True)
class Problem:
    program: Program
    variables: tuple[Variable, ...]
    maximize: bool = False
    target: float | None = None

    @staticmethod
    def of(
        expression: str,
        variables: Sequence[Variable],
        *,
        maximize: bool = False,
        target: float | None = None,
    ) -> "Problem":
        """Raises InputError."""
        if len(variables) > MOST_VARIABLES:
            cause = f"there are {len(variables):,}; the limit is {MOST_VARIABLES:,}"
            raise InputError("formula.variables", cause)
        names: dict[str, None] = {}
        for index, variable in enumerate(variables):
            _check(variable, f"formula.variables[{index}]", taken=variable.name in names)
            names[variable.name] = None
        try:
            program = compile_formula(expression, list(names))
        except ValueError as fault:
            raise InputError("formula.expression", str(fault)) from None
        if not variables:
            raise InputError("formula.variables", "give at least one variable")
        if target is not None and not math.isfinite(target):
            raise InputError("target", "must be a finite number")
        return Problem(program, tuple(variables), maximize, target)


def _check(variable: Variable, field: str, *, taken: bool) -> None:
    name, lower, upper, start = variable.name, variable.lower, variable.upper, variable.start
    if not NAME.fullmatch(name):
        cause = f"{quoted(name)} is no name: use a letter, then letters, digits or '_'"
        raise InputError(f"{field}.name", cause)
    if taken:
        raise InputError(f"{field}.name", f"{quoted(name)} is given twice")
    if not lower < math.inf:
        raise InputError(f"{field}.lower", f"{lower} is no lower bound")
    if not upper > -math.inf:
        raise InputError(f"{field}.upper", f"{upper} is no upper bound")
    if lower > upper:
        cause = f"the range of {quoted(name)} is empty: lower {lower:g} is above upper {upper:g}"
        raise InputError(f"{field}.lower", cause)
    if start is not None and not (math.isfinite(start) and lower <= start <= upper):
        raise InputError(f"{field}.start", f"{start:g} is not within [{lower:g}, {upper:g}]")
