"""The rules of Go. A move is its point on a board with a border, or 0 for a pass.

    # # # #      With a size of 3, rows are 4 points apart: one border column
    # a b c      serves as both the left and the right edge.
    # d e f
    # g h i
    # # # # #

A chain does not list its liberties. It adds up a tally for each side that a stone has on an empty
point: 1, the point, and the point squared. All are one point, which is atari, exactly when
count * sum of squares = sum^2.
"""

from typing import Annotated, Self

import numpy as np

from plyward_engine.games.game import Game
from plyward_engine.games.hints import Moves
from plyward_engine.games.values import UNDECIDED
from plyward_engine.native import I16, I64, U8, Span, kernel, subroutine
from plyward_engine.native.copying import copy_up_to
from plyward_engine.native.random import draw

LARGEST_SIZE = 19
POINTS = (LARGEST_SIZE + 2) * (LARGEST_SIZE + 1) + 1
MOST_PLIES = 1024
PASS = 0

EMPTY, BLACK, WHITE, EDGE = range(4)
SIMPLE_KO, POSITIONAL_KO, SITUATIONAL_KO = range(3)
VALUE_OF_A_POINT = 16


@kernel
def tally(point: int) -> int:
    return 1 | point << 11 | point * point << 31


@kernel
def only_liberty(tallies: int) -> int:
    """The point, if the tallies are all of one; else 0."""
    count, total, squares = tallies & 0x7FF, tallies >> 11 & 0xFFFFF, tallies >> 31
    return total // count if count and count * squares == total * total else 0


@kernel
def is_short_of_liberties(tallies: int) -> bool:
    """It has one or none."""
    total = tallies >> 11 & 0xFFFFF
    return (tallies & 0x7FF) * (tallies >> 31) == total * total


