"""One job's way through the pool: split into parts, run on workers, and merged."""

import asyncio
import contextlib
import dataclasses
import enum
import time
from dataclasses import dataclass
from typing import Any, Generic

from plyward_engine.resumable import StopReason
from plyward_workers.jobs.budget import LONGEST_SECONDS
from plyward_workers.jobs.job import Job, Part, Result
from plyward_workers.link import Failure, Findings, Peek, Start, Status
from plyward_workers.pool import News, Pool, Seat, SeatChange
from plyward_workers.store import Store

_HELPERS_AFTER_SECONDS = 0.01
"""A search that ends sooner would only be slowed by more workers."""
_STRAGGLER_SECONDS = 0.1
"""How long a search that has an answer waits for its other parts to report."""
_MOST_LOSSES = 16
"""A job that loses more workers than this may be what kills them."""
_FULL_ATTENTION = 0.75
_MOST_FINDINGS_BYTES = 2 << 20

_DECISIVE = (StopReason.SOLVED, StopReason.TARGET, StopReason.DEPTH)
"""When one part ends so, the others have nothing to add."""
_PRECEDENCE = (
    *_DECISIVE,
    StopReason.TIME,
    StopReason.ITERATIONS,
    StopReason.STEP_LIMIT,
    StopReason.CONVERGED,
    StopReason.DEADLINE,
)


class SearchFailedError(Exception):
    """A fault in Plyward or in a game's code."""


@dataclass(frozen=True)
class Outcome(Generic[Result]):
    result: Result
    stop_reason: StopReason | None
    """None while the search goes on."""
    iterations: int = 0
    elapsed: float = 0.0
    workers: int = 0
    degraded: bool = False


class _Alarm(enum.Enum):
    CALL_HELPERS = enum.auto()
    LEAVE_STRAGGLERS = enum.auto()


