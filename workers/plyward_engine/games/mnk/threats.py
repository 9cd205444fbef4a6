"""Threats in k in a row, tracked by window: k cells in a line that one player could still fill."""

from plyward_engine.games.hints import URGENT, Moves
from plyward_engine.games.mnk.board import LONGEST_SIDE, WINDOW_STATES, Board
from plyward_engine.games.values import LOSS, WIN
from plyward_engine.native import kernel, subroutine

_DIRECTIONS = ((1, 0), (0, 1), (1, 1), (-1, 1))
_CLOSED = 0
FILLED = WINDOW_STATES - 1
"""Otherwise, a window's state is the number of stones that it is missing."""
_FULL = 0xFF
_TRACKED = 4
"""A cell's `pull` has a byte for each number of missing stones up to this."""

# By the number of stones missing: what a window is worth to the side to move, and to the other.
_OWN_WORTH = (0, 600, 70, 12, 2)
_OTHER_WORTH = (0, 90, 40, 10, 2)


@kernel
def _pull_of(missing: int) -> int:
    return 1 << 8 * (missing - 1) if 1 <= missing <= _TRACKED else 0


class Threats(Board):
    @subroutine
    def play(self, move: int) -> None:
        self.add_stone(move, self.count & 1)

    @kernel
    def open_windows(self) -> None:
        """Set up an empty board."""
        for cell in range(self.width * self.height):
            column, row = self.place_of(cell)
            for direction in range(4):
                across, down = _DIRECTIONS[direction]
                if self._is_inside(column + (self.k - 1) * across, row + (self.k - 1) * down):
                    for player in range(2):
                        self._set_missing(player, direction, cell, self.k)

    @kernel
    def add_stone(self, cell: int, player: int) -> None:
        self.put_stone(cell, player)
        for direction in range(4):
            # A start that wraps round the board's edge does no harm: its window was never open.
            first, step = cell, self._step(direction)
            for _ in range(self.k):
                if first < 0:
                    break
                missing = self._missing(player, direction, first)
                if missing:
                    self._set_missing(player, direction, first, missing - 1 or FILLED)
                if self._missing(1 - player, direction, first):
                    self._set_missing(1 - player, direction, first, _CLOSED)
                first -= step
            if self.is_exact:
                self._close_overlines(cell, player, direction)

    @kernel
    def _close_overlines(self, cell: int, player: int, direction: int) -> None:
        """To win with exactly k, a window must have none of its player's stones at either end."""
        (column, row), (across, down) = self.place_of(cell), _DIRECTIONS[direction]
        for back in (-1, self.k):
            if self._is_inside(column - back * across, row - back * down):
                self._set_missing(player, direction, cell - back * self._step(direction), _CLOSED)

    @kernel
    def open_lines(self, player: int, missing: int) -> int:
        return self.windows[player * WINDOW_STATES + missing]

    @kernel
    def evaluate(self) -> int:
        """In tic-tac-toe, F = W - L: lines open to the player, minus those open to the other."""
        player, value = self.count & 1, 0
        is_plain = self.width == self.height == self.k == 3
        for missing in range(1, min(self.k, _TRACKED) + 1):
            value += self.open_lines(player, missing) * (1 if is_plain else _OWN_WORTH[missing])
            value -= self.open_lines(1 - player, missing) * (
                1 if is_plain else _OTHER_WORTH[missing]
            )
        return min(max(value, -10_000), 10_000)

    @kernel
    def bounds(self) -> tuple[int, int]:
        player = self.count & 1
        if self.open_lines(player, 1):
            return WIN - 1, WIN - 1
        if self.is_threatened():
            if self._has_two_wins(1 - player):
                return LOSS + 2, LOSS + 2
        elif self._can_fork(player):
            return WIN - 3, WIN - 3
        return LOSS + 4, WIN - 3

    @subroutine
    def sound_moves(self, moves: Moves) -> int:
        """A win; else a block; else, against a fork, the cells in its way and counter-threats."""
        player = self.count & 1
        if self.open_lines(player, 1):
            return self._list_cells(moves, _FULL, 0)
        if self.is_threatened():
            return self._list_cells(moves, 0, _FULL)
        if self._can_fork(1 - player):
            return self._list_cells(moves, _FULL << 8, _FULL << 8)
        return self.legal_moves(moves)

    @kernel
    def tactical_moves(self, moves: Moves) -> int:
        """Those that threaten to win."""
        return self._list_cells(moves, _FULL << 8, 0) if self.open_lines(self.count & 1, 2) else 0

    @kernel
    def is_threatened(self) -> bool:
        return self.open_lines(1 - (self.count & 1), 1) > 0

    @kernel
    def priority(self, move: int) -> int:
        own, other = self._pulls(move)
        attack = 24 * (own >> 8 & _FULL) + 12 * (own >> 16 & _FULL) + 2 * (own >> 24)
        defence = 40 * (other >> 8 & _FULL) + 8 * (other >> 16 & _FULL) + (other >> 24)
        column, row = self.place_of(move)
        remoteness = abs(2 * column + 1 - self.width) + abs(2 * row + 1 - self.height)
        is_forcing = (own | other) & _FULL or (own >> 8 & _FULL and (own >> 16 & _FULL) >= 2)
        return (
            64 * (attack + defence) + 2 * LONGEST_SIDE - remoteness + (URGENT if is_forcing else 0)
        )

    @kernel
    def _pulls(self, cell: int) -> tuple[int, int]:
        """Of the side to move, and of the other."""
        player = self.count & 1
        return self.cells[cell].pull[player], self.cells[cell].pull[1 - player]

    @kernel
    def _list_cells(self, moves: Moves, own_bytes: int, other_bytes: int) -> int:
        count = 0
        for cell in range(self.width * self.height):
            own, other = self._pulls(cell)
            if (own & own_bytes or other & other_bytes) and not self.cells[cell].stone:
                moves[count] = cell
                count += 1
        return count

    @kernel
    def _has_two_wins(self, player: int) -> bool:
        wins = 0
        if self.open_lines(player, 1) > 1:
            for cell in range(self.width * self.height):
                wins += (self.cells[cell].pull[player] & _FULL != 0) & (self.cells[cell].stone == 0)
        return wins > 1

    @subroutine
    def _can_fork(self, player: int) -> bool:
        """Whether one more stone would leave the player two different cells to win with."""
        if self.open_lines(player, 2) < 2:
            return False
        for cell in range(self.width * self.height):
            is_in_two = self.cells[cell].pull[player] & 0xFE00
            if is_in_two and not self.cells[cell].stone and self._forks(player, cell):
                return True
        return False

    @kernel
    def _forks(self, player: int, cell: int) -> bool:
        (column, row), partner = self.place_of(cell), -1
        for direction in range(4):
            (across, down), step = _DIRECTIONS[direction], self._step(direction)
            for back in range(self.k):
                if not self._is_inside(column - back * across, row - back * down):
                    break
                gap = cell - back * step
                if self._missing(player, direction, gap) == 2:
                    while gap == cell or self.cells[gap].stone:
                        gap += step
                    if partner >= 0 and gap != partner:
                        return True
                    partner = gap
        return False

    @kernel
    def _is_inside(self, column: int, row: int) -> bool:
        return 0 <= column < self.width and 0 <= row < self.height

    @kernel
    def _step(self, direction: int) -> int:
        return _DIRECTIONS[direction][0] + _DIRECTIONS[direction][1] * self.width

    @kernel
    def _missing(self, player: int, direction: int, first: int) -> int:
        return self.cells[first].missing[4 * player + direction]

    @kernel
    def _set_missing(self, player: int, direction: int, first: int, missing: int) -> None:
        before, step = self._missing(player, direction, first), self._step(direction)
        self.cells[first].missing[4 * player + direction] = missing
        self.windows[player * WINDOW_STATES + before] -= 1
        self.windows[player * WINDOW_STATES + missing] += 1
        change = _pull_of(missing) - _pull_of(before)
        if change:
            for index in range(self.k):
                self.cells[first + index * step].pull[player] += change
