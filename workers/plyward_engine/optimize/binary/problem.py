"""A quadratic function of variables that each take one of two values, checked and made sparse."""

import enum
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from plyward_engine.errors import InputError, check_count, check_numbers
from plyward_engine.optimize.binary.temperatures import freezing_range
from plyward_engine.optimize.problem import Problem

MOST_VARIABLES = 1_000_000
MOST_ENTRIES = 8_000_000
MOST_SOLUTIONS = 1_000
MOST_SOLUTION_VALUES = 5_000_000
"""Solutions times variables."""

_DENSE_SHARE = 0.2
"""With more couplings than this, whole rows are quicker to add than their entries."""


class Domain(enum.Enum):
    """The API's `Domain` has the same names."""

    BINARY = enum.auto()
    SPIN = enum.auto()
    CUT = enum.auto()


@dataclass(frozen=True)
class QuadraticProblem(Problem):
    """Its value at v is offset + linear . v + v . couplings . v / 2, times `sign`."""

    low: int
    """Each variable is this or 1."""
    offset: float
    linear: NDArray[np.float64]
    couplings: sparse.csr_array
    """Symmetric, with nothing on the diagonal. A dense problem's rows are stored whole."""
    temperatures: tuple[float, float]
    start: NDArray[np.int8] | None = None
    solutions: int = 1

    @staticmethod
    def of(
        domain: Domain,
        rows: ArrayLike,
        columns: ArrayLike,
        values: ArrayLike,
        *,
        size: int | None = None,
        start: ArrayLike = (),
        solutions: int = 1,
        **aims: Any,
    ) -> "QuadraticProblem":
        """Raises InputError."""
        rows, columns, values = np.asarray(rows), np.asarray(columns), np.asarray(values, float)
        size = _check_entries(rows, columns, values, size)
        if not 1 <= solutions <= MOST_SOLUTIONS:
            raise InputError("quadratic.solutions", f"must be from 1 to {MOST_SOLUTIONS:,}")
        check_count(
            "quadratic.solutions", solutions * size, MOST_SOLUTION_VALUES, " values in them"
        )
        values = -values if aims.get("maximize") else values
        is_linear, low = rows == columns, 0 if domain is Domain.BINARY else -1
        linear = np.bincount(rows[is_linear].astype(int), values[is_linear], size).astype(float)
        pairs, offset = ~is_linear, 0.0
        rows, columns, values = rows[pairs], columns[pairs], values[pairs]
        if domain is Domain.CUT:  # an edge is cut when (1 - s t) / 2 is 1
            linear, offset, values = np.zeros(size), values.sum() / 2, values / -2
        ends = np.concatenate([rows, columns], dtype=np.int32, casting="unsafe")
        others = np.roll(ends, len(rows))
        couplings = sparse.csr_array((np.tile(values, 2), (ends, others)), (size, size))
        couplings.eliminate_zeros()
        temperatures = freezing_range(linear, couplings, low)
        if couplings.nnz > _DENSE_SHARE * size * size:
            couplings = _with_whole_rows(couplings)
        begun = _check_start(np.asarray(start), size, low)
        return QuadraticProblem(
            low, offset, linear, couplings, temperatures, begun, solutions, **aims
        )

    def fields(self, values: NDArray[Any]) -> NDArray[np.float64]:
        """What raising each variable by 1 would add."""
        fields: NDArray[np.float64] = self.couplings @ values.astype(float) + self.linear
        return fields

    def energy(self, values: NDArray[Any], fields: NDArray[np.float64]) -> float:
        """The value, times `sign`."""
        return float(self.offset + (values * (fields + self.linear)).sum() / 2)


def _with_whole_rows(couplings: sparse.csr_array) -> sparse.csr_array:
    size = couplings.shape[0]
    places = np.arange(size + 1, dtype=np.int32)
    return sparse.csr_array(
        (couplings.toarray().ravel(), np.tile(places[:-1], size), size * places)
    )


def _check_entries(
    rows: NDArray[Any], columns: NDArray[Any], values: NDArray[Any], size: int | None
) -> int:
    """Returns the number of variables."""
    if not len(rows) == len(columns) == len(values):
        cause = f"there are {len(values):,}, for {len(rows):,} rows and {len(columns):,} columns"
        raise InputError("quadratic.values", cause)
    if not (len(values) or size):
        raise InputError("quadratic.values", "give at least one entry")
    check_count("quadratic.values", len(values), MOST_ENTRIES)
    check_numbers("quadratic.values", values)
    if size is not None and not 1 <= size <= MOST_VARIABLES:
        raise InputError("quadratic.size", f"must be from 1 to {MOST_VARIABLES:,}")
    end = size or MOST_VARIABLES
    for name, indices in (("rows", rows), ("columns", columns)):
        if (is_outside := (indices < 0) | (indices >= end)).any():
            at = is_outside.argmax()
            cause = f"{indices[at]} is no variable: they are 0 to {end - 1:,}"
            raise InputError(f"quadratic.{name}[{at}]", cause + " at most" * (not size))
    return size or int(max(rows.max(), columns.max())) + 1


def _check_start(start: NDArray[Any], size: int, low: int) -> NDArray[np.int8] | None:
    if not len(start):
        return None
    if len(start) != size:
        raise InputError("quadratic.start", f"has {len(start):,} values, for {size:,} variables")
    if (is_wrong := (start != low) & (start != 1)).any():
        at = is_wrong.argmax()
        raise InputError(f"quadratic.start[{at}]", f"must be {low} or 1, not {start[at]}")
    return start.astype(np.int8)
