"""Measurements, and the targets that they are held to."""

import math
import time
from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    detail: str = ""
    at_least: float = -math.inf
    at_most: float = math.inf

    @property
    def is_met(self):
        return self.at_least <= self.value <= self.at_most

    def __str__(self):
        verdict, target = "", ""
        if math.isfinite(self.at_least) or math.isfinite(self.at_most):
            verdict = "met" if self.is_met else "MISSED"
            bound = f">= {self.at_least:g}" if self.at_most == math.inf else f"<= {self.at_most:g}"
            target = f" (target {bound})"
        return f"  {verdict:6} {self.name}: {self.value:.4g}{target}  {self.detail}"


def timed(function, *arguments, **options):
    """The seconds that a call takes, and its result."""
    began = time.perf_counter()
    result = function(*arguments, **options)
    return time.perf_counter() - began, result


def percentile(values, fraction):
    return sorted(values)[min(int(fraction * len(values)), len(values) - 1)]


def cpu_seconds(process):
    """To the nanosecond, where psutil counts in hundredths of a second."""
    return time.clock_gettime(-(process.pid + 1) << 3 | 2)  # the id from clock_getcpuclockid
