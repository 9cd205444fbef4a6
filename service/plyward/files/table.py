"""CSV files, as spreadsheets save them and as people type them."""

import contextlib
import csv
import io
import itertools
import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence

from plyward.files import numbers
from plyward.files.text import TextFile

Row = tuple[int, list[str]]
"""With the number of its line."""

_SEPARATORS = ("\t", ";", "|", ",", " ")
_SAMPLED_ROWS = 60
_SUMMARY = re.compile(r"\s*(grand |sub)?(totals?|sum|mean|average)\s*:?\s*", re.IGNORECASE)


class Table:
    """The rows under a header. Titles, comments, empty rows and a last row of totals are left out.

    A column goes by its heading, in any case, with '_' for each run of other signs than letters
    and digits. A unit in brackets may be dropped: `Time (s)` is `time_s` or `time`.
    """

    def __init__(
        self,
        file: TextFile,
        wanted: Collection[str],
        decimal: str | None = None,
        least_named: int = 1,
    ) -> None:
        """The header is the early row that has most of the `wanted` names. There may be none.

        Where the data are names too, `least_named` of them, and no number, mark the header.
        """
        self._file, self._decimal = file, decimal
        self._separator = _find_separator(file)
        rows = list(_rows(file, self._separator))
        folded = {name.casefold() for name in wanted}
        scores = [
            len(folded & set(itertools.chain(*map(_names, cells))))
            for _, cells in rows[:_SAMPLED_ROWS]
        ]
        usual = Counter(len(cells) for _, cells in rows[:_SAMPLED_ROWS]).most_common(1)
        ranks = [
            (score, len(rows[at][1]) >= usual[0][0], -at)
            for at, score in enumerate(scores)
            if score >= least_named and (least_named == 1 or not _has_numbers(rows[at][1]))
        ]
        first = 1 - max(ranks)[2] if ranks else 0
        self.header = [cell.strip() for cell in rows[first - 1][1]] if ranks else []
        self.rows: list[Row] = [
            row for row in rows[first:] if not first or row[1] != rows[first - 1][1]
        ]
        if self.rows and _SUMMARY.fullmatch(next(filter(None, self.rows[-1][1]))):
            self.rows.pop()
        for line, cells in self.rows if self.header else ():
            if len(cells) > len(self.header):
                cause = f"has {len(cells)} cells, but the header has {len(self.header)}"
                raise file.fault(
                    cause + "; put a number with a comma in quotes" * (self._separator == ","), line
                )

    def skip_to_numbers(self) -> None:
        """Leave out any first rows that have no number, such as one of units."""
        self.skip_to(_has_numbers)

    def skip_to(self, is_data: Callable[[list[str]], bool]) -> None:
        self.rows = list(itertools.dropwhile(lambda row: not is_data(row[1]), self.rows))
        if not self.rows:
            raise self._file.fault("has no rows of data")

    def find(self, *names: str) -> int | None:
        """The column of the first of these names that there is."""
        for name in names:
            exact = [at for at, heading in enumerate(self.header) if heading == name]
            found = exact or [
                at for at, heading in enumerate(self.header) if name.casefold() in _names(heading)
            ]
            if len(found) > 1:
                raise self._file.fault(f"{len(found)} columns go by the name {name!r}")
            if found:
                return found[0]
        return None

    def texts(self, column: int) -> list[str]:
        cells = [row[column].strip() if column < len(row) else "" for _, row in self.rows]
        if "" in cells:
            raise self._file.fault(f"{self._title(column)} is empty", self.rows[cells.index("")][0])
        return cells

    def numbers(self, columns: Sequence[int]) -> list[list[float]]:
        cells = [self.texts(column) for column in columns]
        mark = self._decimal or self._decimal_mark(cells)
        return [
            self._read(column, texts, mark) for column, texts in zip(columns, cells, strict=True)
        ]

    def _decimal_mark(self, columns: list[list[str]]) -> str:
        everywhere = (cell for _, cells in self.rows[:_SAMPLED_ROWS] for cell in cells)
        marked = (
            cell for cell in itertools.chain(*columns, everywhere) if "." in cell or "," in cell
        )
        if shown := numbers.shown_decimal_mark(marked):
            return shown
        # A dot is a decimal point, unless semicolons hint at a country where it is not.
        doubted = ".," if self._separator == ";" else ","
        for cells in columns:
            for (line, _), cell in zip(self.rows, cells, strict=True):
                if any(mark in cell for mark in doubted) and numbers.is_ambiguous(cell):
                    cause = f"{cell!r} can be read in two ways; give --decimal . or --decimal ,"
                    raise self._file.fault(cause, line)
        return "."

    def _read(self, column: int, cells: list[str], mark: str) -> list[float]:
        with contextlib.suppress(ValueError):  # plain numbers, ten times as fast
            if mark == "." and math.isfinite(sum(values := list(map(float, cells)))):
                return values
        values = []
        for (line, _), cell in zip(self.rows, cells, strict=True):
            try:
                values.append(numbers.read_number(cell, mark))
            except ValueError:
                cause = f"{self._title(column)} has {cell[:40]!r}, which is no number"
                cause += f" when the decimal mark is {mark!r}" * numbers.looks_numeric(cell)
                raise self._file.fault(cause, line) from None
        return values

    def _title(self, column: int) -> str:
        return f"column {self.header[column][:40]!r}" if self.header else f"column {column + 1}"


def _has_numbers(cells: list[str]) -> bool:
    return any(map(numbers.looks_numeric, cells))


def _names(heading: str) -> set[str]:
    spellings = (heading[:200], re.sub(r"[(\[].*", "", heading[:200]))
    return {"_".join(re.findall(r"\w+", spelling)).casefold() for spelling in spellings}


def _rows(file: TextFile, separator: str) -> Iterator[Row]:
    """Without the empty cells that end them."""
    reader = csv.reader(io.StringIO(file.text), delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            while cells and not cells[-1].strip():
                cells.pop()
            if cells and not cells[0].startswith(("# ", "sep=", "```")):
                yield reader.line_num, cells
    except csv.Error as fault:
        raise file.fault(f"{fault}; is a quote left open?", reader.line_num) from None


def _find_separator(file: TextFile) -> str:
    """The one that gives most rows the same number of cells, and more than one."""
    sample = TextFile(file.name, file.text[:100_000])

    def agreement(separator: str) -> float:
        rows = itertools.islice(_rows(sample, separator), _SAMPLED_ROWS)
        widths = Counter(len(cells) for _, cells in rows)
        alike = max((count for width, count in widths.items() if width > 1), default=0)
        return alike / 2 if separator == " " and widths[1] else alike

    return max(_SEPARATORS, key=agreement)
