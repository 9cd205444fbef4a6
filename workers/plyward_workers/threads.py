"""Workers on threads of this process. Kernels release the GIL, so each gets a core."""

import asyncio
import contextlib
import os
import socket
import threading
from collections.abc import AsyncIterator

from plyward_workers.link import Link
from plyward_workers.pool import Pool, RemoteWorker
from plyward_workers.worker import Worker
from plyward_workers.workspace import Workspace


@contextlib.asynccontextmanager
async def thread_workers(pool: Pool, count: int) -> AsyncIterator[None]:
    uses, threads = [], []
    for number in range(count):
        near, far = socket.socketpair()
        threads.append(threading.Thread(target=_work, args=[far], daemon=True))
        threads[-1].start()
        link = Link(*await asyncio.open_connection(sock=near))
        worker = RemoteWorker(f"thread-{number}", "", os.getpid(), link, can_freeze=False)
        uses.append(asyncio.create_task(pool.use(worker)))
    await asyncio.sleep(0)
    try:
        yield
    finally:
        for use in uses:
            use.cancel()
        await asyncio.wait(uses)
        for thread in threads:
            await asyncio.to_thread(thread.join)


def _work(connection: socket.socket) -> None:
    async def serve() -> None:
        await Worker(Workspace()).serve(Link(*await asyncio.open_connection(sock=connection)))

    asyncio.run(serve())
