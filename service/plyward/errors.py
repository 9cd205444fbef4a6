"""The errors that callers see, and their form as gRPC statuses."""

from datetime import timedelta
from typing import ClassVar

import grpc
from google.protobuf.message import Message
from google.rpc import error_details_pb2, status_pb2
from grpc_status import rpc_status


class PlywardError(Exception):
    code: ClassVar[grpc.StatusCode] = grpc.StatusCode.INTERNAL

    def to_status(self) -> grpc.Status:
        status = status_pb2.Status(code=self.code.value[0], message=str(self))
        if detail := self._detail():
            status.details.add().Pack(detail)
        return rpc_status.to_status(status)

    def _detail(self) -> Message | None:
        return None


class InvalidRequestError(PlywardError, ValueError):
    code = grpc.StatusCode.INVALID_ARGUMENT

    def __init__(self, field: str, cause: str) -> None:
        super().__init__(field, cause)
        self.field = field
        """A path into the request, such as `position.moves[3]`."""
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.field}: {self.cause}"

    def _detail(self) -> Message:
        detail: Message = error_details_pb2.BadRequest(
            field_violations=[{"field": self.field, "description": self.cause}]
        )
        return detail


class OverloadedError(PlywardError):
    code = grpc.StatusCode.RESOURCE_EXHAUSTED

    def __init__(self, cause: str, retry_after: float) -> None:
        super().__init__(cause, retry_after)
        self.retry_after = retry_after
        """Seconds."""

    def __str__(self) -> str:
        return f"overloaded: {self.args[0]}; retry in {self.retry_after:.2f} s"

    def _detail(self) -> Message:
        detail: Message = error_details_pb2.RetryInfo(
            retry_delay=timedelta(seconds=self.retry_after)
        )
        return detail


class MapNotFoundError(PlywardError):
    code = grpc.StatusCode.NOT_FOUND


class UnavailableError(PlywardError):
    code = grpc.StatusCode.UNAVAILABLE


class DeadlineExceededError(PlywardError):
    code = grpc.StatusCode.DEADLINE_EXCEEDED


class UnauthenticatedError(PlywardError):
    code = grpc.StatusCode.UNAUTHENTICATED


def from_rpc_error(error: grpc.RpcError) -> PlywardError:
    """The inverse of `to_status`, for sync and async calls alike."""
    trailers: dict[str, bytes] = dict(tuple(error.trailing_metadata() or ()))  # type: ignore[arg-type]
    status = status_pb2.Status.FromString(trailers.get("grpc-status-details-bin", b""))
    message = error.details() or error.code().name
    bad_request, retry = error_details_pb2.BadRequest(), error_details_pb2.RetryInfo()
    for detail in status.details:
        if detail.Unpack(bad_request):
            violation = bad_request.field_violations[0]
            return InvalidRequestError(violation.field, violation.description)
        if detail.Unpack(retry):
            cause = message.removeprefix("overloaded: ").rpartition(";")[0]
            return OverloadedError(cause, retry.retry_delay.ToTimedelta().total_seconds())
    for kind in (UnavailableError, DeadlineExceededError, UnauthenticatedError, MapNotFoundError):
        if kind.code == error.code():
            return kind(message)
    return PlywardError(f"{error.code().name}: {message}")
