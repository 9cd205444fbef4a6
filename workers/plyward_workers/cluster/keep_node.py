"""Keeps a Ray node running until a signal. A node that loses its head is started afresh."""

import asyncio
import signal
from collections.abc import Callable
from pathlib import Path

from plyward_workers.cluster.node import head_command, member_command
from plyward_workers.guardian import guarded


def keep_head(address: str) -> None:
    asyncio.run(_keep(lambda folder: head_command(folder, address)))


def keep_member(head: str, cores: int) -> None:
    asyncio.run(_keep(lambda folder: member_command(folder, head, cores)))


async def _keep(command: Callable[[Path], list[str]]) -> None:
    async with guarded(command) as (_, output):
        discarding = asyncio.create_task(_discard(output))
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, discarding.cancel)
        await asyncio.wait([discarding])


async def _discard(output: asyncio.StreamReader) -> None:
    """It is Ray's advice on its own command line, which would start Ray unisolated."""
    while await output.read(4096):
        pass
