"""Numbers as spreadsheets write them, with either decimal mark and with digits in groups."""

import math
import re
from collections.abc import Iterable

_PLAIN = str.maketrans({"\u2212": "-", "\u2013": "-"} | dict.fromkeys(" \u00a0\u202f'\u2019$€£¥"))
_LOOKS_NUMERIC = re.compile(r"[-+]?[.,]?[0-9][0-9.,]*([eE][-+]?[0-9]+)?%?")
_COULD_BE_GROUPED = re.compile(r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_GROUPED = {
    mark: re.compile(rf"[-+]?[1-9][0-9]{{0,2}}(?:[{mark}][0-9]{{2,3}})*[{mark}][0-9]{{3}}")
    for mark in ".,"
}
_OTHER_MARK = {".": ",", ",": "."}


def looks_numeric(cell: str) -> bool:
    return bool(_LOOKS_NUMERIC.fullmatch(_plain(cell)))


def is_ambiguous(cell: str) -> bool:
    """As 1,234 is."""
    return bool(_COULD_BE_GROUPED.fullmatch(_plain(cell)))


def shown_decimal_mark(cells: Iterable[str]) -> str | None:
    """That of the first number that leaves no doubt."""
    for cell in cells:
        marks = re.findall(r"[.,]", cell)
        if marks and looks_numeric(cell) and not is_ambiguous(cell):
            return _OTHER_MARK[marks[-1]] if marks.count(marks[-1]) > 1 else str(marks[-1])
    return None


def read_number(cell: str, mark: str) -> float:
    """Raises ValueError unless it is a finite number with this decimal mark."""
    text, grouping = _plain(cell), _OTHER_MARK[mark]
    if not _LOOKS_NUMERIC.fullmatch(text):
        raise ValueError(cell)
    whole, _, fraction = text.removesuffix("%").partition(mark)
    if _GROUPED[grouping].fullmatch(whole):
        whole = whole.replace(grouping, "")
    if grouping in whole:
        raise ValueError(cell)
    value = float(f"{whole}.{fraction}" if fraction else whole) / (100 if text.endswith("%") else 1)
    if not math.isfinite(value):
        raise ValueError(cell)
    return value


def _plain(cell: str) -> str:
    """Accountants put a negative number in brackets."""
    text = cell.strip().translate(_PLAIN)
    return f"-{text[1:-1]}" if text.startswith("(") and text.endswith(")") else text
