"""A validated request, in the form that the road needs."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from plyward.v1 import common_pb2
from plyward.v1.games_pb2 import BestMoveRequest, BestMoveResponse
from plyward.v1.minima_pb2 import MinimizeRequest, MinimizeResponse
from plyward.v1.paths_pb2 import FindPathRequest, FindPathResponse
from plyward.v1.review_pb2 import ReviewGameRequest
from plyward_engine.errors import InputError
from plyward_workers.execution import Outcome
from plyward_workers.jobs.budget import Budget, Settings
from plyward_workers.jobs.job import Job

SearchRequest = BestMoveRequest | MinimizeRequest | FindPathRequest
Answer = TypeVar("Answer", BestMoveResponse, MinimizeResponse, FindPathResponse)


class Question(ABC, Generic[Answer]):
    """Made from a request, which it validates."""

    answer_type: type[Answer]
    job: Job[Any, Any]

    @property
    @abstractmethod
    def key(self) -> str:
        """The same for requests that must get the same answer."""

    @property
    def proof_key(self) -> str | None:
        """Like `key`, without the budget and the seed. None if a proof may not serve."""
        return None

    @property
    def is_cacheable(self) -> bool:
        return True

    def settled(self) -> Answer | None:
        """The answer, if it needs no search."""
        return None

    def is_proof(self, answer: Answer) -> bool:
        return False

    def answer(self, outcome: Outcome[Any]) -> Answer:
        answer = self._encode(outcome)
        answer.seed = self.job.settings.seed
        if outcome.stop_reason:
            name = f"STOP_REASON_{outcome.stop_reason.name}"
            answer.stop_reason = common_pb2.StopReason.Value(name)
        stats = answer.stats
        stats.iterations, stats.workers = outcome.iterations, outcome.workers
        stats.degraded = outcome.degraded
        stats.elapsed.FromMicroseconds(round(outcome.elapsed * 1e6))
        return answer

    @abstractmethod
    def _encode(self, outcome: Outcome[Any]) -> Answer:
        """The fields that are particular to this kind of question."""


Ask = Callable[[Any], Question[Answer]]
"""Makes a request's question, or raises InputError."""


def given_fields(message: Any) -> dict[str, Any]:
    """The fields that are set, by name."""
    return {field.name: value for field, value in message.ListFields()}


def read_settings(
    request: SearchRequest | ReviewGameRequest,
    most_seconds: float | None = None,
    usual_seconds: float = 1.0,
) -> Settings:
    limits = given_fields(request.budget)
    if "time" in limits:
        limits["seconds"] = limits.pop("time").ToNanoseconds() / 1e9
    if most_seconds:
        limits["seconds"] = min(limits.get("seconds", most_seconds), most_seconds)
    return Settings(
        Budget(**limits) if limits else Budget(usual_seconds),
        request.seed if request.HasField("seed") else None,
        request.parallelism if request.HasField("parallelism") else None,
        request.skip_cache,
    )


def check_enum(field: str, enum: Any, value: int) -> None:
    """Protobuf lets through numbers that an enum does not have."""
    if value not in enum.DESCRIPTOR.values_by_number:
        raise InputError(field, f"{value} is not one of {', '.join(enum.keys())}")


def settings_identity(settings: Settings) -> tuple[object, ...]:
    return settings.budget, settings.given_seed, settings.parallelism
