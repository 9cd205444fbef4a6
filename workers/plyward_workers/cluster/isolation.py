"""Stops Ray from contacting anything outside its cluster.

By default it probes cloud metadata servers, sends usage reports, and finds its own address by
way of a public DNS server. Every process that starts or joins Ray calls `isolate` first. Some of
this rests on Ray's internals, which is why its version is pinned.
"""

import itertools
import os
import site
import socket
import sys
import time
from pathlib import Path

from plyward_engine.cache_folder import cache_folder

LOOPBACK = "127.0.0.1"
OBJECT_STORE_BYTES = 80 << 20
"""Near Ray's minimum. Plyward puts nothing there, and the default is 30% of all memory."""
NO_ACCELERATORS = {"TPU": 0}
"""Left unstated, TPUs are asked about at a metadata server."""

_CONNECT_SECONDS = 2
_RETRY_SECONDS = 0.5


def isolate(home: Path, host: str | None) -> None:
    """`home` is a private folder. `host` is this node's address in a cluster; None keeps
    a one-machine Ray on loopback."""
    assert "ray" not in sys.modules, "Ray reads its settings when it is imported"
    # With this file in its home, Ray takes its cloud provider as known and does not probe.
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    os.environ.update(
        PLYWARD_CACHE_DIR=str(cache_folder()),  # these two would otherwise move with HOME
        PYTHONUSERBASE=site.getuserbase(),
        HOME=str(home),
        RAY_USAGE_STATS_ENABLED="0",
        RAY_USAGE_STATS_REPORT_URL=f"http://{LOOPBACK}:9/",  # one report is sent even when off
        RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="1" if host else "0",
        RAY_ENABLE_UV_RUN_RUNTIME_ENV="0",
        RAY_ROTATION_MAX_BYTES=str(4 << 20),  # of each log file
        RAY_ROTATION_BACKUP_COUNT="1",
        RAY_gcs_rpc_server_reconnect_timeout_s="10",  # then exit, and be restarted
    )
    if os.environ.get("RAY_AUTH_TOKEN") or os.environ.get("RAY_AUTH_TOKEN_PATH"):
        os.environ["RAY_AUTH_MODE"] = "token"
    if host:
        from ray._private import services

        services.node_ip_address_from_perspective = lambda address=None: host


def address_facing(head: str) -> str:
    """Wait until HOST:PORT accepts connections, and return this machine's end of one."""
    host, _, port = head.rpartition(":")
    for attempt in itertools.count():
        try:
            with socket.create_connection((host, int(port)), _CONNECT_SECONDS) as connection:
                return str(connection.getsockname()[0])
        except OSError as fault:
            if not attempt:
                print(f"waiting for the Ray head at {head}: {fault}", file=sys.stderr)
            time.sleep(_RETRY_SECONDS)
    raise AssertionError("attempts never run out")
