"""What a selective alpha-beta learns as it goes: which quiet moves cut off (Schaeffer, 1989), on
their own and after each of the last two moves, and how `evaluate` errs in each structure."""

from plyward_engine.games.hints import GISTS
from plyward_engine.native import I16, I32, Span, Struct, kernel
from plyward_engine.search.frame import Frame
from plyward_engine.search.rave import MOVE_NUMBERS

MOST_CREDIT = 1 << 14
"""In each of a move's three records."""

_STRUCTURES = 1 << 13
_GRAIN = 64
"""Corrections are in these fractions of a point."""
_PATIENCE = 64
"""A search n plies deep moves its correction n such fractions of the way."""


class History(Struct):
    by_move: Span[I16]  # [side, move]; all three are empty if unused
    by_sequel: Span[I16]  # [earlier gist, gist], scattered so that sides and distances differ
    corrections: Span[I32]  # [structure, side]

    @staticmethod
    def create(*, is_used: bool) -> "History":
        return History(
            Span.zeros(I16, 2 * MOVE_NUMBERS * is_used),
            Span.zeros(I16, GISTS * GISTS * is_used),
            Span.zeros(I32, 2 * _STRUCTURES * is_used),
        )

    @kernel
    def is_used(self) -> bool:
        return len(self.by_move) > 0

    @kernel
    def credit(self, frame: Frame, ply: int, move: int, gist: int) -> int:
        own, reply, sequel = _places(frame, ply, move, gist)
        return self.by_move[own] + self.by_sequel[reply] + self.by_sequel[sequel]

    @kernel
    def add_credit(self, frame: Frame, ply: int, move: int, gist: int, change: int) -> None:
        own, reply, sequel = _places(frame, ply, move, gist)
        _nudge(self.by_move[own:], change)
        _nudge(self.by_sequel[reply:], change)
        _nudge(self.by_sequel[sequel:], change)

    @kernel
    def correction(self, structure: int, ply: int) -> int:
        return self._kept(structure, ply)[0] // _GRAIN

    @kernel
    def correct(self, structure: int, ply: int, error: int, depth: int) -> None:
        """`error` is what a search found, less the node's impression."""
        kept = self._kept(structure, ply)
        kept[0] += (error * _GRAIN - kept[0]) * min(depth, _PATIENCE // 8) // _PATIENCE

    @kernel
    def _kept(self, structure: int, ply: int) -> Span[I32]:
        return self.corrections[2 * (structure & _STRUCTURES - 1) + (ply & 1) :]


@kernel
def _places(frame: Frame, ply: int, move: int, gist: int) -> tuple[int, int, int]:
    side = ply & 1
    reply = frame.last_gist * GISTS + (gist ^ 37 * side)
    sequel = (GISTS - 1 - frame.own_last_gist) * GISTS + (gist ^ 37 * side)
    return side * MOVE_NUMBERS + move, reply, sequel


@kernel
def _nudge(record: Span[I16], change: int) -> None:
    """The nearer it is to its limit, the less it moves that way."""
    record[0] += change - record[0] * abs(change) // MOST_CREDIT
