"""Real servers and Redis processes, for tests and benchmarks."""

import contextlib
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import redis

from plyward import Client

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("PLYWARD_DATA", ROOT.parent / "shared" / "data"))
PLYWARD = [sys.executable, "-m", "plyward"]


def wait_until(condition, seconds=30.0):
    """Poll until `condition` gives something true, and return that."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"{condition} did not come true in {seconds} s")
        time.sleep(0.02)
    return value


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def connect4_set(name):
    """The moves and exact score of each position in one of Pons's sets."""
    lines = (DATA / "connect4" / f"Test_{name}.txt").read_text().splitlines()
    return [(moves, int(score)) for moves, score in map(str.split, lines)]


class Server(contextlib.AbstractContextManager):
    """`plyward serve` on a free port, once it is serving."""

    def __init__(self, *options, env=None, **client_options):
        self._log = tempfile.NamedTemporaryFile("w+")  # noqa: SIM115
        self.process = psutil.Popen(
            [*PLYWARD, "serve", "--port=0", *map(str, options)],
            stdout=subprocess.PIPE,
            stderr=self._log,
            text=True,
            env=os.environ | (env or {}),
        )
        self.greeting = self.process.stdout.readline()
        if not (found := re.search(r"serving on (\S+)\.", self.greeting)):
            raise RuntimeError(f"the server did not start:\n{self.log_text()}")
        self.address = found[1]
        self.advice = [self.process.stdout.readline() for _ in range(5)]
        self.url = next(iter(re.findall(r"http\S+", self.advice[-1])), None)
        self.client = Client(self.address, **client_options)

    def log_text(self):
        return Path(self._log.name).read_text()

    def logs(self):
        return [json.loads(line) for line in self.log_text().splitlines() if line.startswith("{")]

    def workers(self):
        return [psutil.Process(worker.process_id) for worker in self.client.status().workers]

    def busy_workers(self):
        workers = self.client.status().workers
        return [psutil.Process(worker.process_id) for worker in workers if worker.parts]

    def family(self):
        return [self.process, *self.process.children(recursive=True)]

    def __exit__(self, *_):
        self.client.close()
        if self.process.poll() is None:
            self.process.send_signal(signal.SIGINT)
        self.process.communicate(timeout=30)
        self._log.close()


class Redis(contextlib.AbstractContextManager):
    """A `redis-server` that can be killed and started again at the same address."""

    def __init__(self):
        self._folder = tempfile.TemporaryDirectory()
        self.url = f"unix://{self._folder.name}/redis"
        self.client = redis.Redis.from_url(self.url)
        self.start()

    def start(self):
        socket = Path(self._folder.name, "redis")
        socket.unlink(missing_ok=True)
        self.process = psutil.Popen(
            ["redis-server", "--port", "0", "--unixsocket", socket, "--save", ""],
            stdout=subprocess.DEVNULL,
            cwd=self._folder.name,
        )
        wait_until(socket.exists)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __exit__(self, *_):
        self.client.close()
        if self.process.poll() is None:
            self.kill()
        self._folder.cleanup()


def load_test(address, *options):
    """Run `deploy/load_test.py`, and return its summary of all requests."""
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "report")
        command = [
            sys.executable,
            ROOT / "deploy/load_test.py",
            f"--server={address}",
            f"--out={out}",
        ]
        subprocess.run([*command, *options], stdout=subprocess.DEVNULL)
        assert out.with_suffix(".png").read_bytes().startswith(b"\x89PNG")
        return json.loads(out.with_suffix(".json").read_text())["all"]


def othello_problems(name):
    """Each board of an FFO file, with the exact score of every move, best first."""
    for line in (DATA / "othello" / f"fforum-{name}.obf").read_text().splitlines():
        scores = {move.lower(): int(score) for move, score in re.findall(r"(\w\d):([-+]\d+)", line)}
        if scores:
            yield line, scores