class Execution(Generic[Result]):
    """Joins the queue when made. `task` gives the outcome; cancelling it frees the workers."""

    def __init__(self, job: Job[Any, Result], pool: Pool, store: Store) -> None:
        self._job, self._pool, self._store = job, pool, store
        self._news: asyncio.Queue[tuple[Seat | None, News | _Alarm]] = asyncio.Queue()
        self._open: dict[Seat, Part] = {}
        self._heard: dict[int, tuple[Status[Any], str]] = {}  # by part: its status and worker
        self._changed = asyncio.Event()
        self._sources = [] if job.settings.skip_cache else job.findings_sources()
        self._stored: dict[str, bytes] | None = None
        self._found = bytearray()
        self._began = 0.0
        self._alarms: list[asyncio.TimerHandle] = []
        self._losses = self._parts_made = 0
        self._is_ending = self._is_short_of_parts = False
        for part in job.split(pool.idle_workers):
            self._claim(part)
        self.task = asyncio.create_task(self._run())
        self.task.add_done_callback(self._clean_up)

    @property
    def iterations(self) -> int:
        """As last reported."""
        return sum(status.iterations for status, _ in self._heard.values())

    async def best_so_far(self, patience: float) -> Outcome[Result] | None:
        """Ask the workers where they stand, and wait at most `patience` seconds for them."""
        asked = {seat: self._heard.get(part.index) for seat, part in self._started().items()}
        for seat in asked:
            seat.worker.link.send(Peek(seat.ticket))

        def is_awaited(seat: Seat) -> bool:
            return seat in self._open and self._heard.get(self._open[seat].index) is asked[seat]

        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(patience):
                while any(map(is_awaited, asked)):
                    self._changed.clear()
                    await self._changed.wait()
        return self._merged(None) if self._heard else None

    async def _run(self) -> Outcome[Result]:
        while self._open:
            seat, news = await self._news.get()
            if news is _Alarm.CALL_HELPERS:
                self._call_helpers()
            elif news is _Alarm.LEAVE_STRAGGLERS:
                self._abandon(list(self._open))
            elif seat in self._open:
                await self._hear(seat, news)
            self._changed.set()
        reasons = {status.stop_reason for status, _ in self._heard.values()}
        if not self._job.PARTS_RACE and (len(reasons) > 1 or self._is_short_of_parts):
            reasons.discard(StopReason.SOLVED)
        return self._merged(next((r for r in _PRECEDENCE if r in reasons), StopReason.TIME))

    async def _hear(self, seat: Seat, news: News) -> None:
        match news:
            case SeatChange.GRANTED:
                await self._start(seat)
            case SeatChange.WORKER_LOST:
                self._replace(seat)
            case Status(stop_reason=stop_reason):
                self._heard[self._open[seat].index] = news, seat.worker.name
                if stop_reason:
                    self._finish(seat, stop_reason)
            case Findings(block=block):
                self._found += block
                del self._found[:-_MOST_FINDINGS_BYTES]
                for other in self._started().keys() - {seat}:
                    other.worker.link.send(Findings(other.ticket, block))
            case Failure(traceback=traceback):
                raise SearchFailedError(traceback)

    async def _start(self, seat: Seat) -> None:
        if self._stored is None:
            self._stored = await self._store.get(self._sources)
        job, now = self._job, time.monotonic()
        if not self._began:
            self._began = now
            if job.is_open_ended and not (job.settings.parallelism or job.settings.is_reproducible):
                self._set_alarm(_HELPERS_AFTER_SECONDS, _Alarm.CALL_HELPERS)
        seconds = self._began + (job.settings.budget.seconds or LONGEST_SECONDS) - now
        findings = b"".join([*self._stored.values(), self._found])
        part = dataclasses.replace(self._open[seat], seconds=seconds)
        seat.worker.link.send(Start(seat.ticket, seat.worker.hold.pack(job), part, findings))
        seat.is_started = True

    def _finish(self, seat: Seat, reason: StopReason) -> None:
        seat.is_leaving, job = True, self._job
        is_decisive = reason in _DECISIVE and job.PARTS_RACE and not job.settings.is_reproducible
        if (is_decisive or reason is StopReason.TIME) and not self._is_ending:
            self._is_ending = True
            self._abandon([other for other in self._open if not other.is_started])
            for other in self._open if is_decisive else ():
                other.stop()
            if len(self._open) > 1:
                self._set_alarm(_STRAGGLER_SECONDS, _Alarm.LEAVE_STRAGGLERS)
        self._release(seat)

    def _replace(self, seat: Seat) -> None:
        """Rerun a lost part, unless the answer can do without it."""
        self._losses += 1
        if self._losses > _MOST_LOSSES:
            raise SearchFailedError(f"{self._losses} workers were lost while running this search")
        if self._is_ending or seat.is_spare:
            self._abandon([seat])
            return
        part = self._release(seat)
        self._heard.pop(part.index, None)
        if not self._started():
            self._began = 0.0  # nothing else has been using the time, so it starts again
        self._claim(part)

    def _call_helpers(self) -> None:
        if self._is_ending:
            return
        for _ in range(min(self._pool.idle_workers, self._job.most_parts - len(self._open))):
            self._claim(Part(self._parts_made, 1), spare=True)

    def _claim(self, part: Part, *, spare: bool = False) -> None:
        def tell(seat: Seat, news: News) -> None:
            self._news.put_nowait((seat, news))

        self._open[self._pool.claim(self._job.claimed_seconds, tell, spare=spare)] = part
        self._parts_made += 1

    def _abandon(self, seats: list[Seat]) -> None:
        for seat in seats:
            self._is_short_of_parts = True
            self._release(seat)

    def _release(self, seat: Seat) -> Part:
        self._pool.release(seat)
        return self._open.pop(seat)

    def _started(self) -> dict[Seat, Part]:
        return {seat: part for seat, part in self._open.items() if seat.is_started}

    def _set_alarm(self, seconds: float, alarm: _Alarm) -> None:
        loop = asyncio.get_running_loop()
        self._alarms.append(loop.call_later(seconds, self._news.put_nowait, (None, alarm)))

    def _merged(self, stop_reason: StopReason | None) -> Outcome[Result]:
        statuses = [self._heard[index][0] for index in sorted(self._heard)]
        was_cut_short = stop_reason is StopReason.TIME and (
            self._job.settings.budget.seconds is None
            or min(status.attention for status in statuses) < _FULL_ATTENTION
        )
        return Outcome(
            self._job.merge([status.report for status in statuses]),
            stop_reason,
            iterations=self.iterations,
            elapsed=time.monotonic() - self._began if self._began else 0.0,
            workers=len({worker for _, worker in self._heard.values()}),
            degraded=stop_reason not in _DECISIVE and (self._is_short_of_parts or was_cut_short),
        )

    def _clean_up(self, _: object) -> None:
        """However it ended, free the workers and keep what was learned."""
        for alarm in self._alarms:
            alarm.cancel()
        for seat in list(self._open):
            self._release(seat)
        self._changed.set()
        if self._sources and self._found and self._heard:
            result = self._merged(None).result
            self._store.put(
                self._job.findings_to_keep(self._stored or {}, bytes(self._found), result)
            )
