"""Copying structs in kernels."""

import ctypes
from collections.abc import Callable
from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from plyward_engine.native.memory import Span, Struct


def _copy(_: Any, target: Any, source: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        cgutils.raw_memcpy(builder, *values, cgutils.intp_t(ctypes.sizeof(source.struct)), 1)

    return types.none(target, source), generate


def _copy_up_to(_: Any, target: Any, source: Any, unused: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        end = builder.ptrtoint(builder.extract_value(values[2], 0), cgutils.intp_t)
        size = builder.sub(end, builder.ptrtoint(values[1], cgutils.intp_t))
        cgutils.raw_memcpy(builder, values[0], values[1], size, 1)

    return types.none(target, source, unused), generate


copy: Callable[[Struct, Struct], None] = intrinsic(_copy)
copy_up_to: Callable[[Struct, Struct, Span[Any]], None] = intrinsic(_copy_up_to)
"""Leaves out the unused end of the source, which is given as a slice of its last inline span."""
