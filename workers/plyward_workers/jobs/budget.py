"""How much a search may spend, and the settings that every kind of job shares."""

import math
import random
from dataclasses import dataclass, field

from plyward_engine.errors import InputError, check_positive
from plyward_engine.resumable import UNLIMITED

LONGEST_SECONDS = 3600
"""Also ends searches whose budget has no time."""
MOST_PARTS = 256

_USUAL_BRANCHING = 3


@dataclass(frozen=True)
class Budget:
    seconds: float | None = None
    iterations: int | None = None
    depth: int | None = None

    def __post_init__(self) -> None:
        limits = {"time": self.seconds, "iterations": self.iterations, "depth": self.depth}
        check_positive("budget", limits)
        if (self.seconds or 0) > LONGEST_SECONDS:
            raise InputError("budget.time", f"the limit is {LONGEST_SECONDS} seconds")

    @property
    def iteration_limit(self) -> int:
        return min(self.iterations or UNLIMITED, UNLIMITED)

    @property
    def expected_iterations(self) -> float:
        """A rough guess from the limits other than time."""
        by_depth = 100 * _USUAL_BRANCHING ** min(self.depth, 100) if self.depth else math.inf
        return min(self.iteration_limit, by_depth)

    def expected_seconds(self, iterations_a_second: float) -> float:
        by_work = self.expected_iterations / iterations_a_second
        return min(self.seconds or LONGEST_SECONDS, by_work)

    def refuse_depth_alone(self, algorithm: str) -> None:
        if not (self.seconds or self.iterations):
            raise InputError("budget.depth", f"{algorithm} has no depth; give time or iterations")


@dataclass(frozen=True)
class Settings:
    budget: Budget
    given_seed: int | None = None
    parallelism: int | None = None
    skip_cache: bool = False
    is_background: bool = False
    """It runs only while its worker has nothing else to do, and its clock stops meanwhile."""
    # Small enough for JSON numbers, so that a reported seed can be sent back from any language.
    drawn_seed: int = field(default_factory=lambda: random.getrandbits(52))

    def __post_init__(self) -> None:
        if self.parallelism is not None and not 1 <= self.parallelism <= MOST_PARTS:
            raise InputError("parallelism", f"must be from 1 to {MOST_PARTS}")

    @property
    def seed(self) -> int:
        return self.drawn_seed if self.given_seed is None else self.given_seed

    @property
    def is_reproducible(self) -> bool:
        """The answer must not depend on the pool's size, its load or any cache."""
        return self.given_seed is not None and self.budget.seconds is None
