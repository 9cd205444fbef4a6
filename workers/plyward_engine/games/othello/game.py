"""Othello. A move is a square from 0 (a1) to 63 (h8), or 64 for a pass."""

import re
from typing import Self

from plyward_engine.errors import quoted
from plyward_engine.games.encoding import Encoding, Symmetry
from plyward_engine.games.game import Game
from plyward_engine.games.hints import Moves, Selection
from plyward_engine.games.othello.board import flips, neighbours, placements
from plyward_engine.games.othello.evaluation import CORNERS, evaluate
from plyward_engine.games.rules import Rules
from plyward_engine.games.squares import FILES, NAMES, bitboard
from plyward_engine.games.values import UNDECIDED, by_margin, margin_of
from plyward_engine.native import I64, U8, Span, kernel
from plyward_engine.native.bits import count_ones, lowest_one, without_lowest
from plyward_engine.native.random import scramble

PASS = 64

_INITIAL = "-" * 27 + "OX------XO" + "-" * 27 + "X"
_CENTRE = bitboard([27, 28, 35, 36])
_MARKS = str.maketrans("B*W0._", "XXOO--")
_LEAST_EMPTIES_STORED = 7
_LEAST_EMPTIES_EVALUATED = 12
"""With fewer, moves are ordered only by how few replies they leave."""


@kernel
def _final_margin(own: int, other: int) -> int:
    """Empty squares go to the winner."""
    lead = count_ones(own) - count_ones(other)
    return lead + count_ones(~(own | other)) * ((lead > 0) - (lead < 0))


@kernel
def _last_square(own: int, other: int, square: int) -> int:
    """The final margin, when one square is left."""
    flipped = flips(own, other, square)
    if flipped:
        return 2 * count_ones(own | flipped) - 62
    flipped = flips(other, own, square)
    return 2 * count_ones(own ^ flipped) - 64 if flipped else _final_margin(own, other)


