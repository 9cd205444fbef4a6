"""Memory that Python and kernels both read and write. Python owns it; kernels allocate nothing."""

import ctypes
import functools
import inspect
import types
from collections.abc import Iterator
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    ClassVar,
    Generic,
    Self,
    TypeVar,
    cast,
    get_args,
    get_origin,
    overload,
)

import numpy as np
from numpy.typing import NDArray

# How a field is stored. Kernels read every integer as int64, so widths never mix.
Flag = Annotated[bool, ctypes.c_bool]
U8 = Annotated[int, ctypes.c_uint8]
I16 = Annotated[int, ctypes.c_int16]
I32 = Annotated[int, ctypes.c_int32]
I64 = Annotated[int, ctypes.c_int64]
F32 = Annotated[float, ctypes.c_float]
F64 = Annotated[float, ctypes.c_double]

CACHE_LINE = 64

T = TypeVar("T")


STRUCTS: dict[str, Any] = {}
"""Every struct class by name. Cached kernels refer to structs by these names."""


def _is_class_variable(annotation: Any) -> bool:
    return get_origin(annotation) is ClassVar


def struct_name(struct: Any) -> str:
    return f"{struct.__module__}.{struct.__qualname__}"


class Span(ctypes.Structure, Generic[T]):
    """A run of numbers or structs.

    Kernels may index it, take its `len` and slice it (`span[start:]`, `span[start:stop]`).
    Indices are never negative, and are checked only under `NUMBA_BOUNDSCHECK=1`.
    Python reaches the contents through `array`.
    """

    element: ClassVar[Any]
    array: NDArray[Any]

    @staticmethod
    def over(element: Any, array: NDArray[Any]) -> "Span[Any]":
        """View a contiguous array whose items are laid out as `element`."""
        return _span_class(_storage(element))(array.ctypes.data, array.size, array)

    @staticmethod
    def of(element: Any, values: Any) -> "Span[Any]":
        """Copy `values` into a new span."""
        return Span.over(element, np.array(values, _dtype(_storage(element)), order="C"))

    @staticmethod
    def zeros(element: Any, length: int) -> "Span[Any]":
        """Allocate on a cache line's boundary. Pages cost nothing until they are written."""
        storage = _storage(element)
        dtype = _dtype(storage)
        memory = np.zeros(length * dtype.itemsize + CACHE_LINE, np.uint8)
        address = ctypes.addressof(ctypes.c_byte.from_buffer(memory.data))  # quicker than `.ctypes`
        start = -address % CACHE_LINE
        array = np.ndarray(length, dtype, memory, start)
        return _span_class(storage)(address + start, length, array)

    def at(self, index: int) -> T:
        """The struct at `index`, for use from Python."""
        return cast(T, self.element.from_buffer(self.array, index * self.array.itemsize))

    if TYPE_CHECKING:

        @overload
        def __getitem__(self, index: int) -> T: ...
        @overload
        def __getitem__(self, index: slice) -> Self: ...
        def __getitem__(self, index: int | slice) -> T | Self: ...
        def __setitem__(self, index: int, value: T) -> None: ...
        def __len__(self) -> int: ...
        def __iter__(self) -> Iterator[T]: ...  # of an inline span, in Python


if TYPE_CHECKING:
    from _ctypes import _PyCStructType
else:
    _PyCStructType = type(ctypes.Structure)


class _Layout(_PyCStructType):
    """Lays out a struct's fields from its annotations."""

    def __init__(cls, *args: Any, **kwargs: Any) -> None:  # noqa: N805
        super().__init__(*args, **kwargs)
        STRUCTS[struct_name(cls)] = cls
        if getattr(cls, "__parameters__", ()):
            return  # generic: laid out by `for_type`
        fields = [
            (name, _storage(annotation))
            for name, annotation in inspect.get_annotations(cls).items()
            if not _is_class_variable(annotation)
        ]
        cls.field_types: dict[str, Any] = getattr(cls, "field_types", {}) | dict(fields)
        if fields:
            cls._fields_ = fields


class Struct(ctypes.Structure, metaclass=_Layout):
    """A C struct whose `@kernel` methods are compiled. Fields start at zero.

    A field is annotated with a number type (`I64`), another struct (stored inline), `Span[X]`
    (stored elsewhere) or `Annotated[Span[X], length]` (stored inline). Assigning a struct to a
    field or to a span's item copies it.
    """

    field_types: ClassVar[dict[str, Any]]

    @classmethod
    def for_type(cls, argument: type["Struct"]) -> Any:
        """This generic struct, with `argument` in place of its type variable."""
        return _specialised(cls, argument)


@functools.cache
def _storage(annotation: Any) -> Any:
    """The ctypes type that stores a field with this annotation."""
    if get_origin(annotation) is Span:
        return _span_class(_storage(get_args(annotation)[0]))
    if get_origin(annotation) is Annotated:
        inner, detail = get_args(annotation)
        return _storage(inner).element * detail if get_origin(inner) is Span else detail
    return annotation


@functools.cache
def _dtype(storage: Any) -> np.dtype[Any]:
    """NumPy's own reading of a ctypes struct loses inherited fields."""
    layout: Any = storage
    if issubclass(storage, Struct):
        names = list(storage.field_types)
        layout = {
            "names": names,
            "formats": [_dtype(storage.field_types[name]) for name in names],
            "offsets": [getattr(storage, name).offset for name in names],
            "itemsize": ctypes.sizeof(storage),
        }
    elif issubclass(storage, ctypes.Array):
        layout = (_dtype(storage._type_), (storage._length_,))
    dtype: np.dtype[Any] = np.dtype(layout)
    return dtype


@functools.cache
def _span_class(element: Any) -> type[Span[Any]]:
    # Kernels read the first two fields; the third keeps the memory alive.
    fields = [("address", ctypes.c_void_p), ("length", ctypes.c_int64), ("array", ctypes.py_object)]
    return type(f"Span[{element.__name__}]", (Span,), {"element": element, "_fields_": fields})


@functools.cache
def _specialised(generic: Any, argument: Any) -> Any:
    def substitute(annotation: Any) -> Any:
        if isinstance(annotation, TypeVar):
            return argument
        return annotation[argument] if getattr(annotation, "__parameters__", ()) else annotation

    fields = {name: substitute(hint) for name, hint in inspect.get_annotations(generic).items()}
    body = {"__annotations__": fields, "__module__": generic.__module__}
    name = f"{generic.__name__}[{struct_name(argument)}]"
    return types.new_class(name, (generic,), exec_body=lambda namespace: namespace.update(body))
