"""Sine, cosine, exp and log without branches or library calls, so that their loops vectorise.

Each reduces its argument as Cody and Waite (1980) do, then sums a Taylor series to the last bit.
"""

import math

import numpy as np

from plyward_engine.native import kernel
from plyward_engine.native.bits import bits_of_float, float_from_bits, multiply_add

LARGEST_ANGLE = 1e6
"""Beyond it, `sine` loses accuracy."""
LARGEST_EXPONENT = 708.0
"""Beyond it, either way, `exponential` is wrong."""
SMALLEST_LOGGED, LARGEST_LOGGED = 1e-300, 1e300
"""Outside them, `logarithm` may be wrong."""

# Constants in pieces so short that their products with a reduction's multiple are exact.
_PI_PIECES = (3.1415926534682512, 1.2154201012607932e-10, 4.044532497591901e-21)
_LN2_PIECES = (0.6931471803691238, 1.9082149292705877e-10)

_SINE_SERIES = tuple((-1) ** (n // 2) / math.factorial(n) for n in range(21, 1, -2))
_EXP_SERIES = tuple(1 / math.factorial(n) for n in range(13, -1, -1))
_LOG_SERIES = tuple(2 / n for n in range(21, 1, -2))
_BITS_OF_HALF_ROOT_TWO = 0x3FE6A09E667F3BCD


@kernel
def sine(angle: float, half_turns: float) -> float:
    """sin(angle + half_turns * pi), where `half_turns` is 0 for sine or 0.5 for cosine."""
    turns = np.rint(angle * (1 / math.pi) + half_turns)
    for piece in _PI_PIECES:
        angle = multiply_add(half_turns - turns, piece, angle)
    square, series = angle * angle, 0.0
    for coefficient in _SINE_SERIES:
        series = multiply_add(series, square, coefficient)
    value = multiply_add(angle * square, series, angle)
    return value if turns == 2 * np.floor(turns * 0.5) else -value


@kernel
def exponential(exponent: float) -> float:
    doublings = np.rint(exponent * (1 / math.log(2)))
    for piece in _LN2_PIECES:
        exponent = multiply_add(-doublings, piece, exponent)
    series = 0.0
    for coefficient in _EXP_SERIES:
        series = multiply_add(series, exponent, coefficient)
    return series * float_from_bits(int(np.int32(doublings)) + 1023 << 52)


@kernel
def logarithm(value: float) -> float:
    doublings = bits_of_float(value) - _BITS_OF_HALF_ROOT_TWO >> 52
    near_one = float_from_bits(bits_of_float(value) - (doublings << 52))
    ratio = (near_one - 1) / (near_one + 1)  # ln(near_one) = 2 atanh(ratio)
    square, series = ratio * ratio, 0.0
    for coefficient in _LOG_SERIES:
        series = multiply_add(series, square, coefficient)
    return multiply_add(doublings, math.log(2), multiply_add(ratio * square, series, 2 * ratio))
