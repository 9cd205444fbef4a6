"""The `kernel` decorator."""

import functools
import types
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from plyward_engine.native.disk_cache import DiskCache

Function = TypeVar("Function", bound=Callable[..., Any])

# No reference counts, and division by zero gives infinity instead of raising.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function, or a method of a `Struct`, for each set of types it is called with.

    Called from Python, it releases the GIL and its code is cached on disk. Called from another
    kernel, it is inlined. Kernels must not recurse: searches keep their own stacks, so that
    they can pause. Numba cannot type `:=`.
    """
    return cast(Function, _Kernel(function, inline=True))


def subroutine(function: Function) -> Function:
    """A kernel that is too large to inline at each of its calls."""
    return cast(Function, _Kernel(function, inline=False))


def arithmetic(function: Function) -> Function:
    """A kernel so plain that Python, when it is the caller, just runs it as Python."""
    return cast(Function, _Arithmetic(function, inline=True))


class _Kernel:
    def __init__(self, function: Callable[..., Any], *, inline: bool) -> None:
        self._function, self._inline = function, inline
        functools.update_wrapper(self, function)

    @property
    def _numba_type_(self) -> Any:
        """What Numba sees when a kernel names this one."""
        return numba.types.Dispatcher(self._callee)

    @functools.cached_property
    def _callee(self) -> Any:
        return numba.njit(
            self._function, forceinline=self._inline, no_cpython_wrapper=True, **_OPTIONS
        )

    @functools.cached_property
    def _entry(self) -> Any:
        entry = numba.njit(self._function, nogil=True, **_OPTIONS)
        entry._cache = DiskCache(self._function)
        return entry

    def __call__(self, *arguments: Any) -> Any:
        return self._entry(*arguments)

    def __get__(self, instance: object, owner: type) -> Any:
        return self if instance is None else types.MethodType(self._entry, instance)


class _Arithmetic(_Kernel):
    def __call__(self, *arguments: Any) -> Any:
        return self._function(*arguments)