class Othello(Game):
    NAME = "othello"
    MOST_MOVES = 60
    NOTATION = (
        "A move is a square from a1 (top left) to h8, or pass. "
        "A start is 64 cells of X (black), O or -, row by row, and then the side to move."
    )
    EVALUATION_SCALE = 70.0
    QUICK_PROOF_PLIES = 21

    own: I64  # the discs of the side to move
    other: I64
    moves: I64  # its `placements`
    side: I64

    @kernel
    def legal_moves(self, moves: Moves) -> int:
        squares, count = self.moves, max(count_ones(self.moves), 1)
        for index in range(count):
            moves[index], squares = lowest_one(squares), without_lowest(squares)  # 64 if none
        return count

    @kernel
    def play(self, move: int) -> None:
        self.own, self.other = self._discs_after(move)
        self.moves, self.side = placements(self.own, self.other), 1 - self.side

    @kernel
    def result(self) -> int:
        if self.moves or placements(self.other, self.own):
            return UNDECIDED
        return by_margin(_final_margin(self.own, self.other))

    @kernel
    def key(self) -> int:
        return scramble(self.own) ^ self.other

    @classmethod
    def set_up(cls, start: str, rules: Rules) -> Self:
        cells = (
            re.sub(r"[\s/]", "", (start or _INITIAL).partition(";")[0]).upper().translate(_MARKS)
        )
        if unknown := re.search(r"[^XO-]", cells):
            raise ValueError(
                f"cell {unknown.start() + 1} holds {quoted(unknown[0])}; use X, O or '-'"
            )
        if len(cells) != 65 or cells[64] == "-":
            raise ValueError(f"give 64 cells and then X or O to move, not {len(cells)} characters")
        own, other = (
            bitboard(square for square in range(64) if cells[square] == mark)
            for mark in (cells[64], "XO".replace(cells[64], ""))
        )
        if _CENTRE & ~(own | other):
            raise ValueError("unreachable: one of the four centre squares is empty")
        return cls(own, other, placements(own, other), "XO".index(cells[64]))

    def rows(self) -> list[str]:
        own, other = "OX" if self.side else "XO"
        cells = [
            own if self.own >> at & 1 else other if self.other >> at & 1 else "."
            for at in range(64)
        ]
        return ["".join(cells[first : first + 8]) for first in range(0, 64, 8)]

    def labels(self) -> tuple[list[str], list[str]]:
        return list(FILES), list("12345678")

    def player(self) -> int:
        return self.side

    def move_name(self, move: int) -> str:
        return "pass" if move == PASS else NAMES[move]

    def read_move(self, name: str) -> int:
        if name.lower() == "pass":
            if self.moves:
                raise ValueError("a player who can move must")
            return PASS
        if name.lower() not in NAMES:
            raise ValueError("a move is a square from a1 to h8, or pass")
        square = NAMES.index(name.lower())
        if not self.moves:
            raise ValueError("the only move is pass")
        if not self.moves >> square & 1:
            is_taken = (self.own | self.other) >> square & 1
            raise ValueError("that square is taken" if is_taken else "it flips no disc")
        return square

    def estimated_score(self, value: int) -> float:
        return min(max(value / 10, -64), 64)

    def proven_score(self, value: int, *, is_exact: bool) -> float | None:
        """The final disc difference."""
        return float(margin_of(value)) if is_exact else None

    def proof_cost(self) -> float:
        return float(2.35 ** (64 - ((self.own | self.other) % 2**64).bit_count()))

    def selection(self) -> Selection:
        return Selection(reductions=True, futility_margin=70)

    @kernel
    def plies_left(self) -> int:
        return 2 * self._empties()

    @kernel
    def bounds(self) -> tuple[int, int]:
        """With two squares left, the value is quicker counted than searched."""
        if self._empties() != 2 or not self.moves:
            return by_margin(-64), by_margin(64)
        best, squares = -64, self.moves
        while squares:
            square, squares = lowest_one(squares), without_lowest(squares)
            own, other = self._discs_after(square)
            best = max(best, -_last_square(own, other, lowest_one(~(own | other))))
        return by_margin(best), by_margin(best)

    @kernel
    def evaluate(self) -> int:
        return evaluate(self.own, self.other, self.moves)

    @kernel
    def priority(self, move: int) -> int:
        """Moves that leave few replies come first, as they are soonest refuted or proven."""
        empty = ~(self.own | self.other)
        if self._empties() <= 4:
            return (neighbours(1 << move) & empty == 1 << move) + (CORNERS >> move & 1)
        own, other = self._discs_after(move)
        replies = placements(own, other)
        freedom = count_ones(replies) + count_ones(replies & CORNERS)
        if self._empties() >= _LEAST_EMPTIES_EVALUATED:
            return (1 << 20) - 16 * freedom - evaluate(own, other, replies)
        openings = count_ones(neighbours(other) & empty)
        return (1 << 20) - 4 * freedom - openings + 3 * (CORNERS >> move & 1)

    @kernel
    def key_after(self, move: int) -> int:
        if self._empties() <= _LEAST_EMPTIES_STORED:
            return 0
        own, other = self._discs_after(move)
        return scramble(own) ^ other

    @kernel
    def is_worth_an_entry(self) -> bool:
        return self._empties() >= _LEAST_EMPTIES_STORED

    def encoding(self) -> Encoding:
        return Encoding(3, 8, 8, Symmetry.ALL)

    @kernel
    def encode(self, planes: Span[U8]) -> None:
        for index in range(3 * 64):
            planes[index] = (self.own, self.other, self.moves)[index >> 6] >> (index & 63) & 1

    @kernel
    def _empties(self) -> int:
        return count_ones(~(self.own | self.other))

    @kernel
    def _discs_after(self, move: int) -> tuple[int, int]:
        """Those of the side that is then to move, and of the other."""
        if move == PASS:
            return self.other, self.own
        flipped = flips(self.own, self.other, move)
        return self.other ^ flipped, self.own | flipped | 1 << move
