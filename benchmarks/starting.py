"""Start-up, of the server and of the command line."""

import os
import statistics
import subprocess
import tempfile

from benchmarks.figures import Figure, timed
from tests.harness import PLYWARD, Server


def _command_seconds(*arguments):
    command = [*PLYWARD, *arguments]
    runs = [timed(subprocess.run, command, check=True, capture_output=True) for _ in range(5)]
    return statistics.median(seconds for seconds, _ in runs)


def measure():
    with tempfile.TemporaryDirectory() as folder:
        for state, limit in (("cold", 120), ("warm", 10)):
            seconds, server = timed(Server, env={"PLYWARD_CACHE_DIR": folder})
            with server:
                yield Figure(f"seconds to serving, {state} kernel cache", seconds, at_most=limit)
    for game in ("chess", "go"):
        with tempfile.TemporaryDirectory() as folder:
            cold = {"env": os.environ | {"PLYWARD_CACHE_DIR": folder}, "capture_output": True}
            seconds, _ = timed(subprocess.run, [*PLYWARD, "move", game], check=True, **cold)
        yield Figure(f"seconds for `plyward move {game}`, cold", seconds, at_most=30)
    move = ("move", "connect4", "--moves=226744515337", "--skip-cache", "--top-k=1")
    minimize = ("minimize", "(x-3)^2", "--var=x=-10:10")
    with Server() as server:
        for command in (move, minimize):
            seconds = _command_seconds(*command, f"--server={server.address}")
            yield Figure(f"seconds for `plyward {command[0]} --server`", seconds, at_most=0.5)
            yield Figure(
                f"seconds for `plyward {command[0]}` in-process", _command_seconds(*command)
            )
