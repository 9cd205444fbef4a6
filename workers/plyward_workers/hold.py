"""Large inputs, such as maps, that a worker keeps so that each crosses its link only once.

Both ends of a link have a `Hold`. They see the same jobs in the same order, so the server knows
what the worker has without asking.
"""

from typing import Any

import cachetools

from plyward_workers.jobs.job import Cargo, Job

HOLD_BYTES = 384 << 20


class Hold:
    def __init__(self) -> None:
        self._items = cachetools.LRUCache[str, Cargo](HOLD_BYTES, lambda cargo: cargo.size)

    def pack(self, job: Job[Any, Any]) -> Job[Any, Any]:
        """On the server: leave out a cargo's content if the worker has it."""
        cargo = job.cargo
        label = cargo and self._swap(cargo._replace(content=None))
        return job.carrying(label) if label else job

    def unpack(self, job: Job[Any, Any]) -> Job[Any, Any]:
        """On the worker: put it back."""
        kept = job.cargo and self._swap(job.cargo)
        return job.carrying(kept) if kept else job

    def _swap(self, cargo: Cargo) -> Cargo | None:
        """What was kept under its key before. If nothing was, it is kept now."""
        kept = self._items.get(cargo.key)
        if not kept and cargo.size <= HOLD_BYTES:
            self._items[cargo.key] = cargo
        return kept
