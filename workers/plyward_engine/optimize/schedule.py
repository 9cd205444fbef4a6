"""Simulated annealing's temperatures and acceptance (Kirkpatrick, Gelatt and Vecchi, 1983)."""

import math
from dataclasses import dataclass

from plyward_engine.errors import InputError, check_positive
from plyward_engine.native import F64, I64, Struct, kernel
from plyward_engine.native.random import exponential_deviate
from plyward_engine.resumable import UNLIMITED


@dataclass(frozen=True)
class Annealing:
    """What is given is followed exactly, and the rest is tuned."""

    initial_temperature: float | None = None
    cooling_rate: float | None = None
    step: float | None = None
    max_steps: int | None = None
    min_temperature: float | None = None

    def __post_init__(self) -> None:
        check_positive("annealing", vars(self))
        if self.cooling_rate and self.cooling_rate >= 1:
            raise InputError("annealing.cooling_rate", "must be below 1")
        if (self.min_temperature or 0) > (self.initial_temperature or math.inf):
            raise InputError("annealing.min_temperature", "is above the initial temperature")


class Schedule(Struct):
    """Geometric cooling."""

    temperature: F64
    cooling_rate: F64
    min_temperature: F64  # a run ends below it
    aim: F64  # the temperature that it cools towards
    steps: I64
    max_steps: I64

    @staticmethod
    def of(given: Annealing, hot: float, cold: float, usual_steps: int) -> "Schedule":
        """Fill in what is not given, so as to cool from `hot` to `cold`."""
        first = given.initial_temperature or max(hot, 10 * (given.min_temperature or 0))
        schedule = Schedule(
            temperature=first,
            min_temperature=given.min_temperature or 0,
            aim=given.min_temperature or first * (cold / hot),
            max_steps=min(given.max_steps or UNLIMITED, UNLIMITED),
        )
        schedule.end_in(given.max_steps or usual_steps)
        if given.cooling_rate:
            schedule.cooling_rate = given.cooling_rate
            schedule.max_steps = given.max_steps or UNLIMITED
            schedule.min_temperature = given.min_temperature or (
                0 if given.max_steps else schedule.aim
            )
        return schedule

    def end_in(self, steps: int) -> None:
        """Cool so as to reach the last temperature after this many more steps."""
        self.max_steps = min(self.steps + steps, UNLIMITED)
        self.cooling_rate = min(self.aim / self.temperature, 1.0) ** (1 / max(steps, 1))

    @kernel
    def has_ended(self) -> bool:
        return self.temperature < self.min_temperature or self.steps >= self.max_steps

    @kernel
    def cool(self) -> None:
        self.temperature *= self.cooling_rate
        self.steps += 1


@kernel
def tolerated_rise(temperature: float, bits: int) -> float:
    """Taking any rise below this takes a rise of delta with probability exp(-delta / T)."""
    return temperature * exponential_deviate(bits)
