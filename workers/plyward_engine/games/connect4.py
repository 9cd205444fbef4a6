"""Connect Four, on bitboards. A move is a column from 0 to 6.

Each column has a spare bit on top, so that no line runs on into the next column:

    .  .  .  .  .  .  .
    5 12 19 26 33 40 47
    4 11 18 25 32 39 46
    3 10 17 24 31 38 45
    2  9 16 23 30 37 44
    1  8 15 22 29 36 43
    0  7 14 21 28 35 42
"""

import math
from typing import Self

from plyward_engine.games.boards import read_board
from plyward_engine.games.encoding import Encoding, Symmetry
from plyward_engine.games.game import Game
from plyward_engine.games.hints import Moves, Rollout
from plyward_engine.games.rules import Rules
from plyward_engine.games.values import DRAW, LOSS, UNDECIDED, WIN
from plyward_engine.native import I64, U8, Span, kernel
from plyward_engine.native.bits import bit_length, count_ones
from plyward_engine.native.random import Random

_WIDTH, _HEIGHT = 7, 6
_CELLS = _WIDTH * _HEIGHT
_STRIDE = _HEIGHT + 1
_COLUMN = 0b111111
_BOTTOM = sum(1 << (_STRIDE * column) for column in range(_WIDTH))
_BOARD = _BOTTOM * _COLUMN
_SPARE = _BOTTOM << _HEIGHT
_ODD_ROWS = _BOTTOM * 0b010101  # the first, third and fifth from the bottom
_EVEN_ROWS = _BOARD ^ _ODD_ROWS
_SIDEWAYS = (_STRIDE - 1, _STRIDE, _STRIDE + 1)  # steps along a row and both diagonals
_CENTRE = _COLUMN << (3 * _STRIDE)
_MIDDLE_THREE = _CENTRE | _CENTRE << _STRIDE | _CENTRE >> _STRIDE
_MIDDLE_FIVE = _MIDDLE_THREE | _MIDDLE_THREE << _STRIDE | _MIDDLE_THREE >> _STRIDE
_NAMES = list("1234567")


@kernel
def _has_four(stones: int) -> bool:
    fours = 0
    for step in (1, _STRIDE - 1, _STRIDE, _STRIDE + 1):
        pairs = stones & stones >> step
        fours |= pairs & pairs >> 2 * step
    return fours != 0


@kernel
def _completing_cells(stones: int) -> int:
    """Cells, empty or not, that would make four with these stones."""
    cells = stones << 1 & stones << 2 & stones << 3
    for step in _SIDEWAYS:
        before, after = stones << step, stones >> step
        cells |= before & stones << 2 * step & (stones << 3 * step | after)
        cells |= after & stones >> 2 * step & (stones >> 3 * step | before)
    return cells & _BOARD


@kernel
def _value_against_follow_up(own: int, filled: int, other_fours: int) -> int:
    """The most that the side to move can get if each move is answered on top of it (Allis, 1988).

    It then gets every other free cell of a column, up to the first threat on the rest. The plan
    fails if it gets four that way, or the top of a column, which would leave no answer.
    """
    odd_columns = _SPARE - (filled + _BOTTOM & _EVEN_ROWS)
    offered = (_ODD_ROWS ^ odd_columns) & _BOARD & ~filled
    threats = other_fours & ~(filled | offered)
    offered &= (threats | _SPARE) ^ (threats | _SPARE) - _BOTTOM
    if offered << 1 & _SPARE or _has_four(own | offered):
        return WIN
    is_lost = threats or _has_four(_BOARD ^ own ^ offered)
    return LOSS + 2 * count_ones(offered) if is_lost else DRAW


@kernel
def _list_columns(cells: int, moves: Moves) -> int:
    count = 0
    for column in range(_WIDTH):
        moves[count] = column
        count += cells >> (_STRIDE * column) & _COLUMN != 0
    return count


@kernel
def _random_cell(cells: int, random: Random) -> int:
    """One of these cells, which are in different columns."""
    while True:
        cell = cells & _COLUMN << (_STRIDE * random.below(_WIDTH))
        if cell:
            return cell


@kernel
def _prospects(stones: int, threats: int, favoured_rows: int) -> int:
    """Threats count most, above all on the rows that their owner gets when the board fills up."""
    central = (
        count_ones(stones & _CENTRE)
        + count_ones(stones & _MIDDLE_THREE)
        + count_ones(stones & _MIDDLE_FIVE)
    )
    return 3 * central + 10 * count_ones(threats) + 20 * count_ones(threats & favoured_rows)


