"""Reads the text of a TSPLIB problem. Faults are ValueErrors that name their line."""

import itertools
import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from plyward_engine.errors import LARGEST_NUMBER, quoted
from plyward_engine.optimize.tours.distances import Metric
from plyward_engine.optimize.tours.problem import MOST_POINTS, MOST_TABLED

_METRICS = {
    "EXPLICIT": (Metric.TABLE, 0),
    "CEIL_2D": (Metric.CEIL, 2),
    "ATT": (Metric.ATT, 2),
    "GEO": (Metric.GEO, 2),
    "XRAY1": (Metric.XRAY1, 3),
    "XRAY2": (Metric.XRAY2, 3),
} | {f"{name}_{axes}D": (Metric[name], axes) for name in ("EUC", "MAN", "MAX") for axes in (2, 3)}
_LAYOUTS = [
    "FULL_MATRIX",
    *(
        f"{half}{diagonal}_{by}"
        for half in ("UPPER", "LOWER")
        for diagonal in ("", "_DIAG")
        for by in ("ROW", "COL")
    ),
]
_KEYWORD = re.compile(
    r"^[ \t]*(?:(\w{1,30}_SECTION|EOF)\b[ \t]*:?|([A-Z_]{4,30})\b[ \t]*[:=]?(.*))",
    re.IGNORECASE | re.MULTILINE,
)
_MOST_KEYWORDS = 1_000


@dataclass(frozen=True)
class _Entry:
    line: int
    value: str
    body: str
    """The lines up to the next keyword."""

    def fault(self, cause: str, row: int = 0) -> ValueError:
        return ValueError(f"line {self.line + row}: {cause}")

    def choice(self, key: str, choices: list[str]) -> str:
        name = self.value.partition(" ")[0].upper()
        if name not in choices:
            raise self.fault(f"{key} {quoted(name)} is not one of {', '.join(choices)}")
        return name

    def numbers(self, count: int, what: str) -> NDArray[np.float64]:
        text = self.body.replace(";", " ").replace(",", ".")
        try:
            numbers = np.fromstring(text, sep=" ") if text.strip() else np.empty(0)
        except ValueError:
            numbers = np.array([np.nan])
        if not (np.abs(numbers) <= LARGEST_NUMBER).all():
            for word in re.finditer(r"\S+", text):
                if not _is_usable(word[0]):
                    written = quoted(self.body[word.start() : word.end()])
                    raise self.fault(
                        f"{written} is no usable number", text.count("\n", 0, word.start())
                    )
        if len(numbers) != count:
            raise self.fault(f"{len(numbers):,} numbers follow, but {what} need {count:,}")
        return numbers


def _is_usable(word: str) -> bool:
    is_number = re.fullmatch(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?", word[:400])
    return bool(is_number) and len(word) <= 400 and abs(float(word)) <= LARGEST_NUMBER


def read_tsplib(text: str) -> tuple[Metric, NDArray[np.float64]]:
    """The metric, and a square table or three coordinates for each city."""
    entries = _split(re.sub(r"\r\n?", "\n", text.lstrip("\ufeff")))

    def need(key: str) -> _Entry:
        if key not in entries:
            raise ValueError(f"it has no {key}")
        return entries[key]

    if "TYPE" in entries:
        entries["TYPE"].choice("TYPE", ["TSP", "ATSP"])
    if "FIXED_EDGES_SECTION" in entries:
        raise entries["FIXED_EDGES_SECTION"].fault("fixed edges are not supported")
    metric, axes = _METRICS[need("EDGE_WEIGHT_TYPE").choice("EDGE_WEIGHT_TYPE", list(_METRICS))]
    dimension, most = need("DIMENSION"), MOST_POINTS if axes else MOST_TABLED
    size = int(dimension.value) if re.fullmatch(r"[0-9]{1,12}", dimension.value) else 0
    if not 1 <= size <= most:
        raise dimension.fault(
            f"DIMENSION must be from 1 to {most:,}, not {quoted(dimension.value)}"
        )
    if axes:
        return metric, _read_points(need("NODE_COORD_SECTION"), size, axes)
    layout = need("EDGE_WEIGHT_FORMAT").choice("EDGE_WEIGHT_FORMAT", _LAYOUTS)
    return metric, _read_table(need("EDGE_WEIGHT_SECTION"), size, layout)


def _split(text: str) -> dict[str, _Entry]:
    entries: dict[str, _Entry] = {}
    keywords = list(itertools.islice(_KEYWORD.finditer(text), _MOST_KEYWORDS))
    line, counted = 1, 0
    for keyword, following in itertools.zip_longest(keywords, keywords[1:]):
        line, counted = line + text.count("\n", counted, keyword.start()), keyword.start()
        key, body = (
            (keyword[1] or keyword[2]).upper(),
            text[keyword.end() : following and following.start()],
        )
        entry = _Entry(line, (keyword[3] or "").strip(), body)
        if key in entries and key.endswith(("_SECTION", "DIMENSION")):
            raise entry.fault(f"{key} is given twice")
        entries[key] = entry
    return entries


def _read_points(section: _Entry, size: int, axes: int) -> NDArray[np.float64]:
    """Cities are put in the order of their numbers."""
    what = f"{size:,} cities, each with its number and {axes} coordinates,"
    rows = section.numbers(size * (axes + 1), what).reshape(size, -1)
    order = np.argsort(rows[:, 0], kind="stable")
    if (is_repeated := np.diff(rows[order, 0]) == 0).any():
        row = order[is_repeated.argmax() + 1]
        filled = [at for at, line in enumerate(section.body.split("\n")) if line.strip()]
        raise section.fault(
            f"city {rows[row, 0]:g} is given twice", filled[min(row, len(filled) - 1)]
        )
    return np.pad(rows[order, 1:], ((0, 0), (0, 3 - axes)))


def _read_table(section: _Entry, size: int, layout: str) -> NDArray[np.float64]:
    what = f"{size:,} cities as {layout}"
    if layout == "FULL_MATRIX":
        return section.numbers(size * size, what).reshape(size, size)
    # One half by columns is the other by rows.
    is_lower = layout.startswith("LOWER") == layout.endswith("ROW")
    is_listed = np.tri(size, k=0 if "DIAG" in layout else -1, dtype=bool)
    is_listed = is_listed if is_lower else is_listed.T
    table = np.zeros((size, size))
    table[is_listed] = section.numbers(is_listed.sum(), what)
    return table + table.T
