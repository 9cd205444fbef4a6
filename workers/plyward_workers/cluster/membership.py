"""The server's side of Ray: it runs a driver, and links the pool to each worker reported."""

import asyncio
import contextlib
import json
import sys
from collections.abc import AsyncIterator, Sequence
from pathlib import Path

import structlog

from plyward_engine.sources import source_digest
from plyward_workers import warm_up
from plyward_workers.cluster import actor
from plyward_workers.cluster.address import WorkerAddress
from plyward_workers.guardian import guarded
from plyward_workers.link import Link
from plyward_workers.pool import Pool, RemoteWorker

_CONNECT_SECONDS = 2
_RETRY_SECONDS = 0.25
_GIVE_UP_SECONDS = 120
"""By then the supervisor has replaced a worker that is still out of reach."""

log = structlog.get_logger()


@contextlib.asynccontextmanager
async def ray_workers(
    pool: Pool, head: str | None, workers: int | None, games: Sequence[str] | None
) -> AsyncIterator[None]:
    """Keep the pool supplied, from the cluster at `head` or else from a Ray on this machine."""

    def command(folder: Path) -> list[str]:
        kernels = warm_up.kernel_sets(games)
        version = source_digest(actor.__name__) + warm_up.source_version(kernels)
        arguments = [str(folder), version, head or "", str(workers or 0), *kernels]
        return [sys.executable, "-P", "-m", "plyward_workers.cluster.driver", *arguments]

    async with guarded(command) as (_, reports):
        following = asyncio.create_task(_follow(reports, pool))
        try:
            yield
        finally:
            following.cancel()
            await asyncio.wait([following])


async def _follow(reports: asyncio.StreamReader, pool: Pool) -> None:
    linked: set[WorkerAddress] = set()

    async def link(address: WorkerAddress) -> None:
        await _stay_linked(address, pool)
        linked.remove(address)

    async with asyncio.TaskGroup() as tasks:
        async for line in reports:
            report = json.loads(line)
            if "fault" in report:
                log.warning("replacing a worker", worker=report["name"], cause=report["fault"])
            elif (address := WorkerAddress(**report)) not in linked:
                linked.add(address)
                tasks.create_task(link(address))


async def _stay_linked(address: WorkerAddress, pool: Pool) -> None:
    """A worker that only froze, or was cut off, is taken back when it answers again."""
    while link := await _connect(address):
        log.info("worker joined", worker=address.name, host=address.host)
        await pool.use(RemoteWorker(address.name, address.host, address.process_id, link))
        log.warning("worker lost", worker=address.name, host=address.host)


async def _connect(address: WorkerAddress) -> Link | None:
    give_up_at = asyncio.get_running_loop().time() + _GIVE_UP_SECONDS
    while asyncio.get_running_loop().time() < give_up_at:
        with contextlib.ExitStack() as on_failure:
            try:
                async with asyncio.timeout(_CONNECT_SECONDS):
                    link = Link(*await asyncio.open_connection(address.host, address.port))
                    on_failure.callback(link.close)
                    await link.greet_worker(address.secret)
            except (ConnectionRefusedError, PermissionError):
                return None  # its process is gone
            except (OSError, EOFError):
                await asyncio.sleep(_RETRY_SECONDS)
            else:
                on_failure.pop_all()
                return link
    return None
