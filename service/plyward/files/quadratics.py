"""Gset graphs, and the QUBO problems of OR-Library and Biq Mac.

Each has a line `variables entries`, and then a line `i j value` for each entry, counted from 1.
An OR-Library file begins with the number of such problems in it, and they are to be maximised.
"""

import math
from collections.abc import Iterator

from plyward.files.text import TextFile
from plyward.v1 import minima_pb2

_COMMENTS = ("#", "%", "//", "c ", "C ")

Line = tuple[int, list[str]]


def read_graph(file: TextFile) -> minima_pb2.Quadratic:
    lines = _lines(file)
    graph = _read_problem(file, _first(file, lines), lines, minima_pb2.DOMAIN_CUT)
    _expect_end(file, lines)
    return graph


def read_qubo(file: TextFile, instance: int | None) -> tuple[minima_pb2.Quadratic, bool]:
    """Also says whether it is to be maximised."""
    lines = _lines(file)
    head = _first(file, lines)
    is_library = len(head[1]) == 1
    count = int(head[1][0]) if is_library else 1
    if (instance is None and count != 1) or not 1 <= (instance or 1) <= count:
        raise file.fault(f"holds {count} problem{'s' * (count != 1)}; choose one with --instance")
    for _ in range(instance or 1):
        head = next(lines, (head[0], [])) if is_library else head
        problem = _read_problem(file, head, lines, minima_pb2.DOMAIN_BINARY)
    if (instance or 1) == count:
        _expect_end(file, lines)
    return problem, is_library


def _lines(file: TextFile) -> Iterator[Line]:
    for number, line in enumerate(file.text.split("\n"), 1):
        words = line.replace(";", " ").replace('"', "").split()
        if len(words) == 1 or (words and words[0].endswith(",")):
            words = " ".join(words).replace(",", " ").split()
        if words and not line.lstrip().startswith(_COMMENTS):
            yield number, words


def _first(file: TextFile, lines: Iterator[Line]) -> Line:
    """After any title."""
    for line in lines:
        if all(word.isdecimal() and len(word) < 10 for word in line[1][:2]):
            return line
    raise file.fault("has no line with the numbers of variables and of entries")


def _read_problem(
    file: TextFile, head: Line, lines: Iterator[Line], domain: minima_pb2.Domain.ValueType
) -> minima_pb2.Quadratic:
    """A QUBO's matrix is symmetric, and its file has one entry for both halves."""
    if len(head[1]) != 2 or not all(word.isdecimal() and len(word) < 10 for word in head[1]):
        raise file.fault("must have just the numbers of variables and of entries", head[0])
    size, count = map(int, head[1])
    rows, columns, values = [], [], []
    mirrored = 2 if domain == minima_pb2.DOMAIN_BINARY else 1
    for _, (number, words) in zip(range(count), lines, strict=False):
        try:
            first, second, written = words
            row, column, value = (
                int(first),
                int(second),
                float(written.replace(",", ".").replace("\u2212", "-")),
            )
        except ValueError:
            raise file.fault(f"{' '.join(words)[:40]!r} is not like '1 2 -0.5'", number) from None
        if not (1 <= row <= size and 1 <= column <= size and math.isfinite(value)):
            raise file.fault(f"variables are 1 to {size:,}, and values must be finite", number)
        rows.append(row - 1)
        columns.append(column - 1)
        values.append(value if row == column else mirrored * value)
    if len(values) < count:
        raise file.fault(f"promises {count:,} entries, but {len(values):,} follow", head[0])
    return minima_pb2.Quadratic(domain=domain, rows=rows, columns=columns, values=values, size=size)


def _expect_end(file: TextFile, lines: Iterator[Line]) -> None:
    for number, words in lines:
        if words[0].isdecimal():
            raise file.fault("is one more entry than was promised", number)
