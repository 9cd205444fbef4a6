"""Keeps a helper program running for as long as its parent lives, and not a moment longer.

The guardian is a small process that leads a session of its own. It restarts the program when it
exits. When its standard input closes, which happens however the parent ends, it kills all that
is left in the session and removes the program's folder.
"""

import asyncio
import contextlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import AsyncIterator, Callable, Sequence
from pathlib import Path

import psutil

_RESTART_SECONDS = 0.5
_LONGEST_FOLDER_NAME = 24
"""Socket paths may have 103 bytes, and Ray adds 70 to its folder's."""


@contextlib.asynccontextmanager
async def guarded(
    command: Callable[[Path], Sequence[str]],
) -> AsyncIterator[tuple[Path, asyncio.StreamReader]]:
    """Run the command that is made for a new private folder. Gives that and its output."""
    usual = tempfile.gettempdir()
    parent = usual if len(usual) <= _LONGEST_FOLDER_NAME - len("/plyward-12345678") else "/tmp"
    folder = Path(tempfile.mkdtemp(prefix="plyward-", dir=parent))
    guardian = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", __name__, str(folder), *command(folder)),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        start_new_session=True,
    )
    assert guardian.stdin
    assert guardian.stdout
    try:
        yield folder, guardian.stdout
    finally:
        guardian.stdin.close()
        await guardian.wait()


def _guard(folder: Path, command: list[str]) -> None:
    orphaned, changed = threading.Event(), threading.Event()

    def signal_after(wait: Callable[[], object], *events: threading.Event) -> None:
        def run() -> None:
            wait()
            for event in events:
                event.set()

        threading.Thread(target=run, daemon=True).start()

    # A service manager signals every process at once, but the server needs its helpers to drain.
    signal.signal(signal.SIGTERM, lambda *_: None)
    signal_after(lambda: os.read(sys.stdin.fileno(), 1), orphaned, changed)
    while True:
        signal_after(subprocess.Popen(command, stdin=subprocess.DEVNULL).wait, changed)
        changed.wait()
        _kill_session()
        changed.clear()
        if orphaned.wait(_RESTART_SECONDS):
            break
        for leftover in folder.iterdir():
            shutil.rmtree(leftover, ignore_errors=True)
    shutil.rmtree(folder, ignore_errors=True)


def _kill_session() -> None:
    while members := [process for process in psutil.process_iter() if _is_member(process)]:
        for process in members:
            with contextlib.suppress(psutil.Error):
                process.kill()


def _is_member(process: psutil.Process) -> bool:
    try:
        in_session = os.getsid(process.pid) == os.getpid() != process.pid
        return in_session and process.status() != psutil.STATUS_ZOMBIE
    except (OSError, psutil.Error):
        return False


if __name__ == "__main__":
    _guard(Path(sys.argv[1]), sys.argv[2:])
