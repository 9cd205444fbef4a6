"""The few cities that each city may be joined to by a move."""

import contextlib
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, spatial

from plyward_engine.optimize.tours.distances import Distances, Metric, embedding

NEIGHBOURS = 10

_NEAREST_BESIDE_DELAUNAY = 5
_MOST_TRIANGULATED = 20_000

Pairs = tuple[NDArray[Any], NDArray[Any]]


def find_neighbours(distances: Distances) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
    """For each city: those from which it is nearest, in order, and how far. Rows that are short
    are filled up with infinite distances."""
    size, numbers = distances.size, distances.numbers.array
    if distances.metric == Metric.TABLE:
        cities, others = _from_table(numbers.reshape(size, size))
    else:
        cities, others = _from_points(embedding(Metric(distances.metric), numbers.reshape(size, 3)))
    is_pair = cities != others
    pairs = sparse.csr_array((is_pair, (cities, others)), (size, size))  # drops repeats
    pairs.eliminate_zeros()
    cities, others = pairs.tocoo().coords
    places = np.arange(pairs.nnz, dtype=np.int32) - pairs.indptr[cities]
    width = 2 * NEIGHBOURS
    cities, others, places = (part[places < width] for part in (cities, others, places))
    listed, lengths = np.zeros((size, width), np.int32), np.full((size, width), np.inf)
    listed[cities, places], lengths[cities, places] = others, distances.of_pairs(others, cities)
    order = np.argsort(lengths, axis=1, kind="stable")[:, :NEIGHBOURS]
    return np.take_along_axis(listed, order, 1), np.take_along_axis(lengths, order, 1)


def _from_table(table: NDArray[np.float64]) -> Pairs:
    count = min(NEIGHBOURS + 1, len(table))
    nearest = np.argpartition(table.T, count - 1, axis=1)[:, :count]
    return np.repeat(np.arange(len(table)), count), nearest.ravel()


def _from_points(points: NDArray[np.float64]) -> Pairs:
    """The nearest cities all lie in one's own cluster. Delaunay's edges also lead to the next."""
    points = (points - points.min(0)) / (np.ptp(points, axis=0).max() or 1)
    points += np.random.default_rng(0).uniform(0, 1e-9, points.shape)  # ties make both slow
    count, found = NEIGHBOURS, []
    if NEIGHBOURS < len(points) <= _MOST_TRIANGULATED and points.shape[1] == 2:
        with contextlib.suppress(spatial.QhullError):
            starts, others = spatial.Delaunay(
                points, qhull_options="QJ Qbb"
            ).vertex_neighbor_vertices
            found.append((np.repeat(np.arange(len(points)), np.diff(starts)), others))
            count = _NEAREST_BESIDE_DELAUNAY
    count = min(count + 1, len(points))
    _, nearest = spatial.KDTree(points).query(points, count)
    found.append((np.repeat(np.arange(len(points)), count), nearest.ravel()))
    cities, others = (np.concatenate(part, dtype=np.int32) for part in zip(*found, strict=True))
    return cities, others
