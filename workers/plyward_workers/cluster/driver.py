"""The Ray driver: it starts or joins a cluster, and then supervises its actors.

It is a process of its own because a driver dies with its head, and a server must not.
"""

import asyncio
import logging
import os
import secrets
import subprocess
import sys
import traceback
from pathlib import Path
from typing import Any

from plyward_workers.cluster.isolation import (
    NO_ACCELERATORS,
    OBJECT_STORE_BYTES,
    address_facing,
    isolate,
)
from plyward_workers.cluster.node import member_command


def main(folder: Path, version: str, head: str, workers: int, kernels: list[str]) -> None:
    """With no `head`, start a Ray of `workers` cores. With one, 0 workers means every core."""
    output = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # keeps Ray's own printing out of `output`
    options = _prepare_to_join(folder, head) if head else prepare_local(folder, workers)

    import ray

    from plyward_workers.cluster.supervisor import supervise

    ray.init(
        namespace=f"plyward-{version}",  # servers share only workers that run their own code
        logging_level=logging.ERROR,
        log_to_driver=False,
        _temp_dir=str(folder),
        **options,
    )
    asyncio.run(supervise(workers or None, kernels, output))


def prepare_local(folder: Path, workers: int) -> dict[str, Any]:
    os.environ["RAY_AUTH_TOKEN"] = secrets.token_hex(32)  # keeps out the machine's other users
    isolate(folder, None)
    return {
        "address": "local",
        "num_cpus": workers,
        "num_gpus": 0,
        "resources": NO_ACCELERATORS,
        "object_store_memory": OBJECT_STORE_BYTES,
        "include_dashboard": False,
    }


def _prepare_to_join(folder: Path, head: str) -> dict[str, Any]:
    """A driver needs a node on its own machine, so it brings one that has no cores."""
    host = address_facing(head)
    subprocess.Popen(member_command(folder, head, 0), stdout=subprocess.DEVNULL)
    isolate(folder, host)
    return {"address": head, "_node_ip_address": host}


if __name__ == "__main__":
    try:
        main(Path(sys.argv[1]), sys.argv[2], sys.argv[3], int(sys.argv[4]), sys.argv[5:])
    except Exception:
        traceback.print_exc()
    os._exit(1)  # Ray's own clean-up hangs without its node; the guardian does it instead
