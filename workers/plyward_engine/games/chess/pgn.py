"""Finds the start, the main line and the remarks of a PGN game.

python-chess is not used for this: it passes over what it cannot read, so `nf3` would become `f3`.
Here every word of the main line goes to the rules, which refuse it with its number.
"""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from plyward_engine.errors import quoted
from plyward_engine.games.chess.fen import INITIAL
from plyward_engine.games.position import MOST_MOVES_PLAYED

_STANDARD = ("", "standard", "chess", "classical", "normal", "from position")
_KNOWN_TAGS = {name.lower(): name for name in ("FEN", "Variant", "Result", "White", "Black")}
_TAG = r'\[[ \t]*(?P<tag>\w{1,64})[ \t]*"(?P<value>.{0,255}?)"[ \t]*\]'
_TOKEN = re.compile(
    rf"""{_TAG}
    | (?P<result> 1-0 | 0-1 | 1/2-1/2 | ½-½ | \* )
    | (?P<remark> \{{[^}}]*\}} | \$\d+ ) | ;(?P<aside> .* ) | ^%.*
    | (?P<number> [0-9]+(?:\.+|(?=\s)) ) | e\.p\. | (?!--)[^\w\s(){{}}\[]+  # signs such as +-
    | (?P<bracket> [()] )
    | (?P<move> [^\s(){{;$,]+ | \{{[^}}]* )
    """,
    re.VERBOSE | re.MULTILINE,
)


@dataclass
class Record:
    tags: dict[str, str] = field(default_factory=dict)
    moves: list[str] = field(default_factory=list)
    remarks: defaultdict[int, list[str]] = field(default_factory=lambda: defaultdict(list))
    """The words of the comments, glyphs and variations that follow so many moves."""

    @property
    def fen(self) -> str:
        return self.tags.get("FEN", INITIAL)


def read_pgn(text: str, number: int) -> Record:
    """The game of this number, counted from 1."""
    record = next(itertools.islice(_records(text.replace("\r", "\n")), number - 1, None), None)
    if not record:
        raise ValueError(f"the PGN has no game {number}")
    if (variant := record.tags.get("Variant", "")).lower() not in _STANDARD:
        raise ValueError(f"the variant {quoted(variant)} is not supported")
    if len(record.moves) > MOST_MOVES_PLAYED:
        raise ValueError(
            f"the game has {len(record.moves):,} moves; the limit is {MOST_MOVES_PLAYED:,}"
        )
    return record


def _records(text: str) -> Iterator[Record]:
    first_tag = re.search(_TAG, text)  # anything above it is a title
    record, depth = Record(), 0
    for token in _TOKEN.finditer(text, first_tag.start() if first_tag else 0):
        if token["aside"]:
            record.remarks[len(record.moves)].append(f"{{{token['aside'].replace('}', ')')}}}")
        elif token["remark"] or token["bracket"] or (depth and (token["move"] or token["number"])):
            record.remarks[len(record.moves)].append(token[0])
        if token["tag"]:
            if record.moves and not depth:
                yield record
                record = Record()
            record.tags[_KNOWN_TAGS.get(token["tag"].lower(), token["tag"])] = token["value"]
        elif token["bracket"]:
            depth += 1 if token["bracket"] == "(" else -1
            if depth < 0:
                break
        elif token["move"] and not depth:
            record.moves.append(token["move"])
        elif token["result"] and not depth:
            yield record
            record = Record()
    if depth:
        raise ValueError(
            f"the brackets of a variation do not match, after move {len(record.moves)}"
        )
    if record.tags or record.moves:
        yield record
