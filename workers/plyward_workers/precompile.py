"""Compiles kernels once for the machine, on all its cores."""

import contextlib
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from pathlib import Path

import structlog

from plyward_engine.native.disk_cache import kernel_folder, machine_digest
from plyward_engine.sources import digest
from plyward_workers import warm_up
from plyward_workers.cores import usable_cores

_KEPT_SECONDS = 30 * 24 * 3600

log = structlog.get_logger()


def precompile(kernel_sets: Sequence[str]) -> None:
    if all(_marker(kernels).exists() for kernels in kernel_sets):
        return
    _prune()
    missing = [kernels for kernels in kernel_sets if not _marker(kernels).exists()]
    log.info("compiling kernels, once for this machine", folder=str(kernel_folder()))
    processes = min(len(missing), usable_cores())
    executor = ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), _follow_parent)
    try:
        tasks = {executor.submit(warm_up.load, kernels): kernels for kernels in missing}
        for done, task in enumerate(as_completed(tasks), 1):
            task.result()
            with contextlib.suppress(OSError):
                _marker(tasks[task]).touch()
            log.info("compiled", kernels=tasks[task], done=f"{done}/{len(missing)}")
    except BaseException:
        for process in multiprocessing.active_children():
            process.kill()
        raise
    finally:
        executor.shutdown(cancel_futures=True)


def _prune() -> None:
    """Every upgrade leaves kernels behind. Any that are still wanted get compiled again."""
    for path in kernel_folder().glob("*"):
        with contextlib.suppress(OSError):
            if path.stat().st_mtime < time.time() - _KEPT_SECONDS:
                path.unlink()


def _follow_parent() -> None:
    """In a compiling process: leave Ctrl-C to the parent, and end when it does."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _marker(kernels: str) -> Path:
    """An empty file, which says that this set of kernels is on disk."""
    identity = kernels + warm_up.source_version([kernels]) + machine_digest()
    return kernel_folder() / f"compiled-{digest(identity.encode())}"
