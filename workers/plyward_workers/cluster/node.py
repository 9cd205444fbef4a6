"""Runs one node of a Ray cluster, isolated, until it stops or loses its head."""

import json
import socket
import sys
from pathlib import Path

from plyward_workers.cluster.isolation import (
    NO_ACCELERATORS,
    OBJECT_STORE_BYTES,
    address_facing,
    isolate,
)

_MODULE = "plyward_workers.cluster.node"


def head_command(folder: Path, address: str) -> list[str]:
    return [sys.executable, "-P", "-m", _MODULE, str(folder), "head", address]


def member_command(folder: Path, head: str, cores: int) -> list[str]:
    return [sys.executable, "-P", "-m", _MODULE, str(folder), "member", head, str(cores)]


def _run_head(folder: Path, address: str) -> None:
    """The head runs no searches."""
    name, _, port = address.rpartition(":")
    options = ["--head", f"--port={port}", "--include-dashboard=false", f"--temp-dir={folder}"]
    _start(folder, socket.gethostbyname(name), 0, [*options, "--no-monitor"])


def _run_member(folder: Path, head: str, cores: int) -> None:
    _start(folder, address_facing(head), cores, [f"--address={head}", f"--temp-dir={folder}"])


def _start(folder: Path, host: str, cores: int, options: list[str]) -> None:
    isolate(folder, host)
    from ray.scripts.scripts import start

    start(
        [
            *options,
            f"--node-ip-address={host}",
            f"--num-cpus={cores}",
            "--num-gpus=0",
            f"--resources={json.dumps(NO_ACCELERATORS)}",
            f"--object-store-memory={OBJECT_STORE_BYTES}",
            "--min-worker-port=0",  # any free port, so that nodes can share a machine
            "--max-worker-port=0",
            "--disable-usage-stats",
            "--block",
        ]
    )


if __name__ == "__main__":
    match sys.argv[1:]:
        case [folder, "head", address]:
            _run_head(Path(folder), address)
        case [folder, "member", head, cores]:
            _run_member(Path(folder), head, int(cores))
