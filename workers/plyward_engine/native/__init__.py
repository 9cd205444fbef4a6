"""What kernels are written with: structs, spans and the `kernel` decorator.

Numba's own classes either cannot be cached on disk (`jitclass`) or count references on every
access (`structref`, arrays). A `Struct` is a bare pointer, so it has neither cost.
"""

from plyward_engine.native.kernels import arithmetic, kernel, subroutine
from plyward_engine.native.memory import F32, F64, I16, I32, I64, U8, Flag, Span, Struct

__all__ = [
    "F32",
    "F64",
    "I16",
    "I32",
    "I64",
    "U8",
    "Flag",
    "Span",
    "Struct",
    "arithmetic",
    "kernel",
    "subroutine",
]
