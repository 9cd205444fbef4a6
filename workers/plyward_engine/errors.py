"""The engine's one error for bad input."""

import math
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

LARGEST_NUMBER = 1e100


class InputError(ValueError):
    """Input that cannot be searched. `field` is a dotted path into the request."""

    def __init__(self, field: str, cause: str) -> None:
        super().__init__(field, cause)
        self.field = field
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.field}: {self.cause}"


def quoted(text: str) -> str:
    """A user's text, safe and short enough for an error message."""
    return repr(text if len(text) <= 40 else text[:40] + "...")


def check_positive(message: str, fields: Mapping[str, float | None]) -> None:
    """Refuse any field that is set but is not a finite number above zero."""
    for name, value in fields.items():
        if value is not None and not 0 < value < math.inf:
            raise InputError(f"{message}.{name}", f"must be a number above 0, not {value:g}")


def check_count(field: str, count: int, limit: int, what: str = "") -> None:
    if count > limit:
        raise InputError(field, f"there are {count:,}{what}; the limit is {limit:,}")


def check_numbers(field: str, values: NDArray[np.float64]) -> None:
    """Sums of them must not overflow."""
    if not (is_usable := np.abs(values) <= LARGEST_NUMBER).all():
        at = is_usable.argmin()
        raise InputError(f"{field}[{at}]", f"{values.flat[at]} is not within ±{LARGEST_NUMBER:g}")
