"""Processor instructions that Python has no operator for. LLVM supplies each on every processor.

These can be called only from kernels.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from plyward_engine.native.memory import Struct


def _instruction(result: Any, argument: Any, emit: Callable[..., Any]) -> Any:
    """An intrinsic of one argument; `argument` is the type to convert it to, if any."""

    def typed(_: Any, value: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return emit(builder, values[0])

        return result(argument or value), generate

    typed.__name__ = typed.__qualname__ = emit.__name__
    return intrinsic(typed)


def _count_ones(builder: Any, bits: Any) -> Any:
    return builder.ctpop(bits)


def _lowest_one(builder: Any, bits: Any) -> Any:
    return builder.cttz(bits, cgutils.false_bit)


def _bit_length(builder: Any, bits: Any) -> Any:
    return builder.sub(bits.type(64), builder.ctlz(bits, cgutils.false_bit))


def _without_lowest(builder: Any, bits: Any) -> Any:
    return builder.and_(bits, builder.sub(bits, bits.type(1)))


def _through_lowest(builder: Any, bits: Any) -> Any:
    return builder.xor(bits, builder.sub(bits, bits.type(1)))


def _float_from_bits(builder: Any, bits: Any) -> Any:
    return builder.bitcast(bits, ir.DoubleType())


def _bits_of_float(builder: Any, value: Any) -> Any:
    return builder.bitcast(value, ir.IntType(64))


def _prefetch(builder: Any, address: Any) -> None:
    flag = cgutils.int32_t
    shape = ir.FunctionType(ir.VoidType(), [address.type, flag, flag, flag])
    function = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
    builder.call(function, [address, flag(0), flag(3), flag(1)])  # read, keep close, data


count_ones: Callable[[int], int] = _instruction(types.int64, types.int64, _count_ones)
lowest_one: Callable[[int], int] = _instruction(types.int64, types.int64, _lowest_one)
bit_length: Callable[[int], int] = _instruction(types.int64, types.int64, _bit_length)
# Numba takes it that signed sums never overflow, so with bit 63 in use `bits - 1` is undefined.
without_lowest: Callable[[int], int] = _instruction(types.int64, types.int64, _without_lowest)
through_lowest: Callable[[int], int] = _instruction(types.int64, types.int64, _through_lowest)
"""Ones up to and including the lowest one; all ones for 0."""
float_from_bits: Callable[[int], float] = _instruction(types.float64, types.int64, _float_from_bits)
bits_of_float: Callable[[float], int] = _instruction(types.int64, types.float64, _bits_of_float)
prefetch: Callable[[Struct], None] = _instruction(types.none, None, _prefetch)


def _shift_down(_: Any, bits: Any, places: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.lshr(*values)

    return types.int64(types.int64, types.int64), generate


shift_down: Callable[[int, int], int] = intrinsic(_shift_down)
"""`>>`, but filling with zeros."""


def _multiply_add(_: Any, factor: Any, other: Any, addend: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.fadd(builder.fmul(*values[:2], flags=fused), values[2], flags=fused)

    fused = ["contract"]
    return types.float64(types.float64, types.float64, types.float64), generate


multiply_add: Callable[[float, float, float], float] = intrinsic(_multiply_add)
"""`a * b + c`, fused into one instruction where the processor has it."""


def _add_in_any_order(_: Any, total: Any, term: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.fadd(*values, flags=["reassoc"])

    return types.float64(types.float64, types.float64), generate


add_in_any_order: Callable[[float, float], float] = intrinsic(_add_in_any_order)
"""`+`, for a running total whose loop may then be vectorised."""
