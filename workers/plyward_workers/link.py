"""The connection between a server and a worker, and the messages on it.

Ray places and replaces workers, but searches reach them over a plain stream. That takes a
fraction of an actor call's time, lets a worker speak unasked, and tells each end at once when
the other has died. Messages are pickled, so each end first proves that it knows the worker's
secret, which only Ray's authenticated channel hands out.
"""

import asyncio
import hmac
import pickle
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Any, Generic

from plyward_engine.resumable import Report, StopReason
from plyward_workers.jobs.job import Job, Part

PULSE_SECONDS = 0.25

_HEADER_BYTES = 8


@dataclass(frozen=True)
class Start:
    """To a worker. `ticket` names the part in later messages."""

    ticket: int
    job: Job[Any, Any]
    part: Part
    findings: bytes


@dataclass(frozen=True)
class Peek:
    """To a worker: send a Status now."""

    ticket: int


@dataclass(frozen=True)
class Stop:
    """To a worker: end the part, and send its last Status."""

    ticket: int


@dataclass(frozen=True)
class Findings:
    """Either way: what one part has learned that others can use."""

    ticket: int
    block: bytes


@dataclass(frozen=True)
class Status(Generic[Report]):
    """From a worker. The last one of a part has a `stop_reason`."""

    ticket: int
    report: Report
    iterations: int
    stop_reason: StopReason | None
    attention: float
    """The fraction of its time that the worker gave to this part."""


@dataclass(frozen=True)
class Failure:
    """From a worker: the part raised an exception."""

    ticket: int
    traceback: str


@dataclass(frozen=True)
class Pulse:
    """From a worker, to show that it is alive."""

    foreign_parts: int
    """How many parts it runs for other servers."""


Message = Start | Peek | Stop | Findings | Status[Any] | Failure | Pulse


class Link:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer

    async def greet_worker(self, secret: str) -> None:
        call, response = _halves(secret)
        self._writer.write(call)
        await self._expect(response)

    async def greet_server(self, secret: str) -> None:
        call, response = _halves(secret)
        await self._expect(call)
        self._writer.write(response)

    def send(self, message: Message) -> None:
        if not self._writer.is_closing():
            body = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
            self._writer.write(len(body).to_bytes(_HEADER_BYTES) + body)

    async def messages(self) -> AsyncIterator[Message]:
        """Ends when the connection does."""
        try:
            while True:
                size = int.from_bytes(await self._reader.readexactly(_HEADER_BYTES))
                yield pickle.loads(await self._reader.readexactly(size))
        except (OSError, EOFError):
            return

    def close(self) -> None:
        self._writer.transport.abort()

    async def _expect(self, expected: bytes) -> None:
        if not hmac.compare_digest(await self._reader.readexactly(len(expected)), expected):
            raise PermissionError("the other end does not know the worker's secret")


def _halves(secret: str) -> tuple[bytes, bytes]:
    return secret[: len(secret) // 2].encode(), secret[len(secret) // 2 :].encode()
