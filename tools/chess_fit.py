"""Fits the chess network to examples.

Only 32 of a view's 768 inputs are on. A kernel that touches just those is ten times as fast, on a
processor, as a framework's dense layers.
"""

import math

import numpy as np

from plyward_engine.games.chess.attacks import KING, PAWN
from plyward_engine.games.chess.exchange import WORTH
from plyward_engine.games.chess.network import BIAS, OUTPUT_UNIT, STAGES, SUM_UNIT, SUMS
from plyward_engine.native import F32, Span, Struct, kernel
from plyward_engine.native.bits import add_in_any_order
from tools.chess_self_play import Example

BATCH = 2048
DECAY = 0.02
SHAPES = {"inputs": (BIAS + 1, SUMS), "outputs": (STAGES, 2 * SUMS), "offsets": (STAGES,)}
LIMITS = {"inputs": 2.0, "outputs": 127 / OUTPUT_UNIT, "offsets": 10.0}
UNITS = {"inputs": SUM_UNIT, "outputs": OUTPUT_UNIT, "offsets": SUM_UNIT**2 * OUTPUT_UNIT}


class Weights(Struct):
    inputs: Span[F32]
    outputs: Span[F32]
    offsets: Span[F32]

    @staticmethod
    def zeros():
        return Weights(*(Span.zeros(F32, math.prod(shape)) for shape in SHAPES.values()))

    @staticmethod
    def first():
        """Random, but for a few sums that count material. Without those, early games are drawn."""
        weights, normal, counters = Weights.zeros(), np.random.default_rng(0).normal, 16
        inputs, outputs = weights["inputs"], weights["outputs"]
        inputs[:], inputs[BIAS] = normal(0, 0.04, inputs.shape), 0.25
        outputs[:] = normal(0, 0.02, 2 * SUMS)
        worth = np.repeat([*WORTH[PAWN:KING], 0], 64) / 40
        inputs[:, :counters] = np.concatenate([worth, -worth, [0.5]])[:, None]
        outputs[:, :counters], outputs[:, SUMS : SUMS + counters] = 0.6, -0.6
        return weights

    def __getitem__(self, name):
        return getattr(self, name).array.reshape(SHAPES[name])

    def whole_numbers(self):
        return {
            name: np.rint(self[name] * unit).astype("i4" if name == "offsets" else "i2")
            for name, unit in UNITS.items()
        }


class Fitter:
    """AdamW (Loshchilov and Hutter, 2019)."""

    def __init__(self):
        self.weights, self.steps = Weights.first(), 0
        self._slopes, self._means, self._squares = (Weights.zeros() for _ in range(3))
        self._levels = Span.zeros(F32, 2 * SUMS)

    def step(self, examples, rows, rate):
        """Returns the mean squared error."""
        batch = Span.over(Example, np.take(examples, rows))
        error = add_slopes(self.weights, self._slopes, batch, self._levels)
        self.steps += 1
        for name, limit in LIMITS.items():
            parts = (self.weights, self._slopes, self._means, self._squares)
            descend(
                *(getattr(part, name) for part in parts), rate * min(self.steps / 300, 1), limit
            )
        return error / len(rows)


@kernel
def descend(weights, slopes, means, squares, rate, limit):
    for index in range(len(weights)):
        slope, slopes[index] = slopes[index], 0.0
        mean = means[index] = 0.9 * means[index] + 0.1 * slope + 1e-20  # never denormal
        square = squares[index] = 0.998 * squares[index] + 0.002 * slope * slope + 1e-20
        moved = weights[index] - rate * (mean / (math.sqrt(square) + 1e-3) + DECAY * weights[index])
        weights[index] = min(max(moved, -limit), limit)


@kernel
def add_slopes(weights, slopes, examples, levels):
    """The squared error favours level positions; a little cross-entropy keeps won ones in order."""
    errors = 0.0
    for row in range(len(examples)):
        example = examples[row]
        first_output = example.stage * 2 * SUMS
        outputs, output_slopes = weights.outputs[first_output:], slopes.outputs[first_output:]
        odds = weights.offsets[example.stage] + 0.0
        for view in range(2):
            _sum_inputs(weights.inputs, example.features[32 * view :], levels[view * SUMS :])
        for index in range(2 * SUMS):
            level = levels[index] = min(max(levels[index], np.float32(0)), np.float32(1))
            odds = add_in_any_order(odds, level * level * outputs[index])
        score = math.tanh(odds / 2)
        errors += (score - example.label) ** 2
        slope = np.float32((score - example.label) * (1.15 - score * score))
        slopes.offsets[example.stage] += slope
        for index in range(2 * SUMS):
            level = levels[index]
            output_slopes[index] += slope * level * level
            levels[index] = np.float32(2 * (level < 1)) * slope * level * outputs[index]
        for view in range(2):
            _spread(slopes.inputs, example.features[32 * view :], levels[view * SUMS :])
    return errors


@kernel
def _sum_inputs(inputs, features, sums):
    for index in range(SUMS):
        sums[index] = inputs[BIAS * SUMS + index]
    for piece in range(32):
        if features[piece] == BIAS:
            break
        row = inputs[features[piece] * SUMS :]
        for index in range(SUMS):
            sums[index] += row[index]


@kernel
def _spread(input_slopes, features, sum_slopes):
    for piece in range(33):
        feature = features[piece] if piece < 32 else BIAS
        row = input_slopes[feature * SUMS :]
        for index in range(SUMS):
            row[index] += sum_slopes[index]
        if feature == BIAS:
            break
