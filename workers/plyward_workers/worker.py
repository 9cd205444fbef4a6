"""A worker: one core that runs parts of searches, in turns of about a millisecond."""

import asyncio
import dataclasses
import time
import traceback
from typing import Any

from plyward_engine.resumable import Search, StopReason
from plyward_workers.hold import Hold
from plyward_workers.link import (
    PULSE_SECONDS,
    Failure,
    Findings,
    Link,
    Peek,
    Pulse,
    Start,
    Status,
    Stop,
)
from plyward_workers.workspace import Workspace

_SLICE_SECONDS = 0.001
_FIRST_SLICE_ITERATIONS = 64
_SHARING_SECONDS = 0.005
_SHORT_OF_TIME = 0.1
"""The fraction of its time that a search has left when it is told so."""


class Worker:
    """Serves any number of servers. Slices run on the event loop, which makes them take turns."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._parts: dict[Link, dict[int, _RunningPart]] = {}
        self._live_work = _LiveWork()

    @property
    def has_servers(self) -> bool:
        return bool(self._parts)

    async def serve(self, link: Link) -> None:
        """Serve one server until it goes, and then drop its parts."""
        parts = self._parts[link] = {}
        pulses, hold = asyncio.create_task(self._pulse(link)), Hold()
        try:
            async for message in link.messages():
                match message:
                    case Start(ticket, job):
                        order = dataclasses.replace(message, job=hold.unpack(job))
                        parts[ticket] = _RunningPart(link, order, self._workspace, self._live_work)
                        parts[ticket].task.add_done_callback(lambda _, key=ticket: parts.pop(key))  # type: ignore[misc]
                    case Peek(ticket) if ticket in parts:
                        parts[ticket].is_watched = True
                    case Stop(ticket) if ticket in parts:
                        parts[ticket].is_stopped = True
                    case Findings(ticket, block) if ticket in parts:
                        parts[ticket].inbox.append(block)
        finally:
            pulses.cancel()
            for part in self._parts.pop(link).values():
                part.task.cancel()
            link.close()

    async def _pulse(self, link: Link) -> None:
        while True:
            others = (parts.values() for other, parts in self._parts.items() if other is not link)
            link.send(Pulse(sum(not part.is_background for parts in others for part in parts)))
            await asyncio.sleep(PULSE_SECONDS)


class _LiveWork:
    """Counts the parts that are not in the background."""

    def __init__(self) -> None:
        self._count, self.has_ended = 0, asyncio.Event()
        self.has_ended.set()

    def add(self, task: asyncio.Task[None]) -> None:
        self._change(1)
        task.add_done_callback(lambda _: self._change(-1))

    def _change(self, change: int) -> None:
        self._count += change
        self.has_ended.clear() if self._count else self.has_ended.set()


class _RunningPart:
    def __init__(self, link: Link, order: Start, workspace: Workspace, live: _LiveWork) -> None:
        self.is_watched = self.is_stopped = False
        self.is_background, self._live = order.job.settings.is_background, live
        self.inbox = [order.findings] if order.findings else []
        self._link, self._ticket = link, order.ticket
        self._began = time.perf_counter()
        self._away = 0.0
        self.task = asyncio.create_task(self._run(order, workspace))
        if not self.is_background:
            live.add(self.task)

    async def _run(self, order: Start, workspace: Workspace) -> None:
        try:
            await self._give_way()
            with order.job.start(order.part, workspace) as search:
                try:
                    await self._search(search, order.part.seconds)
                finally:
                    search.stop(StopReason.DEADLINE)
                self._share(search)
                self._send_status(search)
        except Exception:
            self._link.send(Failure(self._ticket, traceback.format_exc()))

    async def _search(self, search: Search[Any], seconds: float) -> None:
        iterations, share_at = _FIRST_SLICE_ITERATIONS, self._began + _SHARING_SECONDS
        while True:
            while self.inbox:
                search.absorb(self.inbox.pop(0))
            before = time.perf_counter()
            search.advance(iterations)
            now = time.perf_counter()
            left = self._began + seconds - now
            if left <= 0:
                search.stop(StopReason.TIME)
            if search.stop_reason or self.is_stopped:
                return
            if left < _SHORT_OF_TIME * seconds:
                search.time_is_short()
            if now >= share_at:
                self._share(search)
                share_at = now + _SHARING_SECONDS
            if self.is_watched:
                self.is_watched = False
                self._send_status(search)
            # Size the next slice by the speed of this one.
            growth = min(_SLICE_SECONDS, left) / max(now - before, 1e-6)
            iterations = int(iterations * min(growth, 8)) + 1
            paused = time.perf_counter()
            await asyncio.sleep(0)
            self._away += time.perf_counter() - paused
            await self._give_way()

    async def _give_way(self) -> None:
        if self.is_background:
            paused = time.perf_counter()
            await self._live.has_ended.wait()
            self._began += time.perf_counter() - paused

    def _share(self, search: Search[Any]) -> None:
        if block := search.take_findings():
            self._link.send(Findings(self._ticket, block))

    def _send_status(self, search: Search[Any]) -> None:
        attention = 1 - self._away / (time.perf_counter() - self._began)
        report, iterations = search.report(), search.iterations
        self._link.send(Status(self._ticket, report, iterations, search.stop_reason, attention))
