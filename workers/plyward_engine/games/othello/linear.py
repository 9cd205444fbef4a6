"""Evaluations that are a weighted sum of features, which `tools/tune_othello.py` can fit.

Each feature has an early and a late weight, packed in one integer so that both sums take one add.
"""

import itertools
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from plyward_engine.native import F64, Span, kernel

Weights = Mapping[str, Sequence[tuple[int, int]]]
"""By group of features: the early and the late weight of each."""
Counts = Span[F64] | None
"""Where the tuner has features counted. A search passes None, and the counting is compiled out."""

LATEST = 64


def pack(weights: Weights) -> tuple[NDArray[np.int64], dict[str, int]]:
    """The packed weights, and the number of each group's first feature."""
    packed = np.array([(late << 32) + early for group in weights.values() for early, late in group])
    firsts = itertools.accumulate(map(len, weights.values()), initial=0)
    return packed, dict(zip(weights, firsts, strict=False))


@kernel
def weigh(packed: NDArray[np.int64], counts: Counts, feature: int, amount: int) -> int:
    if counts is not None:
        counts[feature] += amount
    weight: int = packed[feature & 0xFFFF]
    return weight * amount


@kernel
def blend(total: int, lateness: int) -> int:
    """The value of a packed sum, at a stage of the game from 0 to LATEST."""
    early = total << 32 >> 32
    late = (total - early) >> 32
    return int((early * (LATEST - lateness) + late * lateness) / LATEST)
