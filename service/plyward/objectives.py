"""Builds the objectives that `minimize` takes in place of a formula's text.

Wherever numbers are asked for, NumPy arrays will do too.
"""

import contextlib
import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from plyward.errors import InvalidRequestError
from plyward.v1 import minima_pb2

Objective = str | minima_pb2.Formula | minima_pb2.Quadratic | minima_pb2.Tour


class Variable(NamedTuple):
    lower: float | None = None
    upper: float | None = None
    integer: bool = False
    size: int | None = None
    """Makes it a vector."""


Variables = Mapping[str, Variable | tuple[float | None, float | None] | None]


def registered(name: str) -> minima_pb2.Formula:
    """An objective that the server's operator has installed."""
    return minima_pb2.Formula(registered=name)


def quadratic(
    domain: Literal["binary", "spin", "cut"],
    entries: Any,
    *,
    size: int | None = None,
    start: Iterable[int] = (),
    solutions: int | None = None,
) -> minima_pb2.Quadratic:
    """`entries` is a square matrix, a SciPy sparse one, or maps (row, column) to a value."""
    with naming("quadratic"):
        message = minima_pb2.Quadratic(
            domain=minima_pb2.Domain.Value(f"DOMAIN_{domain.upper()}"),
            size=size,
            start=listed(start),
            solutions=solutions,
        )
        if hasattr(entries, "tocoo"):
            sparse, message.size = entries.tocoo(), size or max(entries.shape)
            parts = [sparse.row.tolist(), sparse.col.tolist(), sparse.data.tolist()]
        elif isinstance(entries, Mapping):
            parts = [
                [row for row, _ in entries],
                [column for _, column in entries],
                [*entries.values()],
            ]
        else:
            message.matrix.extend(_flattened(entries))
            return message
        for name, values in zip(("rows", "columns", "values"), parts, strict=True):
            getattr(message, name).extend(values)
    return message


def tour(
    points: Iterable[Sequence[float]] = (),
    *,
    matrix: Iterable[Sequence[float]] = (),
    tsplib: str = "",
    start: Iterable[int] = (),
) -> minima_pb2.Tour:
    """Give the cities' coordinates, their distances, or the text of a TSPLIB file."""
    with naming("tour"):
        message = minima_pb2.Tour(tsplib=tsplib, matrix=_flattened(matrix), start=listed(start))
        for index, point in enumerate(listed(points)):
            if not 2 <= len(point) <= 3:
                raise ValueError(f"point {index} has {len(point)} coordinates, not 2 or 3")
            message.points.add(**dict(zip("xyz", point, strict=False)))
    return message


def listed(values: Any) -> list[Any]:
    """Protobuf takes Python's numbers twice as fast as NumPy's."""
    return list(values.tolist() if hasattr(values, "tolist") else values)


@contextlib.contextmanager
def naming(field: str) -> Iterator[None]:
    """Name the field of a value that protobuf cannot hold."""
    try:
        yield
    except InvalidRequestError:
        raise
    except (ValueError, OverflowError) as fault:
        raise InvalidRequestError(field, str(fault)) from None


def _flattened(matrix: Any) -> list[float]:
    rows = listed(matrix)
    for index, row in enumerate(rows):
        if len(row) != len(rows):
            raise ValueError(f"row {index} has {len(row)} values, but there are {len(rows)} rows")
    return list(itertools.chain.from_iterable(rows))
