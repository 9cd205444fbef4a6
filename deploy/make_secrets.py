"""Writes the cluster's secrets into their volumes, once. Each is mounted only where it is used."""

import secrets
from pathlib import Path

token, password = Path("/secrets/ray/token"), Path("/secrets/redis/password")
for file in (token, password):
    if not file.exists():
        file.write_text(secrets.token_hex(32))
password.with_name("auth.conf").write_text(f"requirepass {password.read_text()}\n")
