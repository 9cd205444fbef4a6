"""Writes a game of chess with notes, as PGN."""

import textwrap
from collections.abc import Iterator, Sequence

from plyward_engine.games.chess.fen import INITIAL
from plyward_engine.games.chess.pgn import Record
from plyward_engine.games.records import Note, Ply

_GLYPHS = ("", "$6", "$2", "$4")
_ROSTER = dict.fromkeys(("Event", "Site", "Date", "Round", "White", "Black"), "?")


def write_pgn(record: Record, notes: Sequence[Note]) -> str:
    """The record's tags are kept as they were read, escapes and all, and so are its remarks."""
    tags = _ROSTER | {"Date": "????.??.??", "Result": "*", **record.tags, "Annotator": "Plyward"}
    fields = record.fen.split()
    if record.fen != INITIAL:
        tags |= {"SetUp": "1", "FEN": " ".join(field for field in fields[:6] if '"' not in field)}
    number = int(fields[5]) if len(fields) > 5 and fields[5].isdecimal() else 1
    first = 2 * max(number, 1) + notes[0].ply.state.player()
    words = [*record.remarks[0]]
    for played, note in enumerate(notes, 1):
        count, remarks = first + played - 1, record.remarks[played]
        before = remarks.index("(") if "(" in remarks else len(remarks)
        words += [*_numbered([note.ply], count), _GLYPHS[note.gravity], *remarks[:before]]
        words += [f"{{{note.comment}}}"] * bool(note.comment)
        words += [f"({' '.join(_numbered(note.better, count))})"] * bool(note.better)
        words += remarks[before:]
    text = " ".join([*filter(None, words), tags["Result"]])
    moves = textwrap.fill(text, 79, break_on_hyphens=False, break_long_words=False)
    return "".join(f'[{name} "{value}"]\n' for name, value in tags.items()) + f"\n{moves}\n"


def _numbered(line: Sequence[Ply], first: int) -> Iterator[str]:
    """`first` counts plies so that White's first is 2."""
    for count, ply in enumerate(line, first):
        if count == first or count % 2 == 0:
            yield f"{count // 2}{'...' if count % 2 else '.'}"
        yield ply.state.written_move(ply.move)
