"""The road that every search takes: cache, validation, a shared flight, and the answer."""

import asyncio
import contextlib
import copy
import dataclasses
import math
import time
from collections.abc import AsyncGenerator, Iterator
from dataclasses import dataclass
from typing import Any, Generic

from plyward.errors import DeadlineExceededError, UnavailableError
from plyward.server.answer_cache import AnswerCache, request_key
from plyward.server.metrics import Metrics
from plyward.server.question import Answer, Ask, Question, SearchRequest
from plyward.server.readers import Readers
from plyward_engine.resumable import StopReason
from plyward_workers import warm_up
from plyward_workers.execution import Execution
from plyward_workers.pool import Pool
from plyward_workers.store import Store

PROGRESS_SECONDS = 0.1

_DEADLINE_MARGIN = 0.1
"""The best so far is fetched when this fraction of a deadline is left, within these bounds."""
_SHORTEST_MARGIN_SECONDS, _LONGEST_MARGIN_SECONDS = 0.015, 0.1


@dataclass(eq=False)
class _Flight(Generic[Answer]):
    """One search, and all the callers who wait for it."""

    question: Question[Answer]
    execution: Execution[Any]
    callers: int = 0
    answer: Answer | None = None


class Road:
    def __init__(self, pool: Pool, store: Store, metrics: Metrics, readers: Readers) -> None:
        self._pool, self._store, self._metrics = pool, store, metrics
        self._cache = AnswerCache(store)
        self._readers = readers
        self._flights: dict[object, _Flight[Any]] = {}
        self._closing: asyncio.Future[None] = asyncio.get_running_loop().create_future()

    @property
    def searches(self) -> int:
        return len(self._flights)

    def wrap_up(self) -> None:
        """Have every caller answered now, with the best so far."""
        if not self._closing.done():
            self._closing.set_result(None)

    def recall(self, answer_type: type[Answer], request: SearchRequest) -> Answer | None:
        """The answer to a request that has been answered here before."""
        stored = self._cache.recall(request)
        if stored is None:
            return None
        self._metrics.cache_hits.inc()
        return answer_type.FromString(stored)

    async def follow(
        self,
        ask: Ask[Answer],
        request: SearchRequest,
        timeout: float | None,
        progress_seconds: float = math.inf,
    ) -> AsyncGenerator[Answer]:
        """Yields progress, and last the answer. Closing it early gives up the search."""
        deadline = math.inf if timeout is None else time.monotonic() + timeout
        question, near_key = await self._readers.run(request.ByteSize(), self._read, ask, request)
        if known := question.settled() or (near_key and await self._find(near_key, question)):
            yield known
            return
        if not warm_up.is_loaded(question.job.kernels):  # only in-process; a server loads them all
            await asyncio.to_thread(warm_up.load, question.job.kernels)
            deadline = time.monotonic() + (timeout or math.inf)

        margin = _margin(timeout)
        with self._join(question, near_key, deadline - margin) as flight:
            task = flight.execution.task
            while True:
                wait = min(deadline - margin - time.monotonic(), progress_seconds)
                await asyncio.wait(
                    (task, self._closing),
                    timeout=wait if wait < math.inf else None,
                    return_when=asyncio.FIRST_COMPLETED,
                )
                if task.done() or wait < progress_seconds or self._closing.done():
                    break
                outcome = await flight.execution.best_so_far(margin / 2)
                if outcome and not task.done():
                    yield flight.question.answer(outcome)
            answer = await self._conclude(flight, near_key, margin / 2)
        yield answer

    def _read(
        self, ask: Ask[Answer], request: SearchRequest
    ) -> tuple[Question[Answer], str | None]:
        """Also works out both keys, which takes long for a large request."""
        question = ask(request)
        return question, request_key(request) if not request.skip_cache and question.key else None

    async def _find(self, near_key: str, question: Question[Answer]) -> Answer | None:
        found = await self._cache.find(near_key, question)
        (self._metrics.cache_hits if found else self._metrics.cache_misses).inc()
        return found

    @contextlib.contextmanager
    def _join(
        self, question: Question[Answer], near_key: str | None, answer_by: float
    ) -> Iterator[_Flight[Answer]]:
        """Share the flight of an identical request, or begin one. It ends with its last caller."""
        key = (question.key, question.job.settings.is_background) if near_key else object()
        flight = self._flights.get(key)
        if not flight:
            self._pool.admit(question.job.claimed_seconds, answer_by - time.monotonic())
            execution = Execution(question.job, self._pool, self._store)
            flight = self._flights[key] = _Flight(question, execution)
            execution.task.add_done_callback(lambda _: self._forget(key, flight))
        flight.callers += 1
        try:
            yield flight
        finally:
            flight.callers -= 1
            if not flight.callers:
                flight.execution.task.cancel()
                self._forget(key, flight)

    def _forget(self, key: object, flight: _Flight[Any]) -> None:
        if self._flights.get(key) is flight:
            del self._flights[key]
            self._metrics.count_iterations(flight.question.job.kernels, flight.execution.iterations)

    async def _conclude(
        self, flight: _Flight[Answer], near_key: str | None, patience: float
    ) -> Answer:
        task = flight.execution.task
        outcome = None if task.done() else await flight.execution.best_so_far(patience)
        if task.done():
            if not flight.answer:
                flight.answer = flight.question.answer(task.result())
                if near_key:
                    self._cache.keep(near_key, flight.question, flight.answer)
            return copy.copy(flight.answer)
        if outcome:
            cut_short = dataclasses.replace(outcome, stop_reason=StopReason.DEADLINE)
            return flight.question.answer(cut_short)
        if self._closing.done():
            raise UnavailableError("the server is stopping")
        raise DeadlineExceededError("no worker had anything to report before the deadline")


def _margin(timeout: float | None) -> float:
    if timeout is None:
        return _LONGEST_MARGIN_SECONDS
    usual = min(max(timeout * _DEADLINE_MARGIN, _SHORTEST_MARGIN_SECONDS), _LONGEST_MARGIN_SECONDS)
    return min(usual, timeout / 2)
