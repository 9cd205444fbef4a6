"""Where answers and findings are kept: Redis, or this process's memory.

A store may forget, or be away for a while. It never makes a caller fail or wait long.
"""

import asyncio
import contextlib
import zlib
from collections.abc import AsyncIterator, Mapping, Sequence
from typing import Protocol

import cachetools
import redis.asyncio
import structlog

MEMORY_BYTES = 128 << 20

_PREFIX = "plyward:1:"
_LIFETIME_SECONDS = 7 * 24 * 3600
_TIMEOUT_SECONDS = 0.1
_LARGE_VALUE_SECONDS = 5.0
_PROBE_SECONDS = 0.5
_CONNECTIONS = 16
_MOST_PENDING_WRITES = 256
_OVERHEAD_BYTES = 400
"""What Python spends on an entry beyond its bytes."""

log = structlog.get_logger()


class Store(Protocol):
    async def get(self, keys: Sequence[str]) -> dict[str, bytes]:
        """Those of the keys that are there."""

    def put(self, values: Mapping[str, bytes]) -> None:
        """Returns at once."""


def bounded_cache(size: int) -> cachetools.LRUCache[str, bytes]:
    return cachetools.LRUCache(size, lambda value: len(value) + _OVERHEAD_BYTES)


class MemoryStore:
    def __init__(self) -> None:
        self._values = bounded_cache(MEMORY_BYTES)

    async def get(self, keys: Sequence[str]) -> dict[str, bytes]:
        return {key: self._values[key] for key in keys if key in self._values}

    def put(self, values: Mapping[str, bytes]) -> None:
        self._values.update(values)


class RedisStore:
    """Each value starts with a checksum of its key and content, so garbage reads as a miss."""

    def __init__(self, client: redis.asyncio.Redis) -> None:
        self.is_reachable = True
        self._client = client
        self._writes: set[asyncio.Task[None]] = set()

    @staticmethod
    @contextlib.asynccontextmanager
    async def open(url: str) -> AsyncIterator["RedisStore"]:
        connections = redis.asyncio.BlockingConnectionPool.from_url(
            url, max_connections=_CONNECTIONS, socket_timeout=None, protocol=2
        )
        async with redis.asyncio.Redis.from_pool(connections) as client:
            store = RedisStore(client)
            probe = asyncio.create_task(store._probe())
            try:
                yield store
            finally:
                probe.cancel()
                await asyncio.wait([probe, *store._writes])

    async def get(self, keys: Sequence[str], seconds: float = _TIMEOUT_SECONDS) -> dict[str, bytes]:
        if keys and self.is_reachable:
            async with self._guarded(seconds):
                values = await self._client.mget([_PREFIX + key for key in keys])
                return {
                    key: value[4:]
                    for key, value in zip(keys, values, strict=True)
                    if isinstance(value, bytes) and value[:4] == _checksum(key, value[4:])
                }
        return {}

    async def fetch(self, key: str) -> bytes | None:
        """Like `get`, with patience for one large value."""
        return (await self.get([key], _LARGE_VALUE_SECONDS)).get(key)

    async def keep(self, key: str, value: bytes) -> None:
        """Like `put`, but waits until others can fetch it."""
        if self.is_reachable:
            await self._write({key: value}, _LARGE_VALUE_SECONDS)

    async def renew(self, key: str) -> bool:
        """Whether it is there. If so, its lifetime begins again."""
        if self.is_reachable:
            async with self._guarded():
                return bool(await self._client.expire(_PREFIX + key, _LIFETIME_SECONDS))
        return False

    def put(self, values: Mapping[str, bytes]) -> None:
        if self.is_reachable and len(self._writes) < _MOST_PENDING_WRITES:
            write = asyncio.create_task(self._write(values))
            self._writes.add(write)
            write.add_done_callback(self._writes.remove)

    async def _write(self, values: Mapping[str, bytes], seconds: float = _TIMEOUT_SECONDS) -> None:
        async with self._guarded(seconds):
            for key, value in values.items():
                checked = _checksum(key, value) + value
                await self._client.set(_PREFIX + key, checked, ex=_LIFETIME_SECONDS)

    async def _probe(self) -> None:
        while True:
            async with self._guarded():
                await self._client.ping()
                if not self.is_reachable:
                    log.info("Redis is reachable")
                self.is_reachable = True
            await asyncio.sleep(_PROBE_SECONDS)

    @contextlib.asynccontextmanager
    async def _guarded(self, seconds: float = _TIMEOUT_SECONDS) -> AsyncIterator[None]:
        """After a failure, leave Redis alone until the probe gets through."""
        try:
            async with asyncio.timeout(seconds):
                yield
        except redis.ResponseError:
            pass  # it is there but refuses, as when it is full
        except (redis.RedisError, OSError) as fault:
            if self.is_reachable:
                log.warning("Redis is unreachable; searching without it", cause=repr(fault))
            self.is_reachable = False


def _checksum(key: str, value: bytes) -> bytes:
    return zlib.crc32(value, zlib.crc32(key.encode())).to_bytes(4)
