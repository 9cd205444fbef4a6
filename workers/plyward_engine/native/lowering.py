"""Teaches Numba the types of `memory`: a struct is a pointer, a span a pointer and a length."""

import ctypes
import functools
import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import from_dtype
from numba.core import cgutils, types
from numba.core.imputils import lower_builtin, lower_getattr_generic, lower_setattr_generic
from numba.core.typing import templates
from numba.extending import NativeValue, models, register_model, typeof_impl, unbox

from plyward_engine.native.memory import STRUCTS, Span, Struct, struct_name

_WORD = ir.IntType(64)
_ADDRESS_AND_LENGTH = ir.LiteralStructType([cgutils.voidptr_t, _WORD])


class StructType(types.Type):
    @property
    def struct(self) -> Any:
        return STRUCTS[self.name]


class SpanType(types.Type):
    def __init__(self, item: Any) -> None:
        self.item = item
        super().__init__(f"Span[{item}]")


register_model(StructType)(models.OpaqueModel)


@register_model(SpanType)
class _SpanModel(models.StructModel):
    def __init__(self, manager: Any, span: SpanType) -> None:
        super().__init__(manager, span, [("address", types.voidptr), ("length", types.int64)])


@functools.cache
def _stored_type(storage: Any) -> Any:
    """The Numba type of what a ctypes type stores."""
    if issubclass(storage, Struct):
        return StructType(struct_name(storage))
    if issubclass(storage, Span):
        return SpanType(_stored_type(storage.element))
    if issubclass(storage, ctypes.Array):
        return SpanType(_stored_type(storage._type_))
    return from_dtype(np.dtype(storage))


def _widened(stored: Any) -> Any:
    return types.int64 if isinstance(stored, types.Integer) else stored


# Arguments from Python


@typeof_impl.register(Struct)
@typeof_impl.register(Span)
def _typeof(value: Any, _: Any) -> Any:
    return value._numba_type_


# Numba's dispatcher looks for this first, which saves microseconds on each argument.
Struct._numba_type_ = Span._numba_type_ = property(lambda value: _stored_type(value.__class__))  # type: ignore[attr-defined]


@unbox(StructType)
@unbox(SpanType)
def _unbox(kind: Any, value: Any, unboxer: Any) -> Any:
    builder, python = unboxer.builder, unboxer.pyapi
    buffer = python.alloca_buffer()
    python.get_buffer(value, buffer)
    address = builder.load(builder.bitcast(buffer, cgutils.voidptr_t.as_pointer()))
    python.release_buffer(buffer)  # the caller holds the object for the length of the call
    return NativeValue(_load(unboxer.context, builder, kind, address))


# Loads and stores


def _size(context: Any, stored: Any) -> int:
    if isinstance(stored, StructType):
        return ctypes.sizeof(stored.struct)
    return int(context.get_abi_sizeof(context.get_data_type(stored)))


def _load(context: Any, builder: Any, stored: Any, address: Any) -> Any:
    if isinstance(stored, StructType):
        return address
    pointer = builder.bitcast(address, context.get_data_type(stored).as_pointer())
    value = context.unpack_value(builder, stored, pointer)
    return context.cast(builder, value, stored, _widened(stored))


def _store(context: Any, builder: Any, stored: Any, address: Any, value: Any, given: Any) -> None:
    if isinstance(stored, StructType):
        cgutils.raw_memcpy(builder, address, value, _WORD(1), _size(context, stored))
    else:
        pointer = builder.bitcast(address, context.get_data_type(stored).as_pointer())
        context.pack_value(builder, stored, context.cast(builder, value, given, stored), pointer)


def _span(builder: Any, address: Any, length: Any) -> Any:
    return cgutils.make_anonymous_struct(builder, [address, length], _ADDRESS_AND_LENGTH)


# Fields and methods of structs


