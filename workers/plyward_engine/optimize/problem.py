"""What all kinds of problem have in common."""

import math
from dataclasses import dataclass

from plyward_engine.errors import InputError


@dataclass(frozen=True, kw_only=True)
class Problem:
    maximize: bool = False
    target: float | None = None

    def __post_init__(self) -> None:
        if self.target is not None and not math.isfinite(self.target):
            raise InputError("target", "must be a finite number")

    @property
    def sign(self) -> float:
        """Searches minimise the objective times this."""
        return -1.0 if self.maximize else 1.0
