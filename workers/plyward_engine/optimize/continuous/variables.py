"""A formula's variables, checked."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from plyward_engine.errors import InputError, quoted
from plyward_engine.native import F64, Flag, Struct, kernel

_WIDEST_REGION = 1e150


class Axis(Struct):
    """One number that is sought: its bounds, and the region in which runs begin."""

    lower: F64
    upper: F64
    low: F64
    width: F64
    start: F64  # NaN if none is given
    is_integer: Flag

    @kernel
    def clamp(self, value: float) -> float:
        return min(max(value, self.lower), self.upper)


@dataclass(frozen=True)
class Variable:
    name: str = ""
    lower: float = -math.inf
    upper: float = math.inf
    start: float | None = None
    integer: bool = False
    size: int | None = None
    starts: Sequence[float] = ()

    def labels(self) -> list[str]:
        return [f"{self.name}[{at}]" for at in range(self.size)] if self.size else [self.name]

    def axes(self) -> list[tuple[float | bool, ...]]:
        """On an open side, runs begin not far from the start."""
        lower, upper = self._bounds()
        axes: list[tuple[float | bool, ...]] = []
        for start in self._starts():
            centre = min(max(start or 0.0, lower), upper)
            reach = min(10 * max(1.0, abs(centre)), _WIDEST_REGION)
            low = lower if centre - lower < _WIDEST_REGION else centre - reach
            high = upper if upper - centre < _WIDEST_REGION else centre + reach
            given = math.nan if start is None else start
            axes.append((lower, upper, low, high - low, given, self.integer))
        return axes

    def check(self, field: str) -> None:
        if not self.lower < math.inf:
            raise InputError(f"{field}.lower", f"{self.lower} is no lower bound")
        if not self.upper > -math.inf:
            raise InputError(f"{field}.upper", f"{self.upper} is no upper bound")
        lower, upper = self._bounds()
        if lower > upper:
            cause = f"lower {self.lower:g} is above upper {self.upper:g}"
            if self.lower <= self.upper:
                cause = f"no whole number lies from {self.lower:g} to {self.upper:g}"
            raise InputError(
                f"{field}.lower", f"the range of {quoted(self.name)} is empty: {cause}"
            )
        if self.size is not None and self.size < 1:
            raise InputError(f"{field}.size", f"must be 1 or more, not {self.size}")
        if self.starts and (len(self.starts) != self.size or self.start is not None):
            cause = "give one for each element of a vector, or one `start` for all"
            raise InputError(f"{field}.starts", cause)
        for start in self._starts():
            if start is not None and not (math.isfinite(start) and lower <= start <= upper):
                cause = f"{start:g} is not within [{lower:g}, {upper:g}]"
                raise InputError(f"{field}.start{'s' * bool(self.starts)}", cause)

    def _starts(self) -> Sequence[float | None]:
        return self.starts if self.starts else [self.start] * (self.size or 1)

    def _bounds(self) -> tuple[float, float]:
        if self.integer:
            return float(np.ceil(self.lower)), float(np.floor(self.upper))
        return self.lower, self.upper
