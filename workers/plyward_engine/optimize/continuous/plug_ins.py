"""Objectives that an operator has installed. A client can only name one."""

import functools
import math
import time
from collections.abc import Callable
from concurrent import futures
from importlib.metadata import EntryPoint, entry_points

import numpy as np
from numpy.typing import NDArray

from plyward_engine.errors import InputError, quoted
from plyward_engine.resumable import Steps

PLUG_IN_GROUP = "plyward.objectives"

_QUICK_SECONDS = 0.002


@functools.cache
def _sources() -> dict[str, EntryPoint]:
    return {source.name: source for source in entry_points(group=PLUG_IN_GROUP)}


def objective_names() -> list[str]:
    return sorted(_sources())


def check_registered(name: str) -> None:
    if name not in _sources():
        known = f"choose from {', '.join(objective_names())}" if _sources() else "none is installed"
        raise InputError("formula.registered", f"unknown objective {quoted(name)}; {known}")


class Caller:
    """Calls an objective. A slow one runs on a thread, so that its worker can still answer."""

    def __init__(self, name: str) -> None:
        self._load: Callable[[], Callable[[NDArray[np.float64]], float]]
        self._load = functools.cache(_sources()[name].load)
        self._thread = futures.ThreadPoolExecutor(1)
        self._slowest = math.inf

    def value_at(self, point: NDArray[np.float64]) -> Steps[float]:
        if self._slowest < _QUICK_SECONDS:
            return self._call(point)
        call = self._thread.submit(self._call, point)
        while not futures.wait([call], _QUICK_SECONDS).done:
            yield
        return call.result()

    def _call(self, point: NDArray[np.float64]) -> float:
        """Like a formula, it has no value where its arithmetic fails."""
        function, began = self._load(), time.perf_counter()
        try:
            return float(function(point))
        except ArithmeticError:
            return math.nan
        finally:
            remembered = 0.0 if self._slowest == math.inf else 0.99 * self._slowest
            self._slowest = max(time.perf_counter() - began, remembered)
