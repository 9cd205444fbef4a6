"""The temperatures between which a quadratic problem freezes."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

_HOT, _COLD = 0.85, 0.15
"""Of the critical temperature. Above this range little is decided, and below it little moves."""


def freezing_range(
    linear: NDArray[np.float64], couplings: sparse.csr_array, low: int
) -> tuple[float, float]:
    """A spin glass orders at about the root of the sum of a spin's squared couplings (Sherrington
    and Kirkpatrick, 1975). Where a few large terms, such as penalties, hide small ones, cooling
    goes on until the small ones count too."""
    half_step = (1 - low) / 2
    weights = np.abs(couplings.data) * half_step**2
    unit = max(weights.max(initial=0), np.abs(linear).max(), 1e-290)
    squares = sparse.csr_array(
        ((weights / unit) ** 2, couplings.indices, couplings.indptr), couplings.shape
    )
    strengths = unit * np.sqrt(squares.sum(axis=1))
    strengths = strengths[strengths > 0] if strengths.any() else np.array([unit])
    terms = np.concatenate(
        [weights[:: len(weights) // 100_000 + 1], np.abs(linear) * half_step, [unit]]
    )
    small = np.quantile(terms[terms > 0], 0.25)
    critical = float(strengths.mean())
    return _HOT * critical, float(min(_COLD * critical, _COLD * 20 * small))
