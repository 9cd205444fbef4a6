"""Tokens and TLS."""

import os
import subprocess

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from plyward import Client, UnauthenticatedError, UnavailableError
from tests.harness import PLYWARD, Server


@pytest.mark.parametrize("host", ["0.0.0.0", "::"])
def test_listening_beyond_loopback_needs_a_token(host):
    command = [*PLYWARD, "serve", f"--host={host}"]
    env = os.environ | {"PLYWARD_TOKEN": " "}
    result = subprocess.run(command, capture_output=True, text=True, env=env, timeout=60)
    assert result.returncode == 1
    assert "--allow-anonymous" in result.stderr


def test_a_cluster_node_needs_a_token():
    result = subprocess.run(
        [*PLYWARD, "node", "127.0.0.1:1"], capture_output=True, text=True, timeout=60
    )
    assert result.returncode == 1
    assert "RAY_AUTH_TOKEN" in result.stderr


def test_tls_with_tokens(needs, tmp_path):
    needs("openssl")
    key, cert, tokens = tmp_path / "key.pem", tmp_path / "cert.pem", tmp_path / "tokens"
    subject = ["-subj", "/CN=plyward", "-addext", "subjectAltName=IP:127.0.0.1"]
    make = [
        "openssl",
        "req",
        "-x509",
        "-newkey",
        "rsa:2048",
        "-nodes",
        "-keyout",
        key,
        "-out",
        cert,
    ]
    subprocess.run([*make, *subject], check=True, capture_output=True)
    tokens.write_bytes(b"\xef\xbb\xbfold-secret\r\n\r\nnew-secret\r\n")
    options = ("--workers=1", f"--tls-cert={cert}", f"--tls-key={key}", f"--token-file={tokens}")
    with Server(*options, token="new-secret", tls=cert) as server:
        assert server.client.best_move("tictactoe", "a1").move == "b2"
        for token in (None, "wrong", "new-secre"):
            with Client(server.address, token=token, tls=cert) as stranger:
                with pytest.raises(UnauthenticatedError):
                    stranger.best_move("tictactoe", "a1")  # though it is cached
                with pytest.raises(UnauthenticatedError):
                    next(stranger.watch_minimize("x", {"x": (0, 1)}))
                with pytest.raises(UnauthenticatedError):
                    stranger.status()
        with Client(server.address, token="new-secret") as plain, pytest.raises(UnavailableError):
            plain.status()
        status = [
            "status",
            f"--server={server.address}",
            f"--tls-ca={cert}",
            f"--token-file={tokens}",
        ]
        assert "Workers: 1" in subprocess.check_output([*PLYWARD, *status], text=True)
        with grpc.secure_channel(
            server.address, grpc.ssl_channel_credentials(cert.read_bytes())
        ) as channel:
            health = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest())
        assert health.status == health_pb2.HealthCheckResponse.SERVING
        assert "secret" not in server.log_text()
