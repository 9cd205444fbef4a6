"""Graphs with named nodes."""

import functools
import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import reverse_cuthill_mckee

from plyward_engine.errors import LARGEST_NUMBER, InputError, check_numbers, quoted
from plyward_engine.native import F64, I32, I64, Span, kernel
from plyward_engine.paths.space import Nodes, Space, Step, World

MOST_NODES = 2_000_000
MOST_EDGES = 5_000_000


class Adjacency(Space):
    firsts: Span[I32]  # where each node's steps begin
    steps: Span[Step]
    places: Span[F64]  # [node, axis], scaled to the weights; empty if there are none
    goal: I64

    @kernel
    def aim(self, goal: int) -> None:
        self.goal = goal

    @kernel
    def estimate(self, node: int) -> float:
        if not len(self.places):
            return 0.0
        here, goal = self.places[3 * node :], self.places[3 * self.goal :]
        x, y, z = here[0] - goal[0], here[1] - goal[1], here[2] - goal[2]
        return math.sqrt(x * x + y * y + z * z)

    @kernel
    def successors(self, node: int, parent: int) -> Span[Step]:
        return self.steps[self.firsts[node] : self.firsts[node + 1]]


@dataclass(frozen=True)
class Graph(World):
    """What a worker needs: it has no names."""

    firsts: Nodes
    steps: NDArray[np.void]
    places: NDArray[np.float64]

    @property
    def memory(self) -> int:
        return self.firsts.nbytes + self.steps.nbytes + self.places.nbytes

    @property
    def node_count(self) -> int:
        return len(self.firsts) - 1

    @functools.cached_property
    def most_successors(self) -> int:
        return int(np.diff(self.firsts).max()) + 1

    @functools.cached_property
    def usual_step(self) -> float:
        return 1.5 * float(np.median(self.steps["cost"][::7])) if len(self.steps) else 1.0

    def space(self) -> Space:
        return Adjacency(
            Span.over(I32, self.firsts), Span.over(Step, self.steps), Span.over(F64, self.places)
        )


class NamedGraph:
    def __init__(
        self,
        sources: Sequence[str],
        targets: Sequence[str],
        weights: ArrayLike,
        nodes: Sequence[str] = (),
        places: Mapping[str, Sequence[float]] | None = None,
        *,
        directed: bool = False,
    ) -> None:
        """`places` are for all nodes or none, in the order of `nodes`."""
        places = places or {}
        self.names = _distinct(itertools.chain(nodes, sources, targets))
        _check_names(self.names, nodes, places)
        self._numbers = numbers = dict(zip(self.names, range(len(self.names)), strict=True))
        tails, heads = (
            np.fromiter(map(numbers.__getitem__, ends), np.int32, len(ends))
            for ends in (sources, targets)
        )
        costs = np.array(weights, float)
        if not (is_usable := (costs >= 0) & (costs <= LARGEST_NUMBER)).all():
            at = int(is_usable.argmin())
            edge = f"the edge from {quoted(sources[at])} to {quoted(targets[at])}"
            cause = "is negative" if costs[at] < 0 else f"is not from 0 to {LARGEST_NUMBER:g}"
            raise InputError(f"graph.edges[{at}]", f"{edge} weighs {costs[at]:g}, which {cause}")
        scaled = _scaled(np.array([*places.values()], float), tails, heads, costs)
        # With neighbours numbered alike, a search stays in the processor's cache.
        links = coo_array((np.ones(len(tails), bool), (tails, heads)), (len(numbers),) * 2)
        old_numbers = reverse_cuthill_mckee(links.tocsr())
        self._new_numbers: Nodes = old_numbers.argsort().astype(np.int32)
        self.names = [self.names[number] for number in old_numbers.tolist()]
        tails, heads = self._new_numbers[tails], self._new_numbers[heads]
        scaled = scaled[old_numbers] if len(scaled) else scaled
        if not directed:
            tails, heads, costs = np.r_[tails, heads], np.r_[heads, tails], np.r_[costs, costs]
        order, steps = tails.argsort(kind="stable"), Span.zeros(Step, len(tails)).array
        steps["node"], steps["cost"] = heads[order], costs[order]
        firsts = np.r_[0, np.bincount(tails, minlength=len(numbers)).cumsum()].astype(np.int32)
        self.graph = Graph(firsts, steps, scaled)

    @property
    def memory(self) -> int:
        return self.graph.memory + 120 * len(self.names)

    def nodes_named(self, ends: Sequence[tuple[str, str]], field: str) -> Nodes:
        """`field` has a {} for the query's number."""
        nodes = np.array([self._numbers.get(name, -1) for pair in ends for name in pair], np.int32)
        if nodes.min() < 0:
            query, end = divmod(int(nodes.argmin()), 2)
            cause = f"the graph has no node {quoted(ends[query][end])}"
            raise InputError(f"{field.format(query)}.{('start', 'goal')[end]}", cause)
        return np.take(self._new_numbers, nodes.reshape(-1, 2))


def _distinct(names: Iterator[str]) -> list[str]:
    seen: dict[str, None] = {}
    while batch := dict.fromkeys(itertools.islice(names, 100_000)):
        seen |= batch
        if len(seen) > MOST_NODES:
            raise InputError("graph", f"it has more nodes than the limit of {MOST_NODES:,}")
    return list(seen)


def _check_names(names: list[str], listed: Sequence[str], placed: Mapping[str, object]) -> None:
    if not names:
        raise InputError("graph.edges", "give the graph's edges, or its map_id")
    if "" in names:
        raise InputError("graph", "a node, or an end of an edge, has no name")
    for at, name in enumerate(listed):
        if at == len(names) or name != names[at]:
            raise InputError(f"graph.nodes[{at}]", f"{quoted(name)} is listed twice")
    if 0 < len(placed) < len(names):
        name = next(name for name in names if name not in placed)
        raise InputError(
            "graph.nodes", f"{quoted(name)} has no coordinates; give them for all nodes or none"
        )


def _scaled(
    places: NDArray[np.float64], tails: Nodes, heads: Nodes, costs: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Stretched until some edge is as long as it is heavy, so that h never overestimates."""
    if not len(places):
        return places
    check_numbers("graph.nodes", np.abs(places).max(1))
    places = places - places[0]
    # The margin covers the rounding of coordinates that are far from the first.
    lengths = np.linalg.norm(places[tails] - places[heads], axis=1)
    margin = 1e-14 * np.abs(places).max()
    is_apart = (places[tails] != places[heads]).any(1)
    with np.errstate(all="ignore"):
        places *= (costs / (lengths + margin))[is_apart].min(initial=LARGEST_NUMBER)
    return places if np.abs(places).max() <= LARGEST_NUMBER else np.empty(0)
