"""Whole games, move by move, and notes on them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from plyward_engine.games.game import Game


@dataclass(frozen=True)
class Ply:
    state: "Game"
    """Before the move."""
    move: int


@dataclass(frozen=True)
class Note:
    ply: Ply
    gravity: int = 0
    """0 for a sound move, then 1, 2 and 3 for an inaccuracy, a mistake and a blunder."""
    comment: str = ""
    better: Sequence[Ply] = ()
    """A line."""

    @property
    def full_comment(self) -> str:
        line = " ".join(ply.state.written_move(ply.move) for ply in self.better)
        return f"{self.comment} Better: {line}" if line else self.comment


def write_lines(notes: Sequence[Note]) -> str:
    """For games with no format of their own. It reads back as a list of moves."""
    lines = (
        f"{number}. {note.ply.state.move_name(note.ply.move)} {{{note.full_comment}}}\n"
        for number, note in enumerate(notes, 1)
    )
    return "".join(lines)
