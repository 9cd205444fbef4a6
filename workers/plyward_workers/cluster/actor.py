"""The Ray actor that holds a worker."""

import asyncio
import contextlib
import gc
import os
import secrets
import time

from plyward_workers import warm_up
from plyward_workers.cluster.address import WorkerAddress
from plyward_workers.link import Link
from plyward_workers.worker import Worker
from plyward_workers.workspace import Workspace

_GREETING_SECONDS = 5
_ABANDONED_SECONDS = 60
"""An actor outlives the server that made it, so that others can share it, but not for ever."""


class WorkerActor:
    def __init__(self, name: str, host: str, kernels: list[str]) -> None:
        warm_up.load(*kernels)
        gc.freeze()  # a full collection of Numba's objects would stall a search for 50 ms
        self._name, self._host, self._secret = name, host, secrets.token_hex(32)
        workspace = Workspace()
        workspace.table.clear()  # else the first search would pay for its pages
        self._worker = Worker(workspace)
        self._listening: asyncio.Task[asyncio.Server] | None = None
        self._wanted_at = time.monotonic()

    async def address(self, delay: float) -> WorkerAddress:
        """A supervisor always has one of these calls open, and so sees a death at once."""
        if not self._listening:
            self._listening = asyncio.create_task(asyncio.start_server(self._greet, self._host, 0))
            self._watch = asyncio.create_task(self._exit_when_abandoned())
        await asyncio.sleep(delay)
        self._wanted_at = time.monotonic()
        port = (await self._listening).sockets[0].getsockname()[1]
        return WorkerAddress(self._name, self._host, port, os.getpid(), self._secret)

    async def _greet(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with (
            contextlib.closing(Link(reader, writer)) as link,
            contextlib.suppress(OSError, EOFError),
        ):
            await asyncio.wait_for(link.greet_server(self._secret), _GREETING_SECONDS)
            await self._worker.serve(link)

    async def _exit_when_abandoned(self) -> None:
        while self._worker.has_servers or time.monotonic() - self._wanted_at < _ABANDONED_SECONDS:
            await asyncio.sleep(1)
        os._exit(0)