@templates.infer_getattr
class _Attributes(templates.AttributeTemplate):
    key = StructType

    def generic_resolve(self, owner: StructType, name: str) -> Any:
        if name in owner.struct.field_types:
            return _widened(_stored_type(owner.struct.field_types[name]))
        method = getattr(getattr(owner.struct, name, None), "_numba_type_", None)
        return method and types.BoundFunction(_method_template(method), owner)


@functools.cache
def _method_template(method: Any) -> Any:
    class Method(templates.AbstractTemplate):
        key = (StructType, method)

        def generic(self, arguments: Any, keywords: Any) -> Any:
            call = method.get_call_type(self.context, (self.this, *arguments), keywords)
            return call.as_method()

    @lower_builtin(Method.key, StructType, types.VarArg(types.Any))
    def call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return context.get_function(method, signature)(builder, arguments)

    return Method


def _field(builder: Any, owner: StructType, base: Any, name: str) -> tuple[Any, Any]:
    offset = _WORD(getattr(owner.struct, name).offset)
    return owner.struct.field_types[name], builder.gep(base, [offset], inbounds=True)


@lower_getattr_generic(StructType)
def _get_field(context: Any, builder: Any, owner: StructType, base: Any, name: str) -> Any:
    storage, address = _field(builder, owner, base, name)
    if issubclass(storage, ctypes.Array):
        return _span(builder, address, _WORD(storage._length_))
    return _load(context, builder, _stored_type(storage), address)


@lower_setattr_generic(StructType)
def _set_field(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    (owner, given), (base, value) = signature.args, arguments
    storage, address = _field(builder, owner, base, name)
    _store(context, builder, _stored_type(storage), address, value, given)


# Items, slices and lengths of spans


@templates.infer_global(operator.getitem)
class _GetItem(templates.AbstractTemplate):
    def generic(self, arguments: Any, _: Any) -> Any:
        span, index = arguments
        if isinstance(span, SpanType) and isinstance(index, types.Integer):
            return _widened(span.item)(span, types.int64)
        if isinstance(span, SpanType) and index == types.slice2_type:
            return span(span, index)
        return None


@templates.infer_global(operator.setitem)
class _SetItem(templates.AbstractTemplate):
    def generic(self, arguments: Any, _: Any) -> Any:
        span = arguments[0]
        return types.none(span, types.int64, span.item) if isinstance(span, SpanType) else None


@templates.infer_global(len)
class _Length(templates.AbstractTemplate):
    def generic(self, arguments: Any, _: Any) -> Any:
        return types.int64(*arguments) if isinstance(arguments[0], SpanType) else None


def _item_address(context: Any, builder: Any, kind: SpanType, span: Any, index: Any) -> Any:
    item = ir.ArrayType(ir.IntType(8), _size(context, kind.item))
    items = builder.bitcast(builder.extract_value(span, 0), item.as_pointer())
    return builder.bitcast(builder.gep(items, [index], inbounds=True), cgutils.voidptr_t)


def _checked_address(context: Any, builder: Any, kind: SpanType, span: Any, index: Any) -> Any:
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, index, builder.extract_value(span, 1))
    return _item_address(context, builder, kind, span, index)


@lower_builtin(operator.getitem, SpanType, types.Integer)
def _get_item(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kind = signature.args[0]
    return _load(context, builder, kind.item, _checked_address(context, builder, kind, *arguments))


@lower_builtin(operator.setitem, SpanType, types.Integer, types.Any)
def _set_item(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    (kind, _, given), (span, index, value) = signature.args, arguments
    address = _checked_address(context, builder, kind, span, index)
    _store(context, builder, kind.item, address, value, given)


@lower_builtin(operator.getitem, SpanType, types.SliceType)
def _get_slice(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    span, bounds = arguments[0], context.make_helper(builder, signature.args[1], arguments[1])
    length = builder.extract_value(span, 1)
    stop = builder.select(builder.icmp_signed("<", bounds.stop, length), bounds.stop, length)
    address = _item_address(context, builder, signature.args[0], span, bounds.start)
    return _span(builder, address, builder.sub(stop, bounds.start))


@lower_builtin(len, SpanType)
def _length(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.extract_value(arguments[0], 1)
