"""The little linear algebra that kernels need. A call to NumPy takes longer than one of these."""

import math

import numpy as np
from numpy.typing import NDArray

from plyward_engine.native import F64, Span, kernel, subroutine
from plyward_engine.native.bits import add_in_any_order

Array = NDArray[np.float64]


@kernel
def dot(left: Span[F64], right: Span[F64]) -> float:
    total = 0.0
    for index in range(len(left)):
        total = add_in_any_order(total, left[index] * right[index])
    return total


@kernel
def add(vector: Span[F64], factor: float, other: Span[F64]) -> None:
    for index in range(len(vector)):
        vector[index] += factor * other[index]


@kernel
def copy(vector: Span[F64], other: Span[F64]) -> None:
    for index in range(len(vector)):
        vector[index] = other[index]


@subroutine
def cholesky(matrix: Span[F64], boost: float, factor: Span[F64], size: int) -> bool:
    """Factor the lower triangle of a square matrix, with `boost` added along its diagonal.
    False if that is not positive definite."""
    for row in range(size):
        own = factor[row * size :]
        for column in range(row):
            other = factor[column * size :]
            own[column] = (matrix[row * size + column] - dot(own[:column], other)) / other[column]
        remainder = matrix[row * size + row] + boost - dot(own[:row], own)
        if not remainder > 0:
            return False
        own[row] = math.sqrt(remainder)
    return True


@kernel
def solve(factor: Span[F64], vector: Span[F64]) -> None:
    """Divide the vector, in place, by the matrix that `cholesky` factored."""
    size = len(vector)
    for row in range(size):
        own = factor[row * size :]
        vector[row] = (vector[row] - dot(own[:row], vector)) / own[row]
    for row in range(size - 1, -1, -1):
        own = factor[row * size :]
        vector[row] /= own[row]
        add(vector[:row], -vector[row], own)


@kernel
def rank_of(values: Span[F64], index: int) -> int:
    """How many come before this one in sorted order. Counting vectorises, and sorting does not."""
    value, rank = values[index], 0
    for other in range(index):
        rank += values[other] <= value
    later = values[index:]
    for other in range(len(later)):
        rank += later[other] < value
    return rank
