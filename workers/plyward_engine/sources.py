"""Hashes of source code, which version every cache: an edit retires just what it affects."""

import functools
import hashlib
import importlib.util
import inspect
import re
import sys
from pathlib import Path

_IMPORT = re.compile(r"^(?:from (\S+) import (\([^)]*\)|.*)|import (\S+))", re.MULTILINE)


def digest(*parts: bytes) -> str:
    hashed = hashlib.blake2b(digest_size=16)
    for part in parts:
        hashed.update(len(part).to_bytes(8))
        hashed.update(part)
    return hashed.hexdigest()


@functools.cache
def source_digest(module: str) -> str:
    """Hash a loaded module with all it imports from its own package and from Plyward's."""
    return digest(*(_source(name).encode() for name in _family(module)))


@functools.cache
def content_digest(module: str) -> str:
    """Like `source_digest`, with the files that those modules list in `DATA_FILES`."""
    listed = (getattr(sys.modules[name], "DATA_FILES", ()) for name in _family(module))
    data = (path.read_bytes() for paths in listed for path in paths)
    return digest(source_digest(module).encode(), *data)


def _family(module: str) -> list[str]:
    packages = (module.partition(".")[0], "plyward")
    found: set[str] = set()
    waiting = [module]
    while waiting:
        name = waiting.pop()
        if name not in found and name.startswith(packages) and name in sys.modules:
            found.add(name)
            waiting += _imports(name)
    return sorted(found)


@functools.cache
def _source(module: str) -> str:
    return Path(inspect.getfile(sys.modules[module])).read_text(encoding="utf-8")


def _imports(module: str) -> list[str]:
    """Names that the module's top level imports; some are modules."""
    package = sys.modules[module].__package__
    names = []
    for origin, members, plain in _IMPORT.findall(_source(module)):
        parent = importlib.util.resolve_name(origin or plain, package)
        names += [parent, *(f"{parent}.{member}" for member in re.findall(r"\w+", members))]
    return names
