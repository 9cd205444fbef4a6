"""Plyward: best moves, minima and shortest paths, from a server or in this process."""

from plyward.client import AsyncClient, Client
from plyward.errors import (
    DeadlineExceededError,
    InvalidRequestError,
    MapNotFoundError,
    OverloadedError,
    PlywardError,
    UnauthenticatedError,
    UnavailableError,
)
from plyward.objectives import Variable, quadratic, registered, tour
from plyward.spaces import graph, grid, line, puzzle

__all__ = [
    "AsyncClient",
    "Client",
    "DeadlineExceededError",
    "InvalidRequestError",
    "MapNotFoundError",
    "OverloadedError",
    "PlywardError",
    "UnauthenticatedError",
    "UnavailableError",
    "Variable",
    "graph",
    "grid",
    "line",
    "puzzle",
    "quadratic",
    "registered",
    "tour",
]
