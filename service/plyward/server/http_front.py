"""Puts the service's calls on HTTP as JSON, and serves the playground."""

import asyncio
import contextlib
import ipaddress
import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import grpc
from aiohttp import web
from google.protobuf.message import Message

from plyward.errors import InvalidRequestError, OverloadedError, PlywardError
from plyward.server.calls import Call, Method
from plyward.server.json_messages import from_json, to_json
from plyward.server.readers import Readers
from plyward.wire import LARGEST_REQUEST_BYTES, REQUEST_ID_HEADER

TIMEOUT_HEADER = "x-timeout"

_CALL_ID = web.RequestKey("call_id", str)
_PAGE = Path(__file__).parents[1] / "playground"
_STATUSES = {
    grpc.StatusCode.INVALID_ARGUMENT: 400,
    grpc.StatusCode.UNAUTHENTICATED: 401,
    grpc.StatusCode.PERMISSION_DENIED: 403,
    grpc.StatusCode.NOT_FOUND: 404,
    grpc.StatusCode.RESOURCE_EXHAUSTED: 429,
    grpc.StatusCode.UNAVAILABLE: 503,
    grpc.StatusCode.DEADLINE_EXCEEDED: 504,
}
_SAFETY_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}
_CROSS_SITE_HEADERS = {
    "Access-Control-Allow-Headers": "authorization, *",
    "Access-Control-Expose-Headers": f"retry-after, {REQUEST_ID_HEADER}",
    "Access-Control-Max-Age": "600",
    "Vary": "Origin",
}


class ForeignSiteError(PlywardError):
    code = grpc.StatusCode.PERMISSION_DENIED


class HttpFront:
    def __init__(
        self, methods: Sequence[Method], origins: Sequence[str], *, has_tokens: bool
    ) -> None:
        """Pages of the `origins` may call it, as well as its own."""
        self._origins, self._has_tokens = (
            {origin.lower().rstrip("/") for origin in origins},
            has_tokens,
        )
        self._methods, self._readers = {method.name: method for method in methods}, Readers()

    def application(self) -> web.Application:
        application = web.Application(client_max_size=LARGEST_REQUEST_BYTES)
        application.router.add_post("/v1/{method}", self._handle)
        application.router.add_options("/v1/{method}", _allow_preflight)
        application.router.add_get("/", _send_page)
        application.router.add_static("/playground", _PAGE)
        application.on_response_prepare.append(self._add_headers)
        return application

    async def _handle(self, request: web.Request) -> web.StreamResponse:
        call, method = Call.of(request.headers), self._methods.get(request.match_info["method"])
        if not method:
            raise web.HTTPNotFound(text=f"The calls are {', '.join(self._methods)}.\n")
        request[_CALL_ID], stream = call.id, web.StreamResponse()
        try:
            with method.serving(call):
                self._check_site(request)
                work = method.run(await self._read(method, request), _timeout(request))
                if not method.streams:
                    call.answer = await work
                    return web.Response(
                        body=await self._json(call.answer), content_type="application/json"
                    )
                stream.content_type = "application/x-ndjson"
                async with contextlib.aclosing(work):
                    async for call.answer in work:
                        await _write(request, stream, await self._json(call.answer))
        except PlywardError as fault:
            if not stream.prepared:
                return _refusal(fault)
            await _write(request, stream, json.dumps({"error": _described(fault)}).encode() + b"\n")
        return stream

    def _check_site(self, request: web.Request) -> None:
        """A browser says which site's page is calling. Such a page can also point a name of its own
        at this server, so without tokens only names that no stranger can own are answered."""
        origin = request.headers.get("Origin", "").lower()
        if not origin or self._is_allowed(origin):
            return
        is_own = origin.partition("://")[2] == request.host.lower()
        if not (is_own and (self._has_tokens or _is_private_name(origin))):
            raise ForeignSiteError(f"pages of {origin[:80]!r} may not call; see --allow-origin")

    def _is_allowed(self, origin: str) -> bool:
        return not self._origins.isdisjoint((origin.lower(), "*"))

    async def _read(self, method: Method, request: web.Request) -> Message:
        try:
            body = await request.read()
        except web.HTTPRequestEntityTooLarge:
            raise InvalidRequestError(
                "request", f"the limit is {LARGEST_REQUEST_BYTES:,} bytes"
            ) from None
        return await self._readers.run(len(body), from_json, body, method.request_type)

    async def _json(self, message: Message) -> bytes:
        return await self._readers.run(message.ByteSize(), to_json, message)

    async def _add_headers(self, request: web.Request, response: web.StreamResponse) -> None:
        response.headers.update(_SAFETY_HEADERS)
        if _CALL_ID in request:
            response.headers[REQUEST_ID_HEADER] = request[_CALL_ID]
        if (origin := request.headers.get("Origin")) and self._is_allowed(origin):
            response.headers.update(_CROSS_SITE_HEADERS | {"Access-Control-Allow-Origin": origin})


async def _allow_preflight(request: web.Request) -> web.Response:
    return web.Response(status=204)


async def _send_page(request: web.Request) -> web.FileResponse:
    return web.FileResponse(_PAGE / "index.html")


def _is_private_name(origin: str) -> bool:
    """An address, or a name with no dot, such as localhost."""
    host = origin.partition("://")[2].rpartition(":")[0] or origin.partition("://")[2]
    with contextlib.suppress(ValueError):
        return bool(ipaddress.ip_address(host))
    return "." not in host


def _timeout(request: web.Request) -> float | None:
    text = request.headers.get(TIMEOUT_HEADER)
    with contextlib.suppress(ValueError):
        if text is None or 0 < float(text) < math.inf:
            return float(text) if text else None
    raise InvalidRequestError(TIMEOUT_HEADER, "must be a number of seconds above 0")


async def _write(request: web.Request, stream: web.StreamResponse, line: bytes) -> None:
    try:
        await stream.prepare(request)
        await stream.write(line)
    except ConnectionError:  # the caller has gone
        raise asyncio.CancelledError from None


def _described(fault: PlywardError) -> dict[str, Any]:
    field = {"field": fault.field} if isinstance(fault, InvalidRequestError) else {}
    return {"code": fault.code.name, "message": str(fault), **field}


def _refusal(fault: PlywardError) -> web.Response:
    response = web.json_response(
        {"error": _described(fault)}, status=_STATUSES.get(fault.code, 500)
    )
    if isinstance(fault, OverloadedError):
        response.headers["Retry-After"] = str(math.ceil(fault.retry_after))
    return response
