"""Structs that kernels name as globals, such as learned weights.

A global array is frozen into each kernel that reads it. A linked struct is found by address when
the kernel is loaded, so Python can change it and nothing is compiled again.
"""

import ctypes
from typing import Any, TypeVar

from llvmlite import binding
from numba.core import cgutils
from numba.core.imputils import lower_constant

from plyward_engine.native.lowering import StructType
from plyward_engine.native.memory import Span, Struct, struct_name

Linked = TypeVar("Linked", bound=Struct)


def link(struct: type[Linked]) -> Linked:
    """The one instance of this struct that kernels may name. Keep it in a module's global."""
    instance: Linked = Span.zeros(struct, 1).at(0)
    binding.add_symbol(struct_name(struct), ctypes.addressof(instance))
    return instance


@lower_constant(StructType)
def _address(context: Any, builder: Any, kind: StructType, instance: Any) -> Any:
    symbol = context.get_c_value(builder, cgutils.int8_t, kind.name)
    return builder.bitcast(symbol, cgutils.voidptr_t)
