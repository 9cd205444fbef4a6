"""Puts the service's calls on gRPC."""

import asyncio
import contextlib
import functools
from collections.abc import Sequence
from typing import Any

import grpc
from google.protobuf.message import DecodeError

from plyward.errors import InvalidRequestError, PlywardError
from plyward.server.calls import Call, Method
from plyward.wire import REQUEST_ID_HEADER, SERVICE

Context = grpc.aio.ServicerContext[Any, Any]


def add_methods(server: grpc.aio.Server, methods: Sequence[Method]) -> None:
    handlers: dict[str, grpc.RpcMethodHandler[Any, Any]] = {}
    for method in methods:
        handle = functools.partial(_handle, method)
        if method.streams:
            handlers[method.name] = grpc.unary_stream_rpc_method_handler(handle)
        else:
            handlers[method.name] = grpc.unary_unary_rpc_method_handler(handle)
    server.add_generic_rpc_handlers(
        [grpc.method_handlers_generic_handler(SERVICE.full_name, handlers)]
    )


async def _handle(method: Method, body: bytes, context: Context) -> bytes | None:
    call = Call.of(dict(context.invocation_metadata() or ()))
    trailers = ((REQUEST_ID_HEADER, call.id),)
    context.set_trailing_metadata(trailers)
    try:
        with method.serving(call):
            work = method.run(_parse(method, body), context.time_remaining())
            if not method.streams:
                call.answer = await work
                return bytes(call.answer.SerializeToString())
            async with contextlib.aclosing(work):
                async for call.answer in work:
                    await _write(context, call.answer.SerializeToString())
    except PlywardError as fault:
        status = fault.to_status()
        await context.abort(status.code, status.details, (*status.trailing_metadata, *trailers))
    return None


def _parse(method: Method, body: bytes) -> Any:
    try:
        return method.request_type.FromString(body)
    except DecodeError:
        cause = f"is not a {method.request_type.DESCRIPTOR.name}"
        raise InvalidRequestError("request", cause) from None


async def _write(context: Context, body: bytes) -> None:
    try:
        await context.write(body)
    except grpc.aio.InternalError:  # the caller has gone
        raise asyncio.CancelledError from None
