"""A server's life: start its parts, serve until a signal, drain, and stop them."""

import asyncio
import contextlib
import gc
import shutil
import signal
import socket
import ssl
from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import grpc
import prometheus_client
import structlog
import uvloop
from aiohttp import web
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from plyward.errors import PlywardError
from plyward.server.access import is_loopback
from plyward.server.calls import Method
from plyward.server.grpc_front import add_methods
from plyward.server.http_front import HttpFront
from plyward.server.positions import Offer
from plyward.server.service import Service
from plyward.wire import DEFAULT_PORT, LARGEST_ANSWER_BYTES, LARGEST_REQUEST_BYTES, SERVICE
from plyward_engine.errors import InputError
from plyward_engine.games.registry import game_names
from plyward_engine.learn.library import Library
from plyward_workers import warm_up
from plyward_workers.cluster.membership import ray_workers
from plyward_workers.cores import usable_cores
from plyward_workers.pool import MOST_QUEUED, Pool
from plyward_workers.precompile import precompile
from plyward_workers.private_redis import private_redis
from plyward_workers.store import MemoryStore, RedisStore, Store

_GRPC_OPTIONS = [
    ("grpc.so_reuseport", 0),  # else a second server silently takes half of the first one's calls
    ("grpc.max_receive_message_length", LARGEST_REQUEST_BYTES),
    ("grpc.max_send_message_length", LARGEST_ANSWER_BYTES),
    # Notice a client that has vanished without closing its connection.
    ("grpc.keepalive_time_ms", 10_000),
    ("grpc.keepalive_timeout_ms", 10_000),
    ("grpc.http2.ping_timeout_ms", 10_000),
    ("grpc.http2.max_pings_without_data", 0),
]
_HTTP_OFFSET = 1000
_HEALTH_SECONDS = 0.05
_LAST_ANSWERS_SECONDS = 1.0

Announce = Callable[[str, str | None], None]
"""Hears the address, and the playground's, once it is serving."""

log = structlog.get_logger()


@dataclass(frozen=True)
class ServerOptions:
    host: str = "127.0.0.1"
    port: int = DEFAULT_PORT
    http_port: int | None = None
    no_http: bool = False
    origins: Sequence[str] = ()
    networks: Sequence[Path] = ()
    workers: int | None = None
    games: Sequence[str] | None = None
    redis: str | None = field(default=None, repr=False)
    ray: str | None = None
    tokens: Sequence[str] = field(default=(), repr=False)
    allow_anonymous: bool = False
    tls_cert: Path | None = None
    tls_key: Path | None = None
    metrics_port: int | None = None
    max_queue: int = MOST_QUEUED
    drain_seconds: float = 20.0


def serve(options: ServerOptions, announce: Announce) -> None:
    _check(options)
    try:
        offer = Offer(options.games or game_names(), Library(options.networks))
    except InputError as fault:
        raise PlywardError(f"--network: {fault.cause}") from None
    precompile(warm_up.kernel_sets(options.games))
    uvloop.run(_serve(options, offer, announce))


def _check(options: ServerOptions) -> None:
    if unknown := set(options.games or ()) - set(game_names()):
        raise PlywardError(f"--games: no {min(unknown)!r}; choose from {', '.join(game_names())}")
    if not (is_loopback(options.host) or options.tokens or options.allow_anonymous):
        raise PlywardError(
            f"listening on {options.host} would let anyone on the network in: "
            "set PLYWARD_TOKEN or --token-file, or pass --allow-anonymous"
        )
    if bool(options.tls_cert) != bool(options.tls_key):
        raise PlywardError("TLS needs both --tls-cert and --tls-key")


async def _serve(options: ServerOptions, offer: Offer, announce: Announce) -> None:
    signals: asyncio.Queue[signal.Signals] = asyncio.Queue()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(number, signals.put_nowait, number)
    server = grpc.aio.server(options=_GRPC_OPTIONS)
    address, listener = _bind(server, options), None if options.no_http else _listen(options)
    pool = Pool(options.max_queue)
    local_workers = None if options.ray else options.workers or usable_cores()
    async with (
        ray_workers(pool, options.ray, local_workers or options.workers, options.games),
        _open_store(options.redis) as store,
        contextlib.AsyncExitStack() as stack,
    ):
        warm_up.load(*warm_up.kernel_sets(options.games))
        log.info("offering networks", names=[*offer.library.networks])
        gc.freeze()  # a full collection of Numba's objects would stall every call for 50 ms
        service, statuses = Service(pool, store, offer), health.aio.HealthServicer()
        methods = [Method(method, service, options.tokens) for method in SERVICE.methods]
        add_methods(server, methods)
        site = None
        if listener:
            site = await stack.enter_async_context(_http_site(listener, methods, options))
        health_pb2_grpc.add_HealthServicer_to_server(statuses, server)
        names = [SERVICE.full_name, health.SERVICE_NAME, reflection.SERVICE_NAME]
        reflection.enable_server_reflection(names, server)
        if options.metrics_port is not None:
            _serve_metrics(service, options.host, options.metrics_port)
        await _set_health(statuses, serving=False)
        await server.start()
        reporting = asyncio.create_task(
            _report_health(
                statuses,
                pool,
                local_workers or 1,
                lambda: announce(address, site.name if site else None),
            )
        )
        received = await signals.get()
        reporting.cancel()
        await statuses.enter_graceful_shutdown()
        if site:
            await site.stop()
        await _drain(
            server, service, options.drain_seconds if received == signal.SIGTERM else 0, signals
        )


