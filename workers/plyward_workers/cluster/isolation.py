"""Stops Ray from contacting anything outside its cluster.

By default it probes cloud metadata servers, sends usage reports, and finds its own address by
way of a public DNS server. Every process that starts or joins Ray calls `isolate` first. Some of
this rests on Ray's internals, which is why its version is pinned.
"""

import os
import site
import socket
import sys
from pathlib import Path

from plyward_engine.cache_folder import cache_folder

LOOPBACK = "127.0.0.1"
OBJECT_STORE_BYTES = 80 << 20
"""Near Ray's minimum. Plyward puts nothing there, and the default is 30% of all memory."""
NO_ACCELERATORS = {"TPU": 0}
"""Left unstated, TPUs are asked about at a metadata server."""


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
        RAY_gcs_rpc_server_reconnect_timeout_s="10",  # then exit, and be restarted
    )
    if os.environ.get("RAY_AUTH_TOKEN") or os.environ.get("RAY_AUTH_TOKEN_PATH"):
        os.environ["RAY_AUTH_MODE"] = "token"
    if host:
        from ray._private import services

        services.node_ip_address_from_perspective = lambda address=None: host


def address_facing(peer: str) -> str:
    """This machine's address on the route to HOST:PORT. No packet is sent."""
    host, _, port = peer.rpartition(":")
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        probe.connect((host, int(port)))
        return str(probe.getsockname()[0])
