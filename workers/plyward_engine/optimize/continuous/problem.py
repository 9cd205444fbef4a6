"""A formula to minimise, with its variables, data and constraints, checked and compiled."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from plyward_engine.errors import InputError, check_count, quoted
from plyward_engine.formulas.parser import LONGEST_FORMULA, NAME, parse_comparisons, parse_objective
from plyward_engine.formulas.program import Program, build
from plyward_engine.formulas.squares import find_squares
from plyward_engine.formulas.terms import VARIABLE, Terms
from plyward_engine.optimize.continuous.constraints import RELATIONS, Relation
from plyward_engine.optimize.continuous.plug_ins import check_registered
from plyward_engine.optimize.continuous.variables import Variable
from plyward_engine.optimize.problem import Problem

MOST_VARIABLES = 2_000
MOST_CONSTRAINTS = 2_000
MOST_COLUMNS = 1_000
MOST_ROWS = 2_000_000
MOST_WORK = 100_000_000
"""Operations for one point, so that a worker can pause about ten times a second."""
DEAR_NANOSECONDS = 20_000
"""An evaluation that takes this long dwarfs any method's own work."""

_LONGEST_NAME = 200
_NANOSECONDS_AN_OPERATION = 0.3


@dataclass(frozen=True)
class FormulaProblem(Problem):
    program: Program
    """Its outputs are the value, and then each constraint's lesser and greater side."""
    variables: tuple[Variable, ...]
    relations: tuple[Relation, ...] = ()
    registered: str = ""
    """The installed objective that gives the value, as if it were one more variable."""

    @staticmethod
    def of(
        expression: str,
        variables: Sequence[Variable],
        constraints: Sequence[str] = (),
        columns: Sequence[tuple[str, ArrayLike]] = (),
        registered: str = "",
        **aims: Any,
    ) -> "FormulaProblem":
        """Raises InputError."""
        terms, names = _name_inputs(variables, columns, bool(registered))
        if registered and expression:
            raise InputError("formula.registered", "give this or an expression, not both")
        if registered:
            check_registered(registered)
            result = terms.variable_count - 1
        else:
            with _blaming("formula.expression"):
                result = parse_objective(expression, terms, names)
        if not variables:
            raise InputError("formula.variables", "give at least one variable")
        sides, relations = _read_constraints(constraints, terms, names)
        is_plain = not (relations or aims.get("maximize"))
        program = build(terms, [result, *sides], find_squares(terms, result) if is_plain else ())
        check_count("formula.expression", program.work, MOST_WORK, " operations over all rows")
        return FormulaProblem(program, tuple(variables), tuple(relations), registered, **aims)

    @property
    def nanoseconds(self) -> float:
        """For one point. Guessed and not measured, so that a seed always gives the same search."""
        work = self.program.work + self.program.variable_count + 4 * len(self.relations)
        return max(_NANOSECONDS_AN_OPERATION * work, DEAR_NANOSECONDS * bool(self.registered))

    def labels(self) -> list[str]:
        return [label for variable in self.variables for label in variable.labels()]


@contextlib.contextmanager
def _blaming(field: str) -> Iterator[None]:
    try:
        yield
    except ValueError as fault:
        raise InputError(field, getattr(fault, "cause", str(fault))) from None


def _name_inputs(
    variables: Sequence[Variable], columns: Sequence[tuple[str, ArrayLike]], extra: int
) -> tuple[Terms, dict[str, int]]:
    count = sum(max(variable.size or 1, 1) for variable in variables)
    check_count("formula.variables", count, MOST_VARIABLES)
    check_count("formula.columns", len(columns), MOST_COLUMNS)
    terms, first = Terms(count + extra), 0
    names: dict[str, int] = {}
    for index, variable in enumerate(variables):
        field, size = f"formula.variables[{index}]", variable.size
        _check_name(variable.name, field, names)
        variable.check(field)
        names[variable.name] = terms.vector(VARIABLE, first, size) if size else first
        first += size or 1
    arrays = [np.asarray(values, np.float64) for _, values in columns]
    for index, term in enumerate(terms.store(*arrays) if columns else ()):
        field, values = f"formula.columns[{index}]", arrays[index]
        _check_name(columns[index][0], field, names)
        check_count(f"{field}.values", len(values), MOST_ROWS)
        if not len(values):
            raise InputError(f"{field}.values", "is empty")
        if not np.isfinite(values).all():
            at = np.isfinite(values).argmin()
            raise InputError(f"{field}.values[{at}]", f"{values[at]} is not a finite number")
        names[columns[index][0]] = term
    return terms, names


def _check_name(name: str, field: str, taken: dict[str, int]) -> None:
    if not NAME.fullmatch(name):
        cause = f"{quoted(name)} is no name: use a letter, then letters, digits or '_'"
        raise InputError(f"{field}.name", cause)
    if len(name) > _LONGEST_NAME:
        raise InputError(f"{field}.name", f"has more than {_LONGEST_NAME} characters")
    if name in taken:
        raise InputError(f"{field}.name", f"{quoted(name)} is given twice")


def _read_constraints(
    constraints: Sequence[str], terms: Terms, names: dict[str, int]
) -> tuple[list[int], list[Relation]]:
    """A comparison of vectors is a constraint for each element."""
    check_count("formula.constraints", len(constraints), MOST_CONSTRAINTS)
    check_count(
        "formula.constraints", sum(map(len, constraints)), 5 * LONGEST_FORMULA, " characters"
    )
    sides: list[int] = []
    relations: list[Relation] = []
    for index, text in enumerate(constraints):
        with _blaming(f"formula.constraints[{index}]"):
            for left, sign, right in parse_comparisons(text, terms, names):
                pair = (right, left) if ">" in sign else (left, right)
                lengths = {terms.lengths[side] for side in pair} - {0} or {1}
                if len(lengths) > 1:
                    raise ValueError(
                        f"its sides have {min(lengths):,} and {max(lengths):,} elements"
                    )
                (count,) = lengths
                if len(relations) + count > MOST_CONSTRAINTS:
                    cause = f"it makes more than {MOST_CONSTRAINTS:,} constraints in all"
                    raise ValueError(f"{cause}; compare the vector's min(...) or max(...) instead")
                lesser, greater = (terms.elements(side) for side in pair)
                for at in range(count):
                    sides += lesser[at % len(lesser)], greater[at % len(greater)]
                relations += [RELATIONS[sign]] * count
    return sides, relations