def _bit_of(column: int, row: int) -> int:
    return 1 << (_STRIDE * column + _HEIGHT - 1 - row)


class ConnectFour(Game):
    NAME = "connect4"
    MOST_MOVES = _WIDTH
    NOTATION = "A move is a column from 1 to 7. A board is six rows from the top, joined by '/'."
    EVALUATION_SCALE = 40.0
    QUICK_PROOF_PLIES = 20

    own: I64  # the stones of the side to move
    filled: I64
    own_fours: I64  # `_completing_cells` of each side
    other_fours: I64

    @kernel
    def legal_moves(self, moves: Moves) -> int:
        return _list_columns(self._playable(), moves)

    @kernel
    def play(self, move: int) -> None:
        self._drop(self._landing(move))

    @kernel
    def result(self) -> int:
        if self.other_fours & (self.own ^ self.filled):
            return LOSS
        return DRAW if self.filled == _BOARD else UNDECIDED

    @kernel
    def key(self) -> int:
        return self.own + self.filled

    @kernel
    def evaluate(self) -> int:
        own_rows = _EVEN_ROWS if count_ones(self.filled) & 1 else _ODD_ROWS
        own = _prospects(self.own, self.own_fours & ~self.filled, own_rows)
        other = _prospects(self.own ^ self.filled, self.other_fours & ~self.filled, ~own_rows)
        return own - other

    @kernel
    def plies_left(self) -> int:
        return _CELLS - count_ones(self.filled)

    @kernel
    def bounds(self) -> tuple[int, int]:
        playable, left = self._playable(), self.plies_left()
        if playable & self.own_fours:
            return WIN - 1, WIN - 1
        if left > 1 and not self._safe():
            return LOSS + 2, LOSS + 2
        return LOSS + 4, min(
            WIN - 3, _value_against_follow_up(self.own, self.filled, self.other_fours)
        )

    @kernel
    def sound_moves(self, moves: Moves) -> int:
        playable = self._playable()
        return _list_columns(playable & self.own_fours or self._safe() or playable, moves)

    @kernel
    def priority(self, move: int) -> int:
        cell = self._landing(move)
        own, filled = self.own | cell, self.filled | cell
        threats = _completing_cells(own) & ~filled
        at_once = threats & filled + _BOTTOM
        if at_once & (at_once - 1) or at_once << 1 & threats:
            return 1 << 20  # one block will not do
        if _value_against_follow_up(own ^ filled, filled, threats) <= DRAW:
            return 1 << 19
        useful = threats & ~((self.other_fours & ~filled) << 1)  # not above one of theirs
        spoils = cell << 1 & self.own_fours != 0  # lets them block one of ours
        return 4 * count_ones(useful) + 10 * (not spoils) + 3 - abs(move - 3)

    @kernel
    def is_worth_an_entry(self) -> bool:
        return not self._playable() & self.other_fours  # else the move is forced

    @kernel
    def key_after(self, move: int) -> int:
        return (self.own ^ self.filled) + (self.filled | self._landing(move))

    @kernel
    def random_rollout(self, rollout: Rollout) -> int:
        mover, filled, result = self.own, self.filled, WIN
        while filled != _BOARD:
            cell = _random_cell((filled + _BOTTOM) & _BOARD, rollout.random)
            if _has_four(mover | cell):
                return result
            mover, filled, result = mover ^ filled, filled | cell, -result
        return DRAW

    @kernel
    def guided_rollout(self, rollout: Rollout) -> int:
        """Both sides take any win in one, and avoid any loss in two."""
        if self._playable() & self.own_fours:
            return WIN
        result = WIN
        while self.filled != _BOARD:
            safe = self._safe()
            if not safe:
                return -result if self.plies_left() > 1 else DRAW
            self._drop(_random_cell(safe, rollout.random) if safe & (safe - 1) else safe)
            result = -result
        return DRAW

    def encoding(self) -> Encoding:
        return Encoding(6, _HEIGHT, _WIDTH, Symmetry.MIRROR)

    @kernel
    def encode(self, planes: Span[U8]) -> None:
        threats = self.own_fours & ~self.filled, self.other_fours & ~self.filled
        moves_second = -(count_ones(self.filled) & 1)
        boards = self.own, self.own ^ self.filled, *threats, self._playable(), moves_second
        for plane in range(len(boards)):
            for cell in range(_CELLS):
                bit = _STRIDE * (cell % _WIDTH) + _HEIGHT - 1 - cell // _WIDTH
                planes[plane * _CELLS + cell] = boards[plane] >> bit & 1

    @kernel
    def slot(self, move: int) -> int:
        return move + _WIDTH * (_HEIGHT - 1 - count_ones(self.filled >> _STRIDE * move & _COLUMN))

    @kernel
    def _drop(self, cell: int) -> None:
        self.own_fours, self.other_fours = self.other_fours, _completing_cells(self.own | cell)
        self.own, self.filled = self.own ^ self.filled, self.filled | cell

    @kernel
    def _playable(self) -> int:
        return (self.filled + _BOTTOM) & _BOARD

    @kernel
    def _landing(self, column: int) -> int:
        return (self.filled + _BOTTOM) & _COLUMN << (_STRIDE * column)

    @kernel
    def _safe(self) -> int:
        """Playable cells after which the opponent cannot win at once."""
        playable = self._playable()
        forced = playable & self.other_fours
        if forced & (forced - 1):
            return 0
        return (forced or playable) & ~(self.other_fours >> 1)

    @classmethod
    def set_up(cls, start: str, rules: Rules) -> Self:
        if not start:
            return cls()
        own, other = read_board(start, _WIDTH, _HEIGHT, _bit_of)
        filled = own | other
        if floating := filled & ~(filled << 1 | _BOTTOM):
            column = (floating.bit_length() - 1) // _STRIDE + 1
            raise ValueError(f"unreachable: a stone floats in column {column}")
        dead_ends, stack = Span.zeros(U8, _STRIDE**_WIDTH), Span.zeros(I64, _CELLS * _WIDTH)
        if not _can_take_back(own, other, dead_ends, stack):
            raise ValueError(
                "unreachable: no order of alternating moves builds it without an earlier win"
            )
        return cls(own, filled, _completing_cells(own), _completing_cells(other))

    def rehearse(self) -> None:
        self.set_up("/".join(self.rows()), Rules())

    def proof_cost(self) -> float:
        """Even early positions may have a quick win, so a proof is always worth trying."""
        return 0.0

    def rows(self) -> list[str]:
        own, other = "OX" if self.player() else "XO"

        def mark(cell: int) -> str:
            return own if self.own & cell else other if self.filled & cell else "."

        cells = ((_bit_of(column, row) for column in range(_WIDTH)) for row in range(_HEIGHT))
        return ["".join(map(mark, row)) for row in cells]

    def labels(self) -> tuple[list[str], list[str]]:
        return _NAMES, []

    def player(self) -> int:
        return self.filled.bit_count() % 2

    def move_name(self, move: int) -> str:
        return _NAMES[move]

    def read_move(self, name: str) -> int:
        if name not in _NAMES:
            raise ValueError("a move is a column from 1 to 7")
        move = _NAMES.index(name)
        if self.filled & _bit_of(move, 0):
            raise ValueError("that column is full")
        return move

    def estimated_score(self, value: int) -> float:
        """Between -1 and 1, so that it is never taken for a proven score."""
        return math.tanh(value / (2 * self.EVALUATION_SCALE))

    def proven_score(self, value: int, *, is_exact: bool) -> float | None:
        """22 minus the stones that the winner will have played."""
        plies = self.filled.bit_count() + WIN - abs(value)
        return math.copysign(22 - (plies + 1) // 2, value) if is_exact else None


@kernel
def _can_take_back(own: int, other: int, seen: Span[U8], stack: Span[I64]) -> bool:
    """Whether taking back moves in turn can empty the board, passing no finished game."""
    stack[0], size = own | other, 1
    while size:
        size -= 1
        filled = stack[size]
        if not filled:
            return True
        last_mover = own if count_ones((own | other) ^ filled) & 1 else other
        tops = filled & ~(filled >> 1) & last_mover
        while tops:
            earlier = filled ^ (tops & -tops)
            tops &= tops - 1
            heights = 0
            for column in range(_WIDTH):
                heights = heights * _STRIDE + bit_length(earlier >> (_STRIDE * column) & _COLUMN)
            if not (seen[heights] or _has_four(own & earlier) or _has_four(other & earlier)):
                seen[heights] = 1
                stack[size] = earlier
                size += 1
    return False
