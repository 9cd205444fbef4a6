"""Plyward contacts and listens on nothing but loopback. Each case has a network namespace."""

import re
import subprocess
import sys

import pytest

from tests.harness import ROOT

SCRIPT = """
import os, subprocess, time
from tests.harness import PLYWARD, Server

subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
os.environ.pop("CI", None)  # some libraries keep quiet when they see it
options, nodes = [], []
if {is_cluster}:
    os.environ["RAY_AUTH_TOKEN"] = "a secret of this test"
    options = ["--ray=127.0.0.1:6390"]
    nodes = [
        subprocess.Popen([*PLYWARD, "node", "127.0.0.1:6390", role])
        for role in ("--head", "--workers=1")
    ]
try:
    with Server(*options) as server:
        assert server.client.best_move("connect4", "226744515337", time=60).evaluation.score == 7
        assert server.client.best_move("connect4", algorithm="puct", iterations=50).network
        time.sleep(3)  # for Ray's agents to do whatever they do at first
finally:
    for node in nodes:
        node.terminate()
        node.wait()
"""


def traced_addresses(needs, trace, calls, *, is_cluster):
    needs("unshare", "strace", "ip")
    unshare = ["unshare", "--net", "--map-root-user"]
    if subprocess.run([*unshare, "true"], capture_output=True).returncode:
        pytest.skip("this user may not make a network namespace")
    strace = ["strace", "-fqq", "--seccomp-bpf", "-e", f"trace={calls}", "-s0", "-o", trace]
    script = SCRIPT.format(is_cluster=is_cluster)
    subprocess.run([*unshare, *strace, sys.executable, "-c", script], check=True, cwd=ROOT)
    addresses = re.findall(r'inet_(?:addr|pton)\((?:AF_INET6, )?"([^"]+)"', trace.read_text())
    assert len(addresses) > 10
    return set(addresses)


LOOPBACK = {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
CONTACTS = "connect,sendto,sendmsg,sendmmsg"


def test_a_default_start(needs, tmp_path):
    assert (
        traced_addresses(needs, tmp_path / "trace", f"bind,{CONTACTS}", is_cluster=False)
        <= LOOPBACK
    )


def test_a_cluster_contacts_only_its_own_nodes(needs, tmp_path):
    assert traced_addresses(needs, tmp_path / "trace", CONTACTS, is_cluster=True) <= LOOPBACK
