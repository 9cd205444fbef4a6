"""Who may call, and over what."""

import hmac
import ipaddress
import socket
from collections.abc import Sequence

from plyward.errors import UnauthenticatedError


def is_loopback(host: str) -> bool:
    addresses = (str(info[4][0]) for info in socket.getaddrinfo(host, None))
    return all(ipaddress.ip_address(address).is_loopback for address in addresses)


def check_bearer(authorization: str, tokens: Sequence[str]) -> None:
    scheme, _, given = authorization.partition(" ")
    if scheme.lower() != "bearer":
        raise UnauthenticatedError("send the header 'authorization: Bearer TOKEN'")
    if not any(hmac.compare_digest(given.strip().encode(), token.encode()) for token in tokens):
        raise UnauthenticatedError("the token is not accepted")