def _bind(server: grpc.aio.Server, options: ServerOptions) -> str:
    host = f"[{options.host}]" if ":" in options.host else options.host
    wanted = f"{host}:{options.port}"
    try:
        if options.tls_cert and options.tls_key:
            pair = (options.tls_key.read_bytes(), options.tls_cert.read_bytes())
            port = server.add_secure_port(wanted, grpc.ssl_server_credentials([pair]))
        else:
            port = server.add_insecure_port(wanted)
    except RuntimeError:
        cause = "the port is in use" + (", or the TLS files are no pair" if options.tls_key else "")
        raise PlywardError(f"cannot listen on {wanted}: {cause}") from None
    return f"{host}:{port}"


def _listen(options: ServerOptions) -> socket.socket:
    family = socket.AF_INET6 if ":" in options.host else socket.AF_INET
    usual = options.port + _HTTP_OFFSET if 0 < options.port < 2**16 - _HTTP_OFFSET else 0
    for port in (usual, 0) if options.http_port is None else (options.http_port,):
        with contextlib.suppress(OSError):
            return socket.create_server((options.host, port), family=family)
    raise PlywardError(f"cannot listen on {options.host}:{port} for HTTP: the port is in use")


@contextlib.asynccontextmanager
async def _http_site(
    listener: socket.socket, methods: Sequence[Method], options: ServerOptions
) -> AsyncIterator[web.SockSite]:
    tls = None
    if options.tls_cert:
        tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        tls.load_cert_chain(options.tls_cert, options.tls_key)
    runner = web.AppRunner(
        HttpFront(methods, options.origins, has_tokens=bool(options.tokens)).application(),
        access_log=None,
        handler_cancellation=True,  # a caller who leaves frees the workers
        shutdown_timeout=_LAST_ANSWERS_SECONDS,
    )
    await runner.setup()
    try:
        site = web.SockSite(runner, listener, ssl_context=tls)
        await site.start()
        yield site
    finally:
        await runner.cleanup()


@contextlib.asynccontextmanager
async def _open_store(url: str | None) -> AsyncIterator[Store]:
    async with contextlib.AsyncExitStack() as stack:
        if not url and (program := shutil.which("redis-server")):
            url = await stack.enter_async_context(private_redis(program))
            log.info("started a private Redis")
        if url:
            yield await stack.enter_async_context(RedisStore.open(url))
        else:
            log.warning("redis-server is not installed, so the cache is kept in memory")
            yield MemoryStore()


def _serve_metrics(service: Service, host: str, port: int) -> None:
    listener, _ = prometheus_client.start_http_server(port, host, service.metrics.registry)
    log.info("serving metrics", port=listener.server_port)


async def _report_health(
    statuses: health.aio.HealthServicer,
    pool: Pool,
    first_workers: int,
    announce: Callable[[], None],
) -> None:
    """Serving once the first workers are all there, and from then on while there is any."""
    while len(pool.workers) < first_workers:
        await asyncio.sleep(_HEALTH_SECONDS)
    await _set_health(statuses, serving=True)
    announce()
    serving = True
    while True:
        await asyncio.sleep(_HEALTH_SECONDS)
        if serving != bool(pool.workers):
            serving = not serving
            await _set_health(statuses, serving=serving)


async def _set_health(statuses: health.aio.HealthServicer, *, serving: bool) -> None:
    response = health_pb2.HealthCheckResponse
    for name in (health.OVERALL_HEALTH, SERVICE.full_name):
        await statuses.set(name, response.SERVING if serving else response.NOT_SERVING)


async def _drain(
    server: grpc.aio.Server,
    service: Service,
    seconds: float,
    signals: asyncio.Queue[signal.Signals],
) -> None:
    """Take no new calls, and let searches finish. After `seconds`, or a second signal, those that
    are left answer with their best so far."""
    log.info("stopping", searches=service.road.searches)
    stopping = asyncio.create_task(server.stop(seconds + _LAST_ANSWERS_SECONDS))
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            while service.road.searches and signals.empty():
                await asyncio.sleep(_HEALTH_SECONDS)
    service.road.wrap_up()
    await asyncio.wait([stopping], timeout=_LAST_ANSWERS_SECONDS)
    await server.stop(None)  # ends calls that would never, such as health watches
