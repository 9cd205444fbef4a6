"""A file's text, and faults in it."""

from dataclasses import dataclass
from pathlib import Path

from plyward.errors import InvalidRequestError
from plyward.wire import LARGEST_REQUEST_BYTES

_LARGEST_BYTES = 2 * LARGEST_REQUEST_BYTES


@dataclass(frozen=True)
class TextFile:
    name: str
    text: str

    @staticmethod
    def read(path: str | Path) -> "TextFile":
        with Path(path).open(encoding="utf-8-sig", errors="replace") as stream:
            file = TextFile(str(path), stream.read(_LARGEST_BYTES + 1))
        if len(file.text) > _LARGEST_BYTES:
            raise file.fault(f"is larger than the limit of {_LARGEST_BYTES >> 20} MiB")
        if "\0" in file.text:
            raise file.fault("is not UTF-8 text; save it as that, or as CSV")
        if not file.text.strip():
            raise file.fault("is empty")
        return file

    def fault(self, cause: str, line: int | None = None) -> InvalidRequestError:
        return InvalidRequestError(f"{self.name}, line {line}" if line else self.name, cause)
