"""Random numbers for kernels. Streams are SplitMix64 (Steele, Lea and Flood, 2014)."""

import math

import numpy as np

from plyward_engine.native import I64, Struct, kernel
from plyward_engine.native.elementary import logarithm, sine

_STRIDE = np.uint64(0x9E3779B97F4A7C15)
_FIRST_MULTIPLIER = np.uint64(0xBF58476D1CE4E5B9)
_SECOND_MULTIPLIER = np.uint64(0x94D049BB133111EB)
_KNUTH_MULTIPLIER = np.uint64(6364136223846793005)


@kernel
def scramble(value: int) -> int:
    """A one-to-one mixing of 64 bits."""
    bits = np.uint64(value)
    bits = (bits ^ (bits >> np.uint64(30))) * _FIRST_MULTIPLIER
    bits = (bits ^ (bits >> np.uint64(27))) * _SECOND_MULTIPLIER
    return np.int64(bits ^ (bits >> np.uint64(31)))  # type: ignore[return-value]


@kernel
def draw(stream: int, position: int) -> int:
    """The 64 random bits at a position of a stream. Also derives one stream from another."""
    return scramble(np.int64(np.uint64(stream) + np.uint64(position + 1) * _STRIDE))  # type: ignore[arg-type]


@kernel
def fraction(bits: int) -> float:
    """Random bits as a number in [0, 1)."""
    return (bits & (2**53 - 1)) * 2.0**-53


@kernel
def exponential_deviate(bits: int) -> float:
    """Random bits as a number that exceeds x with probability exp(-x)."""
    return -logarithm(1 - fraction(bits))


@kernel
def normal_deviate(bits: int) -> float:
    """Box and Muller (1958), with 32 of the bits for the radius and 32 for the angle."""
    radius = math.sqrt(-2 * logarithm(((bits & 0xFFFFFFFF) + 0.5) * 2.0**-32))
    return radius * sine((bits >> 32) * (math.pi * 2.0**-31), 0.0)


class Random(Struct):
    """The high bits of a linear congruential generator: the cheapest that serves a rollout."""

    state: I64

    @kernel
    def below(self, bound: int) -> int:
        """A whole number in [0, bound), for a bound under 2^31."""
        self.state = np.uint64(self.state) * _KNUTH_MULTIPLIER + _STRIDE  # type: ignore[assignment]
        return (self.state >> 32 & 0xFFFFFFFF) * bound >> 32
