"""Compiled kernels on disk.

Numba's own cache watches only the file of the function it holds, and so would go on using a
game's old rules. Here a kernel's file is named by a hash of every source it is built from.
"""

import contextlib
import functools
import os
import pickle
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numba
from numba.core import caching, compiler, registry, serialize

from plyward_engine.cache_folder import cache_folder
from plyward_engine.native.lowering import SpanType, StructType
from plyward_engine.native.memory import Span, Struct
from plyward_engine.sources import digest, source_digest


def kernel_folder() -> Path:
    return cache_folder() / "kernels"


@functools.cache
def machine_digest() -> str:
    """Stands for all that compiled code depends on, apart from its source."""
    processor = registry.cpu_target.target_context.codegen().magic_tuple()
    tools = (numba.__version__, sys.version_info[:2], numba.config.BOUNDSCHECK)
    return digest(repr((processor, tools)).encode())


class DiskCache(caching.NullCache):
    """One file for each kernel and signature, so that processes can compile side by side."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        try:
            saved = pickle.loads(self._path(signature).read_bytes())
        except (OSError, EOFError, pickle.UnpicklingError):
            return None
        return compiler.CompileResult._rebuild(context, *saved)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        path = self._path(signature)
        draft = path.with_suffix(f".{os.urandom(8).hex()}")
        with contextlib.suppress(OSError):  # without a writable cache, every start compiles
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            draft.write_bytes(serialize.dumps(compiled._reduce()))
            draft.replace(path)

    def _path(self, signature: Any) -> Path:
        modules = {self._function.__module__}
        modules.update(module for argument in signature for module in _modules_of(argument))
        identity = (
            [source_digest(module) for module in sorted(modules)],
            [str(argument) for argument in signature],
            self._function.__module__,
            machine_digest(),
        )
        return kernel_folder() / f"{self._function.__qualname__}-{digest(repr(identity).encode())}"


def _modules_of(argument: Any) -> Iterator[str]:
    if isinstance(argument, SpanType):
        yield from _modules_of(argument.item)
    elif isinstance(argument, StructType):
        yield from _defining_modules(argument.struct)


def _defining_modules(storage: Any) -> Iterator[str]:
    if issubclass(storage, Span):
        yield from _defining_modules(storage.element)
    elif issubclass(storage, Struct):
        yield storage.__module__
        for field in storage.field_types.values():
            yield from _defining_modules(field)
