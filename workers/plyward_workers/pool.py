"""A server's workers, and its queue for them.

Searches are brief, usual or long, and each class has its own queue and one seat on every worker.
So a brief search never waits for a long one to end: they take turns. A search that outlasts its
class moves to the next, and frees its seat. Background searches have a queue and a seat of their
own, and count for nothing when others are placed.
"""

import asyncio
import bisect
import enum
import itertools
import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from plyward_workers.hold import Hold
from plyward_workers.link import PULSE_SECONDS, Failure, Findings, Link, Pulse, Status, Stop

MOST_QUEUED = 256
"""In each class."""

_CLASS_SECONDS = (0.25, 2.5)
_BACKGROUND = len(_CLASS_SECONDS) + 1
_CLASSES = _BACKGROUND + 1
IN_THE_BACKGROUND = math.inf
"""As a claim's expected seconds."""
_MOST_SEATS = 4
"""On one worker, which bounds its memory."""
_MOST_MISSED_PULSES = 6
_SHORTEST_RETRY_SECONDS = 0.05


class QueueFullError(Exception):
    def __init__(self, cause: str, retry_seconds: float) -> None:
        super().__init__(cause)
        self.retry_seconds = max(retry_seconds, _SHORTEST_RETRY_SECONDS)


class SeatChange(enum.Enum):
    GRANTED = enum.auto()
    WORKER_LOST = enum.auto()


News = SeatChange | Status[Any] | Findings | Failure


@dataclass(eq=False)
class RemoteWorker:
    name: str
    host: str
    process_id: int
    link: Link
    can_freeze: bool = True
    """Silence means that it is lost. A thread's link is never mended, so it is waited for."""
    seats: dict[int, "Seat"] = field(default_factory=dict)
    hold: Hold = field(default_factory=Hold)
    foreign_parts: int = 0
    missed_pulses: int = 0

    @property
    def load(self) -> int:
        return self._live_seats + self.foreign_parts

    @property
    def _live_seats(self) -> int:
        return sum(seat.expected_seconds < IN_THE_BACKGROUND for seat in self.seats.values())

    def has_room(self, length_class: int) -> bool:
        if self._live_seats >= _MOST_SEATS or self.missed_pulses > _MOST_MISSED_PULSES // 2:
            return False
        return all(seat.length_class != length_class for seat in self.seats.values())


@dataclass(eq=False)
class Seat:
    """A part's claim to a worker, and then its place there."""

    ticket: int
    expected_seconds: float
    is_spare: bool
    """It holds a helper, which is stopped when another search needs the seat."""
    tell: Callable[["Seat", News], None]
    worker: RemoteWorker = field(init=False)
    since: float = 0.0
    """When it was granted; 0 until then."""
    is_started: bool = False
    is_leaving: bool = False

    @property
    def age(self) -> float:
        return time.monotonic() - self.since if self.since else 0.0

    @property
    def length_class(self) -> int:
        return _class_of(max(self.expected_seconds, self.age))

    def stop(self) -> None:
        """Ask the worker to end the part and send its last status."""
        if self.is_started and not self.is_leaving:
            self.is_leaving = True
            self.worker.link.send(Stop(self.ticket))


def _class_of(seconds: float) -> int:
    return bisect.bisect_left(_CLASS_SECONDS, seconds) + (seconds == IN_THE_BACKGROUND)


class Pool:
    def __init__(self, most_queued: int = MOST_QUEUED) -> None:
        self.workers: list[RemoteWorker] = []
        self._most_queued = most_queued
        self._queues: list[dict[int, Seat]] = [{} for _ in range(_CLASSES)]
        self._usual_stays = [0.0] * _CLASSES
        self._tickets = itertools.count()

    @property
    def queued(self) -> int:
        return sum(map(len, self._queues))

    @property
    def busy_workers(self) -> int:
        return sum(worker.load > 0 for worker in self.workers)

    @property
    def idle_workers(self) -> int:
        return 0 if any(self._queues[:_BACKGROUND]) else len(self.workers) - self.busy_workers

    def admit(self, expected_seconds: float, seconds_to_deadline: float) -> None:
        """Raise QueueFullError if the queue is full, or would use up most of the deadline."""
        length_class = _class_of(expected_seconds)
        queued = len(self._queues[length_class])
        if not queued and any(worker.has_room(length_class) for worker in self.workers):
            return
        stay = self._usual_stays[length_class]
        wait = stay * (queued + 1) / max(len(self.workers), 1)
        if queued >= self._most_queued:
            raise QueueFullError(f"{queued} searches are already waiting", wait / 2)
        excess = wait + min(stay, seconds_to_deadline / 2) - seconds_to_deadline
        if excess > 0:
            cause = f"the wait for a worker, about {wait:.3g} s, is too long for the deadline"
            raise QueueFullError(cause, excess)

    def claim(
        self, expected_seconds: float, tell: Callable[[Seat, News], None], *, spare: bool
    ) -> Seat:
        """Join the queue. Every claim must be released."""
        seat = Seat(next(self._tickets), expected_seconds, spare, tell)
        self._queues[seat.length_class][seat.ticket] = seat
        self._dispatch()
        return seat

    def release(self, seat: Seat) -> None:
        length_class = _class_of(seat.expected_seconds)
        if not seat.since:
            del self._queues[length_class][seat.ticket]
            return
        seat.stop()
        del seat.worker.seats[seat.ticket]
        usual = self._usual_stays[length_class]
        self._usual_stays[length_class] += (seat.age - usual) * (0.1 if usual else 1)
        self._dispatch()

    async def use(self, worker: RemoteWorker) -> None:
        """Give work to a worker until it dies or falls silent."""
        self.workers.append(worker)
        self._dispatch()
        watch = asyncio.create_task(self._watch(worker))
        try:
            async for message in worker.link.messages():
                worker.missed_pulses = 0
                match message:
                    case Pulse(foreign_parts):
                        worker.foreign_parts = foreign_parts
                    case Status(ticket) | Findings(ticket) | Failure(ticket):
                        if seat := worker.seats.get(ticket):
                            seat.tell(seat, message)
        finally:
            watch.cancel()
            worker.link.close()
            self.workers.remove(worker)
            for seat in worker.seats.values():
                seat.tell(seat, SeatChange.WORKER_LOST)

    async def _watch(self, worker: RemoteWorker) -> None:
        """Counts beats and not seconds, so that a stall in the server blames no worker."""
        while worker.missed_pulses <= _MOST_MISSED_PULSES:
            await asyncio.sleep(PULSE_SECONDS)
            worker.missed_pulses += worker.can_freeze
            if any(queue and worker.has_room(n) for n, queue in enumerate(self._queues)):
                self._dispatch()  # a part has outlasted its class
        worker.link.close()

    def _dispatch(self) -> None:
        for length_class, queue in enumerate(self._queues):
            while queue:
                free = [worker for worker in self.workers if worker.has_room(length_class)]
                if not free:
                    self._dismiss_helpers(length_class, len(queue))
                    break
                seat = queue.pop(next(iter(queue)))
                seat.worker, seat.since = (
                    min(free, key=lambda worker: worker.load),
                    time.monotonic(),
                )
                seat.worker.seats[seat.ticket] = seat
                seat.tell(seat, SeatChange.GRANTED)

    def _dismiss_helpers(self, length_class: int, wanted: int) -> None:
        seats = (seat for worker in self.workers for seat in worker.seats.values())
        helpers = [seat for seat in seats if seat.is_spare and seat.length_class == length_class]
        for seat in helpers[:wanted]:
            seat.stop()
