"""What the UCI and GTP front ends share: lines in, lines out, and one search in the background."""

import asyncio
import contextlib
import importlib.metadata
import sys
import threading
from abc import ABC, abstractmethod
from collections.abc import Coroutine
from typing import Any

from plyward.client import AsyncClient

NAME = "Plyward"


def version() -> str:
    return importlib.metadata.version("plyward")


def say(text: str) -> None:
    print(text, flush=True)


class Session(ABC):
    def __init__(self, client: AsyncClient) -> None:
        self._client = client
        self._background: asyncio.Task[None] | None = None

    async def run(self) -> None:
        """Obey standard input until it ends or says to quit."""
        lines: asyncio.Queue[str | None] = asyncio.Queue()
        loop = asyncio.get_running_loop()

        def read() -> None:
            # Unbuffered, as a buffer's lock would stop Python from exiting while this waits.
            with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as source:
                for line in source:
                    loop.call_soon_threadsafe(lines.put_nowait, line.decode("utf-8-sig", "replace"))
            with contextlib.suppress(RuntimeError):  # the loop has already closed
                loop.call_soon_threadsafe(lines.put_nowait, None)

        threading.Thread(target=read, daemon=True).start()
        while (line := await lines.get()) is not None and await self._obey(line):
            pass
        await self._finish()

    @abstractmethod
    async def _obey(self, line: str) -> bool:
        """Returns False to quit."""

    @abstractmethod
    async def _finish(self) -> None:
        """End any search in the background."""

    def _begin(self, work: Coroutine[Any, Any, None]) -> None:
        self._background = asyncio.create_task(work)

    async def _cancel(self) -> None:
        if self._background:
            self._background.cancel()
            await asyncio.wait([self._background])
            self._background = None