class Board(Game):
    size: I64
    stride: I64
    komi: I64  # in half points
    ko_rule: I64
    colour: I64  # to move
    ko: I64  # the point where it may not retake, or 0
    last: I64  # the two latest moves
    before_last: I64
    passes: I64  # in a row
    empty_count: I64
    hash: I64  # of the stones
    plies: I64
    liberties: Annotated[Span[I64], POINTS]  # by chain: its tallies
    chains: Annotated[Span[I16], POINTS]  # by point: one of its chain's stones, or 0
    links: Annotated[Span[I16], POINTS]  # the next stone of the chain, in a ring
    sizes: Annotated[Span[I16], POINTS]  # by chain
    empties: Annotated[Span[I16], POINTS]
    slots: Annotated[Span[I16], POINTS]  # by point: where it is in `empties`
    colours: Annotated[Span[U8], POINTS]
    was_taken: Annotated[Span[U8], POINTS]  # a stone was once captured here
    reach: Annotated[Span[U8], POINTS]  # all zero, except while counting
    history: Annotated[Span[I64], MOST_PLIES]  # every earlier situation

    @classmethod
    def blank(cls, size: int) -> Self:
        board = cls(size=size, stride=size + 1, colour=BLACK, empty_count=size * size)
        points = np.add.outer(np.arange(1, size + 1) * board.stride, np.arange(1, size + 1)).ravel()
        colours, empties, slots = map(np.asarray, (board.colours, board.empties, board.slots))
        colours[:], empties[: len(points)] = EDGE, points
        colours[points], slots[points] = EMPTY, range(len(points))
        return board

    @subroutine
    def legal_moves(self, moves: Moves) -> int:
        count = 0
        for index in range(self.empty_count):
            point = moves[count] = self.empties[index]
            count += self.is_playable(point) and not self.repeats_position(point)
        moves[count] = PASS
        return count + 1

    @subroutine
    def play(self, move: int) -> None:
        self.history[self.plies % MOST_PLIES] = self._situation(self.hash, self.colour)
        self.plies += 1
        if move != PASS:
            self.hash = self._hash_after(move)
        self.move_quickly(move)

    @kernel
    def result(self) -> int:
        """Which stones are dead is a matter of judgement, so this is only an estimate."""
        return (self.evaluate() or 1) if self.passes >= 2 else UNDECIDED

    @kernel
    def key(self) -> int:
        settings = self.size | self.ko_rule << 5 | self.colour << 7 | min(self.passes, 2) << 9
        return self.hash ^ draw(self.komi, settings | self.ko << 11)

    @kernel
    def evaluate(self) -> int:
        """The lead by area, if every stone is alive."""
        return self.lead(self.colour) * (VALUE_OF_A_POINT // 2)

    @kernel
    def copy_from(self, other: Self) -> None:
        copy_up_to(self, other, other.history[min(other.plies, MOST_PLIES) :])

    @kernel
    def neighbours(self, point: int) -> tuple[int, int, int, int]:
        return point - self.stride, point - 1, point + 1, point + self.stride

    @kernel
    def liberties_at(self, stone: int) -> int:
        return self.liberties[self.chains[stone]]

    @kernel
    def is_playable(self, point: int) -> bool:
        """Whether an empty point is neither suicide nor a simple ko."""
        for neighbour in self.neighbours(point):
            if self.colours[neighbour] == EMPTY:
                return True
        lives = False
        for neighbour in self.neighbours(point):
            is_short = is_short_of_liberties(self.liberties_at(neighbour))
            lives |= self.colours[neighbour] == (3 - self.colour if is_short else self.colour)
        return lives and point != self.ko

    @kernel
    def repeats_position(self, point: int) -> bool:
        """Superko. A position can only come again by a stone where one has stood before."""
        if self.ko_rule == SIMPLE_KO or not self.was_taken[point]:
            return False
        situation, seen = self._situation(self._hash_after(point), 3 - self.colour), 0
        for index in range(min(self.plies, MOST_PLIES)):
            seen += self.history[index] == situation
        return seen > 0

    @kernel
    def move_quickly(self, move: int) -> None:
        """Play without the hash and the history, which a rollout can do without."""
        self.passes, self.ko = self.passes + 1 if move == PASS else 0, 0
        if move != PASS:
            self.put_stone(move, self.colour)
        self.colour, self.before_last, self.last = 3 - self.colour, self.last, move

    @subroutine
    def put_stone(self, point: int, colour: int) -> None:
        self.empty_count -= 1
        self.swap_empties(self.slots[point], self.empty_count)
        self.colours[point], self.links[point], self.sizes[point] = colour, point, 1
        own_liberties, around = 0, self.neighbours(point)
        for neighbour in around:
            own_liberties += tally(neighbour) if self.colours[neighbour] == EMPTY else 0
            self.liberties[self.chains[neighbour]] -= tally(point)
        self.chains[point], self.liberties[point] = point, own_liberties
        empties_before = self.empty_count
        for neighbour in around:
            chain = self.chains[neighbour]
            if self.colours[neighbour] == colour:
                if chain != self.chains[point]:
                    self._join(chain, self.chains[point])
            elif chain and not self.liberties[chain]:
                self._capture(chain)
        self.liberties[0] = 0  # points with no stone have chain 0, which takes any change
        is_alone = self.sizes[self.chains[point]] == 1 and not own_liberties
        if is_alone and self.empty_count == empties_before + 1:
            self.ko = self.empties[empties_before]

    @kernel
    def swap_empties(self, slot: int, other_slot: int) -> None:
        point, other = self.empties[slot], self.empties[other_slot]
        self.empties[slot], self.slots[other] = other, slot
        self.empties[other_slot], self.slots[point] = point, other_slot

    @subroutine
    def lead(self, colour: int) -> int:
        """By area and komi, in half points."""
        self.spread_reach()
        balance = 0
        for point in range(self.stride * (self.size + 1)):
            owner = self.colours[point] | self.reach[point]
            balance += (owner == BLACK) - (owner == WHITE)
            self.reach[point] = 0
        return 2 * balance - self.komi if colour == BLACK else self.komi - 2 * balance

    @kernel
    def spread_reach(self) -> None:
        """Mark each empty point with the colours that it has a path to."""
        is_growing = True
        while is_growing:
            is_growing = False
            for index in range(self.empty_count):
                point, reach = self.empties[index], 0
                for neighbour in self.neighbours(point):
                    reach |= self.colours[neighbour] % EDGE | self.reach[neighbour]
                is_growing |= reach != self.reach[point]
                self.reach[point] = reach

    @kernel
    def _join(self, chain: int, other: int) -> None:
        if self.sizes[chain] < self.sizes[other]:
            chain, other = other, chain
        self.liberties[chain] += self.liberties[other]
        self.sizes[chain] += self.sizes[other]
        stone = other
        for _ in range(self.sizes[other]):
            self.chains[stone], stone = chain, self.links[stone]
        self.links[chain], self.links[other] = self.links[other], self.links[chain]

    @kernel
    def _capture(self, chain: int) -> None:
        stone = chain
        for _ in range(self.sizes[chain]):
            self.colours[stone], self.chains[stone], self.was_taken[stone] = EMPTY, 0, 1
            self.empties[self.empty_count], self.slots[stone] = stone, self.empty_count
            self.empty_count += 1
            for neighbour in self.neighbours(stone):
                self.liberties[self.chains[neighbour]] += tally(stone)
            stone = self.links[stone]

    @subroutine
    def _hash_after(self, point: int) -> int:
        stones, taken = self.hash ^ draw(self.colour, point), 0
        for neighbour in self.neighbours(point):
            chain = self.chains[neighbour]
            is_prey = self.colours[neighbour] == 3 - self.colour and not was_listed(taken, chain)
            if is_prey and is_short_of_liberties(self.liberties[chain]):
                taken, stone = taken << 16 | chain, chain
                for _ in range(self.sizes[chain]):
                    stones, stone = stones ^ draw(3 - self.colour, stone), self.links[stone]
        return stones

    @kernel
    def _situation(self, stones: int, colour: int) -> int:
        return stones ^ colour if self.ko_rule == SITUATIONAL_KO else stones


@kernel
def was_listed(chains: int, chain: int) -> bool:
    """`chains` holds up to three, in 16 bits each."""
    return chain == chains & 0xFFFF or chain == chains >> 16 & 0xFFFF or chain == chains >> 32
