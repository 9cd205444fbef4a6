"""A grid as A* sees it: cell by cell, or by jump points."""

import math
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from plyward_engine.native import F64, I64, U8, Flag, Span, Struct, kernel
from plyward_engine.native.bits import lowest_one, without_lowest
from plyward_engine.paths.moves import ACROSS, ANY, DOWN, OPEN_GROUND, Movement, onward_moves
from plyward_engine.paths.space import Space, Step

_LENGTHS = np.hypot(ACROSS, DOWN)
_DIRECTIONS = np.array([5, 6, 7, 4, ANY, 0, 3, 2, 1])
"""By the signs of a move, row by row."""
_LONGEST_JUMP = 127
_STOPS = 128
"""Added to a jump's length if it ends at a jump point, and not at a wall."""


class Layout(Struct):
    surroundings: Span[U8]
    onward: Span[U8]
    width: I64
    reciprocal: I64  # of the width, in 40 binary places
    least_cost: F64
    is_diagonal: Flag
    goal_x: I64
    goal_y: I64
    steps: Annotated[Span[Step], 8]

    @staticmethod
    def of(surroundings: NDArray[np.uint8], movement: Movement, least_cost: float) -> "Layout":
        width = surroundings.shape[1]
        spans = Span.over(U8, surroundings), Span.over(U8, onward_moves(movement))
        return Layout(*spans, width, 2**40 // width + 1, least_cost, movement != Movement.STRAIGHT)

    @kernel
    def place(self, node: int) -> tuple[int, int]:
        y = node * self.reciprocal >> 40
        return node - y * self.width, y

    @kernel
    def stride(self, direction: int) -> int:
        return int(DOWN[direction] * self.width + ACROSS[direction])

    @kernel
    def moves(self, node: int, entry: int) -> int:
        return self.onward[entry << 8 | self.surroundings[node]]


class _GridSpace(Space):
    layout: Layout

    @kernel
    def aim(self, goal: int) -> None:
        self.layout.goal_x, self.layout.goal_y = self.layout.place(goal)

    @kernel
    def estimate(self, node: int) -> float:
        """The cost with no walls, on the cheapest ground."""
        layout = self.layout
        x, y = layout.place(node)
        across, down = abs(x - layout.goal_x), abs(y - layout.goal_y)
        saving = (2 - math.sqrt(2)) * min(across, down) if layout.is_diagonal else 0.0
        return layout.least_cost * (across + down - saving)


class Cells(_GridSpace):
    costs: Span[F64]  # empty if all are the least

    @staticmethod
    def of(layout: Layout, costs: NDArray[np.float64] | None) -> "Cells":
        return Cells(layout, Span.over(F64, np.empty(0) if costs is None else costs))

    @kernel
    def successors(self, node: int, parent: int) -> Span[Step]:
        layout, count = self.layout, 0
        waiting = layout.moves(node, ANY)
        while waiting:
            direction, waiting = lowest_one(waiting), without_lowest(waiting)
            step, count = layout.steps[count], count + 1
            neighbour = step.node = node + layout.stride(direction)
            cost = self.costs[neighbour] if len(self.costs) else layout.least_cost
            step.cost = cost * _LENGTHS[direction]
        return layout.steps[:count]


class Jumps(_GridSpace):
    """Jump point search, with the length of every jump worked out beforehand (Rabin, 2015)."""

    jumps: Span[U8]  # [node, direction]

    @staticmethod
    def of(layout: Layout, jumps: NDArray[np.uint8]) -> "Jumps":
        return Jumps(layout, Span.over(U8, jumps))

    @staticmethod
    def tabulate(layout: Layout) -> NDArray[np.uint8]:
        jumps = np.zeros(8 * layout.surroundings.array.size, np.uint8)
        Jumps.of(layout, jumps).fill()
        return jumps

    @kernel
    def fill(self) -> None:
        """A jump builds on the next cell's, and on those that branch from there."""
        layout, count = self.layout, len(self.layout.surroundings)
        for direction in (0, 4, 2, 6, 1, 3, 5, 7):
            if not layout.onward[ANY << 8 | OPEN_GROUND] >> direction & 1:
                continue
            stride, usual = layout.stride(direction), layout.onward[direction << 8 | OPEN_GROUND]
            branches = usual & ~(1 << direction)
            one, other = lowest_one(branches) & 7, lowest_one(without_lowest(branches)) & 7
            branching = _STOPS if branches else 0
            for index in range(count):
                node = count - 1 - index if stride > 0 else index
                if layout.moves(node, ANY) >> direction & 1:
                    ahead = self.jumps[8 * (node + stride) :]
                    is_forced = layout.moves(node + stride, direction) & ~usual != 0
                    has_branch = (ahead[one] | ahead[other]) & branching != 0
                    is_long = ahead[direction] & _LONGEST_JUMP == _LONGEST_JUMP
                    stops = is_forced | has_branch | is_long
                    self.jumps[8 * node + direction] = _STOPS + 1 if stops else ahead[direction] + 1

    @kernel
    def successors(self, node: int, parent: int) -> Span[Step]:
        layout, count = self.layout, 0
        (x, y), (last_x, last_y) = layout.place(node), layout.place(parent)
        waiting = layout.moves(node, _DIRECTIONS[4 + 3 * _sign(y - last_y) + _sign(x - last_x)])
        while waiting:
            direction, waiting = lowest_one(waiting), without_lowest(waiting)
            jump = self.jumps[8 * node + direction]
            to_goal = self._steps_to_goal(direction, layout.goal_x - x, layout.goal_y - y)
            meets_goal = (to_goal > 0) & (to_goal <= jump & _LONGEST_JUMP)
            length = to_goal if meets_goal else jump & _LONGEST_JUMP
            step = layout.steps[count]
            step.node = node + length * layout.stride(direction)
            step.cost = length * _LENGTHS[direction] * layout.least_cost
            count += meets_goal | (jump >= _STOPS)
        return layout.steps[:count]

    @kernel
    def _steps_to_goal(self, direction: int, across: int, down: int) -> int:
        """Until the goal is reached, or lies straight along a branch. At most 0 if never."""
        ahead_x, ahead_y = int(across * ACROSS[direction]), int(down * DOWN[direction])
        if direction & 1:
            return min(ahead_x, ahead_y)
        return ahead_x * (down == 0) + ahead_y * ((across == 0) | (not self.layout.is_diagonal))


@kernel
def _sign(number: int) -> int:
    return min(max(number, -1), 1)
