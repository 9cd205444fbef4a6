"""Plyward: best moves and minima, from a server or in this process."""

from plyward.client import AsyncClient, Client
from plyward.errors import (
    DeadlineExceededError,
    InvalidRequestError,
    OverloadedError,
    PlywardError,
    UnauthenticatedError,
    UnavailableError,
)
from plyward.objectives import Variable, quadratic, registered, tour

__all__ = [
    "AsyncClient",
    "Client",
    "DeadlineExceededError",
    "InvalidRequestError",
    "OverloadedError",
    "PlywardError",
    "UnauthenticatedError",
    "UnavailableError",
    "Variable",
    "quadratic",
    "registered",
    "tour",
]
