"""What every call gets, whatever carries it: a token check, an id, a log line and a metric."""

import asyncio
import contextlib
import functools
import random
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import structlog
from google.protobuf import message_factory
from google.protobuf.descriptor import MethodDescriptor

from plyward.errors import PlywardError
from plyward.server.access import check_bearer
from plyward.server.service import Service
from plyward.wire import REQUEST_ID_HEADER

_LONGEST_REQUEST_ID = 64

log = structlog.get_logger()


@dataclass
class Call:
    id: str
    authorization: str
    answer: Any = None
    """The last message sent."""

    @staticmethod
    def of(headers: Mapping[str, Any]) -> "Call":
        request_id = str(headers.get(REQUEST_ID_HEADER) or f"{random.getrandbits(64):016x}")
        return Call(request_id[:_LONGEST_REQUEST_ID], str(headers.get("authorization", "")))


class Method:
    def __init__(self, method: MethodDescriptor, service: Service, tokens: Sequence[str]) -> None:
        self.name, self.streams, self._tokens = method.name, method.server_streaming, tokens
        self.request_type = message_factory.GetMessageClass(method.input_type)
        self.run = getattr(service, method.name)
        self._latency = functools.cache(
            functools.partial(service.metrics.latency.labels, method.name)
        )

    @contextlib.contextmanager
    def serving(self, call: Call) -> Iterator[None]:
        """Any error comes out as a PlywardError."""
        began, code, cause = time.perf_counter(), "OK", None
        try:
            if self._tokens:
                check_bearer(call.authorization, self._tokens)
            yield
        except asyncio.CancelledError:
            code = "CANCELLED"
            raise
        except Exception as fault:
            if not isinstance(fault, PlywardError):
                log.exception("call failed", request_id=call.id)
                fault = PlywardError(f"internal error; the server's log has it as {call.id}")
            code, cause = fault.code.name, str(fault)
            raise fault from None
        finally:
            seconds = time.perf_counter() - began
            self._latency(code).observe(seconds)
            self._log(call, code, seconds, cause)

    def _log(self, call: Call, code: str, seconds: float, cause: str | None) -> None:
        """A line for each search and each error. Quick successes are logged at debug level."""
        stats = getattr(getattr(call.answer, "answer", call.answer), "stats", None)
        details: dict[str, object] = {"cause": cause} if cause else {}
        if stats and not stats.cache_hit:
            details.update(iterations=stats.iterations, workers=stats.workers)
        write = log.info if details or code != "OK" else log.debug
        write(self.name, request_id=call.id, code=code, seconds=round(seconds, 6), **details)
