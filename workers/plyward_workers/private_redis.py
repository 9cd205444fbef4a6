"""A Redis for one server alone: no port, and a socket in a folder that only its user can enter."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from pathlib import Path

from plyward_workers.guardian import guarded

_START_SECONDS = 5


@contextlib.asynccontextmanager
async def private_redis(program: str) -> AsyncIterator[str]:
    """Gives its URL."""

    def command(folder: Path) -> list[str]:
        return [
            *(program, "--port", "0", "--unixsocket", f"{folder}/redis", "--dir", str(folder)),
            *("--save", "", "--logfile", "/dev/null"),
            *("--maxmemory", "256mb", "--maxmemory-policy", "allkeys-lru"),
        ]

    async with guarded(command) as (folder, _):
        with contextlib.suppress(TimeoutError):  # the store reports it if it never comes
            async with asyncio.timeout(_START_SECONDS):
                while not (folder / "redis").exists():
                    await asyncio.sleep(0.01)
        yield f"unix://{folder}/redis"
