"""The chess evaluation's network, which is cheap to bring up to date after a move (Nasu, 2018).

    each side's view: 768 pieces on squares -> 128 sums, clipped to [0, 1] and squared
    both views, the mover's first           -> one output, chosen by the number of pieces

A view has its own side at the bottom and its own king on the left. `tools/train_chess.py` makes
the weights.
"""

from pathlib import Path
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from plyward_engine.games.chess.attacks import PAWN
from plyward_engine.native import I16, I32, I64, U8, Span, Struct, kernel
from plyward_engine.native.linking import link

INPUTS, SUMS, STAGES = 768, 128, 8
BIAS = INPUTS
"""An input that is always on."""
SUM_UNIT, OUTPUT_UNIT = 255, 128
"""Weights are stored as whole multiples of one over these, so that products fit in 16 bits."""

DATA_FILES = [Path(__file__).with_suffix(".npz")]


class Network(Struct):
    inputs: Annotated[Span[I16], (INPUTS + 1) * SUMS]
    outputs: Annotated[Span[I16], STAGES * 2 * SUMS]
    offsets: Annotated[Span[I32], STAGES]

    def set_weights(self, weights: dict[str, NDArray[np.integer]]) -> None:
        for name, values in weights.items():
            np.ctypeslib.as_array(getattr(self, name))[:] = values.ravel()


NETWORK = link(Network)
NETWORK.set_weights(dict(np.load(DATA_FILES[0])))


class Sight(Struct):
    """The sums of both views, and the board that they were last worked out for."""

    sums: Annotated[Span[I16], 2 * SUMS]
    squares: Annotated[Span[U8], 64]
    kinds: Annotated[Span[I64], 7]
    black: I64
    flips: Annotated[Span[I64], 2]

    @kernel
    def clear(self, viewer: int) -> None:
        for index in range(SUMS):
            self.sums[viewer * SUMS + index] = NETWORK.inputs[BIAS * SUMS + index]

    @kernel
    def count(self, viewer: int, feature: int, sign: int) -> None:
        sums, weights = self.sums[viewer * SUMS :], NETWORK.inputs[feature * SUMS :]
        for index in range(SUMS):
            sums[index] += sign * weights[index]

    @kernel
    def log_odds(self, mover: int, stage: int) -> float:
        weights = NETWORK.outputs[stage * 2 * SUMS :]
        total = _activate(self.sums[mover * SUMS :], weights)
        total += _activate(self.sums[(1 - mover) * SUMS :], weights[SUMS:])
        return (total + NETWORK.offsets[stage]) * (1 / (SUM_UNIT**2 * OUTPUT_UNIT))


@kernel
def flip_of(viewer: int, king: int) -> int:
    """What a view's squares are the board's, exclusive-ored with."""
    return 56 * viewer ^ 7 * (king >> 2 & 1)


@kernel
def feature_of(is_theirs: int, kind: int, square: int) -> int:
    return (is_theirs * 6 + kind - PAWN) * 64 + square


@kernel
def stage_of(pieces: int) -> int:
    return (pieces - 1) * STAGES >> 5


@kernel
def _activate(sums: Span[I16], weights: Span[I16]) -> int:
    total = np.int32(0)  # the casts let the loop work on narrow lanes
    for index in range(SUMS):
        level = min(max(sums[index], 0), SUM_UNIT)
        total = np.int32(total + np.int16(level * weights[index]) * level)
    return int(total)
