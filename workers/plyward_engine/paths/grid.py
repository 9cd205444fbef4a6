"""Grid maps: their text, and the ways to move on them."""

import enum
import functools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from plyward_engine.errors import LARGEST_NUMBER, InputError, check_count, quoted
from plyward_engine.paths.grid_spaces import Cells, Jumps, Layout
from plyward_engine.paths.moves import Movement, surroundings
from plyward_engine.paths.space import Nodes, Space, World
from plyward_engine.paths.spelling import spell_out

LONGEST_SIDE = 4096

_TERRAIN = (
    dict.fromkeys(".GSgs ", 1.0)
    | dict.fromkeys("@#OTWXotwx", math.inf)
    | {str(digit): float(digit) for digit in range(1, 10)}
)


class Detail(enum.Enum):
    """The API's `PathDetail` has the same names."""

    FULL = enum.auto()
    TURNS = enum.auto()
    COST = enum.auto()


class Grid:
    """Cell (x, y) is node y * width + x. A step costs its length times the cell that it enters."""

    def __init__(
        self, rows: Sequence[str], costs: Sequence[float] = (), terrain: Mapping[str, float] = {}
    ) -> None:
        cells, prices = _read_cells(rows), _read_terrain(terrain)
        used = np.flatnonzero(np.bincount(cells.ravel()))
        if np.isnan(prices[used]).any():
            y, x = divmod(int(np.isnan(prices)[cells].argmax()), cells.shape[1])
            cause = f"{rows[y][x]!r} at x = {x} is unknown; '.' is open, '@' is a wall, "
            raise InputError(f"grid.rows[{y}]", cause + "and `terrain` can give others a cost")
        self.height, self.width = len(rows), len(rows[0])
        self.is_open = np.isfinite(prices).take(cells)
        self.costs: NDArray[np.float64] | None = None
        """None if every open cell costs the same."""
        paid = prices[used][np.isfinite(prices[used])]
        if len(costs):
            self.costs = _read_costs(costs, cells.shape)
            self.is_open &= np.isfinite(self.costs)
            paid = self.costs[self.is_open]
        self.least_cost = float(paid.min()) if len(paid) else 1.0
        self.usual_cost = float(paid.mean()) if len(paid) else 1.0
        if self.least_cost and (paid == self.least_cost).all():
            self.costs = None
        elif self.costs is None:
            self.costs = prices.take(cells)
        self._jumps: tuple[Movement, NDArray[np.uint8]] | None = None

    @property
    def memory(self) -> int:
        """Bytes, with the tables that a worker adds."""
        return int(self.is_open.size) * 10

    @functools.cached_property
    def surroundings(self) -> NDArray[np.uint8]:
        return surroundings(self.is_open)

    def jumps(self, layout: Layout, movement: Movement) -> NDArray[np.uint8]:
        if not self._jumps or self._jumps[0] is not movement:
            self._jumps = movement, Jumps.tabulate(layout)
        return self._jumps[1]

    def nodes_at(self, places: NDArray[np.int64], field: str) -> Nodes:
        """`places` is [query, start or goal, x or y]. `field` has a {} for the query's number."""
        x, y = places[..., 0], places[..., 1]
        is_inside = (x >= 0) & (x < self.width) & (y >= 0) & (y < self.height)
        nodes = np.where(is_inside, y * self.width + x, 0)
        if not (is_usable := is_inside & self.is_open.take(nodes)).all():
            at = divmod(int(is_usable.argmin()), 2)
            size = f"is off the map, which is {self.width} wide and {self.height} high"
            cause = f"({x[at]}, {y[at]}) {'is in a wall' if is_inside[at] else size}"
            raise InputError(f"{field.format(at[0])}.{('start', 'goal')[at[1]]}", cause)
        return nodes.astype(np.int32)


@dataclass(frozen=True)
class GridWorld(World):
    map: Grid
    movement: Movement
    detail: Detail = Detail.FULL
    may_jump: bool = True

    @property
    def node_count(self) -> int:
        return self.map.width * self.map.height

    @property
    def prunes_by_parent(self) -> bool:
        return self.may_jump and self.map.costs is None

    @property
    def usual_step(self) -> float:
        return self.map.usual_cost * (4 if self.prunes_by_parent else 1)

    def space(self) -> Space:
        grid = self.map
        layout = Layout.of(grid.surroundings, self.movement, grid.least_cost)
        if self.prunes_by_parent:
            return Jumps.of(layout, grid.jumps(layout, self.movement))
        return Cells.of(layout, grid.costs)

    def spell_out(self, nodes: Nodes, lengths: Nodes) -> tuple[Nodes, Nodes]:
        return spell_out(nodes, lengths, self.map.width, wants_turns=self.detail is Detail.TURNS)


def _read_cells(rows: Sequence[str]) -> NDArray[np.uint8]:
    if not (rows and rows[0]):
        raise InputError("grid.rows", "give the map's rows, or its map_id")
    check_count("grid.rows[0]", len(rows[0]), LONGEST_SIDE, " cells")
    for y, row in enumerate(rows):
        if len(row) != len(rows[0]):
            cause = f"has {len(row):,} cells, but the first row has {len(rows[0]):,}"
            raise InputError(f"grid.rows[{y}]", cause)
        if not row.isascii():
            raise InputError(f"grid.rows[{y}]", f"{max(row)!r} is not an ASCII character")
    return np.frombuffer("".join(rows).encode(), np.uint8).reshape(len(rows), -1)


def _read_terrain(terrain: Mapping[str, float]) -> NDArray[np.float64]:
    """By character code; NaN for those that mean nothing."""
    prices = np.full(128, math.nan)
    for character, cost in (_TERRAIN | dict(terrain)).items():
        if len(character) != 1 or not character.isascii():
            raise InputError("grid.terrain", f"{quoted(character)} is not one ASCII character")
        if not (0 <= cost <= LARGEST_NUMBER or cost == math.inf):
            raise InputError("grid.terrain", f"{character!r} {_unusable(cost)}")
        prices[ord(character)] = cost
    return prices


def _read_costs(costs: Sequence[float], shape: tuple[int, ...]) -> NDArray[np.float64]:
    if len(costs) != math.prod(shape):
        raise InputError("grid.costs", f"there are {len(costs):,}, for {math.prod(shape):,} cells")
    values = np.array(costs, float).reshape(shape)
    if not (is_usable := (values >= 0) & (values <= LARGEST_NUMBER) | (values == math.inf)).all():
        y, x = divmod(int(is_usable.argmin()), shape[1])
        raise InputError("grid.costs", f"cell ({x}, {y}) {_unusable(values[y, x])}")
    return values


def _unusable(cost: float) -> str:
    return f"costs {cost:g}; a cost is from 0 to {LARGEST_NUMBER:g}, or infinite for a wall"
