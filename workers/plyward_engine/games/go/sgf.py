"""Finds the set-up and the main line of an SGF record, and adds notes to one, with sgfmill."""

import itertools
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from sgfmill import sgf_grammar

from plyward_engine.errors import quoted
from plyward_engine.games.records import Note

Place = tuple[int, int]
"""A row from the top and a column, from 0."""

_MOST_PLACES = 5_000
_SET_UP_COST = 50
"""Each set-up rebuilds the board, so it counts as this many places more."""
_SIMPLE_KO_RULES = ("japanese", "korean")
_JUDGEMENTS: tuple[dict[str, list[bytes]], ...] = (
    {},
    {"DO": [b""]},
    {"BM": [b"1"]},
    {"BM": [b"2"]},
)


@dataclass(frozen=True)
class Event:
    """A move, with None for a pass, or stones that are set up."""

    property: str
    places: list[Place | None]


@dataclass
class Record:
    size: int = 19
    komi: float | None = None
    has_simple_ko: bool = False
    handicap: int = 0
    events: list[Event] = field(default_factory=list)
    """Those of B, W, AB, AW and AE. PL is PB or PW, with no places."""


def read_sgf(text: str) -> Record:
    try:
        game = sgf_grammar.parse_sgf_game(text.encode())
    except ValueError as fault:
        raise ValueError(f"is not SGF: {fault}") from None
    nodes = [
        {name: [value.decode().strip() for value in values] for name, values in node.items()}
        for node in sgf_grammar.main_sequence_iter(game)
    ]
    root = {name: values[0] for name, values in nodes[0].items()}
    if root.get("GM", "1") != "1":
        raise ValueError(f"the record is of game {quoted('GM[' + root['GM'] + ']')}, not of Go")
    sides = set(root.get("SZ", "19").split(":"))
    if len(sides) > 1:
        raise ValueError(
            f"the variant with an oblong board, {quoted(root['SZ'])}, is not supported"
        )
    record = Record(
        size=int(_number("SZ", sides.pop())),
        komi=_number("KM", root["KM"]) if root.get("KM") else None,
        has_simple_ko=root.get("RU", "").lower() in _SIMPLE_KO_RULES,
        handicap=int(_number("HA", root.get("HA") or "0")),
    )
    room = _MOST_PLACES
    for node in nodes:
        for name in ("AE", "AB", "AW", "B", "W"):
            if name in node:
                places = (place for value in node[name] for place in _places(value))
                record.events.append(Event(name, list(itertools.islice(places, room + 1))))
                room -= len(record.events[-1].places) + _SET_UP_COST * name.startswith("A")
                if room < 0:
                    raise ValueError("has more moves and set-up stones than any game needs")
                if len(name) == 1 and len(record.events[-1].places) != 1:
                    raise ValueError(f"the move {quoted(name + str(node[name]))} is not one point")
        if "PL" in node:
            record.events.append(Event("PW" if node["PL"][0].upper() in ("W", "2") else "PB", []))
    return record


def blank_sgf(size: int, komi: float, handicap: Sequence[Place]) -> str:
    stones = "".join(f"[{_letters(place)}]" for place in handicap)
    return f"(;GM[1]FF[4]SZ[{size}]KM[{komi:g}]{f'HA[{len(handicap)}]AB{stones}' * bool(stones)})"


def annotate_sgf(text: str, notes: Sequence[Note], place_of: Callable[[int], Place | None]) -> str:
    """All that the record had is kept. Notes past its last move bring their own moves."""
    last = game = sgf_grammar.parse_sgf_game(text.encode())
    while last.children:
        last = last.children[0]
    game.sequence[0]["CA"] = [b"UTF-8"]
    nodes = [node for node in sgf_grammar.main_sequence_iter(game) for side in "BW" if side in node]
    for note in notes[len(nodes) :]:
        move = _letters(place_of(note.ply.move))
        nodes.append({"BW"[note.ply.state.player()]: [move.encode()]})
        last.sequence.append(nodes[-1])
    for node, note in zip(nodes, notes, strict=True):
        comment = sgf_grammar.escape_text(note.full_comment.encode())
        node |= _JUDGEMENTS[note.gravity] | {"C": [b"\n\n".join([comment, *node.get("C", ())])]}
        if note.better and (place := place_of(note.better[0].move)):
            node.setdefault("LB", []).append(f"{_letters(place)}:!".encode())
    return str(sgf_grammar.serialise_game_tree(game).decode())


def _letters(place: Place | None) -> str:
    return "".join(chr(ord("a") + number) for number in reversed(place or ()))


def _number(name: str, text: str) -> float:
    if not re.fullmatch(r"[-+]?[0-9]{0,4}[.,]?[0-9]+", text):
        raise ValueError(f"{name} is {quoted(text)}, which is not a number")
    return float(text[:12].replace(",", "."))


def _places(value: str) -> list[Place | None]:
    """One point, or a rectangle of them."""
    if value.lower() in ("", "tt", "pass"):
        return [None]
    if not re.fullmatch(r"[a-z]{2}(:[a-z]{2})?", value.lower()):
        raise ValueError(f"{quoted(value)} is not a point")
    numbers = [ord(letter) - ord("a") for letter in value.lower().replace(":", "")]
    (left, top), (right, bottom) = numbers[:2], numbers[-2:]
    return [(row, column) for row in range(top, bottom + 1) for column in range(left, right + 1)]
