"""What A* needs to know of the world that it searches."""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import NDArray

from plyward_engine.native import F64, I64, Span, Struct

Nodes = NDArray[np.int32]


class Step(Struct):
    node: I64
    cost: F64


class Space(Struct):
    """Nodes are numbered from 0. Subclasses make these methods kernels."""

    def aim(self, goal: int) -> None:
        """Hear which node the estimates are to be for."""
        raise NotImplementedError

    def estimate(self, node: int) -> float:
        """h. Paths are shortest if it never falls by more than a step's cost."""
        raise NotImplementedError

    def successors(self, node: int, parent: int) -> Span[Step]:
        """Valid until the next call. The start is its own parent."""
        raise NotImplementedError


class World(ABC):
    """A validated map, from which each search makes its own `Space`."""

    @property
    @abstractmethod
    def node_count(self) -> int: ...

    @abstractmethod
    def space(self) -> Space: ...

    @property
    @abstractmethod
    def usual_step(self) -> float:
        """Roughly what one costs. It bears only on speed."""

    @property
    def most_successors(self) -> int:
        return 8

    @property
    def prunes_by_parent(self) -> bool:
        """If so, a node is expanded again when a shorter way to it turns up, and each step must
        cost just what the estimate from its one end to the other is."""
        return False

    def spell_out(self, nodes: Nodes, lengths: Nodes) -> tuple[Nodes, Nodes]:
        """Turn paths of search nodes, laid end to end, into those to report."""
        return nodes, lengths
