"""Puts the service's calls on gRPC, with tokens, request ids, logs and metrics."""

import asyncio
import contextlib
import functools
import random
import time
from collections.abc import Sequence
from typing import Any

import grpc
import structlog
from google.protobuf import message_factory
from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import DecodeError

from plyward.errors import InvalidRequestError, PlywardError
from plyward.server.access import check_bearer
from plyward.server.service import Service
from plyward.wire import REQUEST_ID_HEADER, SERVICE

Context = grpc.aio.ServicerContext[Any, Any]

_LONGEST_REQUEST_ID = 64

log = structlog.get_logger()


def add_service(server: grpc.aio.Server, service: Service, tokens: Sequence[str]) -> None:
    handlers: dict[str, grpc.RpcMethodHandler[Any, Any]] = {}
    for method in SERVICE.methods:
        front = _Method(method, service, tokens)
        if method.server_streaming:
            handlers[method.name] = grpc.unary_stream_rpc_method_handler(front.handle)
        else:
            handlers[method.name] = grpc.unary_unary_rpc_method_handler(front.handle)
    server.add_generic_rpc_handlers(
        [grpc.method_handlers_generic_handler(SERVICE.full_name, handlers)]
    )


class _Method:
    def __init__(self, method: MethodDescriptor, service: Service, tokens: Sequence[str]) -> None:
        self._name, self._streams, self._tokens = method.name, method.server_streaming, tokens
        self._request_type = message_factory.GetMessageClass(method.input_type)
        self._call = getattr(service, method.name)
        self._latency = functools.cache(
            functools.partial(service.metrics.latency.labels, method.name)
        )

    async def handle(self, body: bytes, context: Context) -> bytes | None:
        began, code, answer, cause = time.perf_counter(), "OK", None, None
        headers = dict(context.invocation_metadata() or ())
        request_id = str(headers.get(REQUEST_ID_HEADER) or f"{random.getrandbits(64):016x}")
        trailers = ((REQUEST_ID_HEADER, request_id[:_LONGEST_REQUEST_ID]),)
        context.set_trailing_metadata(trailers)
        try:
            if self._tokens:
                check_bearer(str(headers.get("authorization", "")), self._tokens)
            work = self._call(self._parse(body), context.time_remaining())
            if not self._streams:
                answer = await work
                return bytes(answer.SerializeToString())
            async with contextlib.aclosing(work):
                async for update in work:
                    await context.write(update.SerializeToString())
            answer = update.answer
            return None
        except (asyncio.CancelledError, grpc.aio.InternalError):  # the second from a write
            code = "CANCELLED"
            raise asyncio.CancelledError from None
        except Exception as fault:
            if not isinstance(fault, PlywardError):
                log.exception("call failed", request_id=trailers[0][1])
                fault = PlywardError(f"internal error; the server's log has it as {trailers[0][1]}")
            code, cause, status = fault.code.name, str(fault), fault.to_status()
            await context.abort(status.code, status.details, (*status.trailing_metadata, *trailers))
        finally:
            seconds = time.perf_counter() - began
            self._latency(code).observe(seconds)
            self._log(trailers[0][1], code, seconds, answer, cause)

    def _parse(self, body: bytes) -> Any:
        try:
            return self._request_type.FromString(body)
        except DecodeError:
            cause = f"is not a {self._request_type.DESCRIPTOR.name}"
            raise InvalidRequestError("request", cause) from None

    def _log(
        self, request_id: str, code: str, seconds: float, answer: Any, cause: str | None
    ) -> None:
        """A line for each search and each error. Quick successes are logged at debug level."""
        stats = getattr(answer, "stats", None)
        details: dict[str, object] = {"cause": cause} if cause else {}
        if stats and not stats.cache_hit:
            details.update(iterations=stats.iterations, workers=stats.workers)
        write = log.info if details or code != "OK" else log.debug
        write(self._name, request_id=request_id, code=code, seconds=round(seconds, 6), **details)
