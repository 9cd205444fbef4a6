"""Keeps the reading of large requests from holding up the others."""

import asyncio
from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")

_INLINE_BYTES = 4096
_THREADS = 4
"""Each may need two gigabytes."""


class Readers:
    def __init__(self) -> None:
        self._turns = asyncio.Semaphore(_THREADS)

    async def run(self, size: int, work: Callable[..., T], *arguments: Any) -> T:
        """On a thread, unless `size` bytes are so few that it would cost more."""
        if size <= _INLINE_BYTES:
            return work(*arguments)
        async with self._turns:
            return await asyncio.to_thread(work, *arguments)
