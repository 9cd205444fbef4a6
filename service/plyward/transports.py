"""How a client's calls reach a service: over gRPC, or within this process."""

import asyncio
import contextlib
import threading
from collections.abc import AsyncGenerator, AsyncIterator, Coroutine, Generator, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import grpc
from google.protobuf.message import Message

from plyward.errors import InvalidRequestError, UnavailableError, from_rpc_error
from plyward.v1.search_pb2_grpc import SearchServiceStub
from plyward.wire import LARGEST_ANSWER_BYTES, LARGEST_REQUEST_BYTES

T = TypeVar("T")

_CHANNEL_OPTIONS = [
    ("grpc.max_receive_message_length", LARGEST_ANSWER_BYTES),
    ("grpc.max_reconnect_backoff_ms", 2000),
]


@dataclass(frozen=True)
class Remote:
    address: str
    token: str | None = None
    tls: bool | str | Path = False

    def channel(self, api: Any) -> Any:
        """`api` is `grpc` or `grpc.aio`."""
        if not self.tls:
            return api.insecure_channel(self.address, _CHANNEL_OPTIONS)
        authorities = None if self.tls is True else Path(self.tls).read_bytes()
        credentials = grpc.ssl_channel_credentials(authorities)
        return api.secure_channel(self.address, credentials, _CHANNEL_OPTIONS)

    def begin(self, stub: object, method: str, request: Message, timeout: float | None) -> Any:
        if (size := request.ByteSize()) > LARGEST_REQUEST_BYTES:
            cause = f"has {size:,} bytes; the limit is {LARGEST_REQUEST_BYTES:,}"
            raise InvalidRequestError("request", cause)
        metadata = (("authorization", f"Bearer {self.token}"),) if self.token else None
        return getattr(stub, method)(request, timeout=timeout, metadata=metadata)

    @contextlib.contextmanager
    def translating_errors(self) -> Iterator[None]:
        try:
            yield
        except grpc.RpcError as fault:
            error = from_rpc_error(fault)
            if isinstance(error, UnavailableError):
                error = UnavailableError(f"{self.address} is unavailable: {error}")
            raise error from None


class SyncGrpc:
    def __init__(self, remote: Remote) -> None:
        self._remote, self._channel = remote, remote.channel(grpc)
        self._stub = SearchServiceStub(self._channel)

    def call(self, method: str, request: Message, timeout: float | None) -> Any:
        with self._remote.translating_errors():
            return self._remote.begin(self._stub, method, request, timeout)

    def stream(self, method: str, request: Message, timeout: float | None) -> Generator[Any]:
        call = self._remote.begin(self._stub, method, request, timeout)
        try:
            with self._remote.translating_errors():
                yield from call
        finally:
            call.cancel()

    def close(self) -> None:
        self._channel.close()


class AsyncGrpc:
    def __init__(self, remote: Remote) -> None:
        self._remote, self._channel = remote, remote.channel(grpc.aio)
        self._stub = SearchServiceStub(self._channel)

    async def call(self, method: str, request: Message, timeout: float | None) -> Any:
        with self._remote.translating_errors():
            return await self._remote.begin(self._stub, method, request, timeout)

    async def stream(
        self, method: str, request: Message, timeout: float | None
    ) -> AsyncGenerator[Any]:
        call = self._remote.begin(self._stub, method, request, timeout)
        try:
            with self._remote.translating_errors():
                async for update in call:
                    yield update
        finally:
            call.cancel()

    async def close(self) -> None:
        await self._channel.close()


class AsyncInProcess:
    """Starts its workers at the first call."""

    def __init__(self, workers: int | None, networks: Sequence[str | Path]) -> None:
        self._options = workers, networks
        self._stack = contextlib.AsyncExitStack()
        self._starting = asyncio.Lock()
        self._service: Any = None

    async def call(self, method: str, request: Message, timeout: float | None) -> Any:
        return await (await self._handler(method))(request, timeout)

    async def stream(
        self, method: str, request: Message, timeout: float | None
    ) -> AsyncGenerator[Any]:
        async with contextlib.aclosing((await self._handler(method))(request, timeout)) as updates:
            async for update in updates:
                yield update

    async def close(self) -> None:
        await self._stack.aclose()

    async def _handler(self, method: str) -> Any:
        async with self._starting:
            if not self._service:
                from plyward.server.service import in_process  # loads Numba

                self._service = await self._stack.enter_async_context(in_process(*self._options))
        return getattr(self._service, method)


class SyncInProcess:
    """Runs an `AsyncInProcess` on a thread of its own."""

    def __init__(self, workers: int | None, networks: Sequence[str | Path]) -> None:
        self._inner, self._loop = AsyncInProcess(workers, networks), asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def call(self, method: str, request: Message, timeout: float | None) -> Any:
        return self._wait(self._inner.call(method, request, timeout))

    def stream(self, method: str, request: Message, timeout: float | None) -> Generator[Any]:
        updates: Any = self._inner.stream(method, request, timeout)
        try:
            while (update := self._wait(_next_or_none(updates))) is not None:
                yield update
        finally:
            if not (updates.ag_running or self._loop.is_closed()):  # else it is being cancelled
                self._wait(updates.aclose())

    def close(self) -> None:
        if not self._loop.is_closed():
            self._wait(self._inner.close())
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()

    def _wait(self, work: Coroutine[Any, Any, T]) -> T:
        future: Future[T] = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            return future.result()
        finally:
            future.cancel()  # on Ctrl-C


async def _next_or_none(items: AsyncIterator[T]) -> T | None:
    return await anext(items, None)
