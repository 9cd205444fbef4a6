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

__all__ = [
    "AsyncClient",
    "Client",
    "DeadlineExceededError",
    "InvalidRequestError",
    "OverloadedError",
    "PlywardError",
    "UnauthenticatedError",
    "UnavailableError",
]
