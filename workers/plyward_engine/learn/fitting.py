"""Fits a network to examples with JAX, on a GPU if there is one."""

import functools
import math
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
from numpy.typing import NDArray

from plyward_engine.errors import InputError, quoted
from plyward_engine.learn.architecture import Shape
from plyward_engine.learn.network import Network
from plyward_engine.learn.saving import Weights, weights_of
from plyward_engine.search.puct import Judge

_MATRIX_RATE, _OTHER_RATE = 0.012, 0.002
_DECAY = 0.03
_WARMING_STEPS = 50
_ENDING_WEIGHT = 1.0


def has_gpu() -> bool:
    return bool(jax.default_backend() == "gpu")


class Fitter:
    """Muon (Jordan and others, 2024) moves the tower's matrices, and Adam the rest."""

    def __init__(self, shape: Shape, seed: int) -> None:
        layers = _JaxLayers({}, np.random.default_rng(seed))
        encoding, self._shape = shape.encoding, shape
        blank = jnp.zeros((1, encoding.planes, encoding.cells))
        jax.eval_shape(functools.partial(_forward, shape, layers), blank)
        self.state: Any = layers.weights, _optimiser().init(layers.weights), np.int32(0)

    def adopt(self, network: Network) -> None:
        """Go on from its weights."""
        weights = weights_of(network)
        if jax.tree.map(np.shape, weights) != jax.tree.map(np.shape, self.weights):
            size = f"{self._shape.blocks} blocks of {self._shape.channels} channels"
            raise InputError("start", f"{quoted(network.name)} was not trained with {size}")
        self.state = weights, *self.state[1:]

    @property
    def weights(self) -> Weights:
        weights: Weights = jax.device_get(self.state[0])
        return weights

    def step(self, examples: NDArray[np.void], view: NDArray[np.int64], pace: float) -> Any:
        """One batch, seen through a symmetry. Gives the policy's loss and the value's, lazily."""
        batch = {name: np.ascontiguousarray(examples[name]) for name in examples.dtype.names or ()}
        self.state, losses = _step(self._shape, self.state, batch, view, pace)
        return losses


def gpu_judge(shape: Shape, network: Network, size: int) -> Judge:
    """For batches of up to `size`. All are made that large, so that it compiles once."""
    weights = jax.device_put(weights_of(network))

    def judge(planes: NDArray[np.uint8]) -> NDArray[np.float32]:
        padded = np.zeros((size, *planes.shape[1:]), np.uint8)
        padded[: len(planes)] = planes
        return np.asarray(_answers(shape, weights, padded))[: len(planes)]

    return judge


class _JaxLayers:
    """Channels come last. Given a `random`, it makes the weights as it meets them."""

    def __init__(self, weights: Weights, random: np.random.Generator | None = None) -> None:
        self.weights, self._random = weights, random

    def convolve(self, name: str, features: Any, channels: int, side: int, gain: float = 1) -> Any:
        inputs = side * side * features.shape[-1]
        filters = self._weight(name, (inputs, channels), gain * math.sqrt(2 / inputs))
        filters, layout = filters.reshape(side, side, -1, channels), ("NHWC", "HWIO", "NHWC")
        sums = jax.lax.conv_general_dilated(features, filters, (1, 1), "SAME", None, None, layout)
        return sums + self._weight(f"{name}.bias", (channels,), 0)

    def mark_cells(self, name: str, features: Any) -> Any:
        return features + self._weight(name, features.shape[1:], 0)

    def add(self, first: Any, second: Any) -> Any:
        return first + second

    def rectify(self, features: Any) -> Any:
        return jax.nn.relu(features)

    def pool(self, features: Any) -> Any:
        return features.mean((1, 2), keepdims=True)

    def _weight(self, name: str, shape: tuple[int, ...], spread: float) -> Any:
        if self._random:
            self.weights[name] = self._random.normal(0, spread, shape).astype(np.float32)
        return jnp.asarray(self.weights[name], _working_type())


def _working_type() -> Any:
    return jnp.bfloat16 if has_gpu() else jnp.float32


def _forward(shape: Shape, layers: _JaxLayers, planes: Any) -> tuple[Any, Any, Any]:
    """The policy's logits, the value's, and the ending."""
    count, encoding = len(planes), shape.encoding
    boards = planes.transpose(0, 2, 1).reshape(count, encoding.height, encoding.width, -1)
    outputs = shape.forward(layers, boards.astype(_working_type()))
    cells, passing, value, ending = (part.reshape(count, -1).astype("f4") for part in outputs)
    return jnp.hstack([cells, passing]), value[:, 0], ending


@functools.partial(jax.jit, static_argnums=0)
def _answers(shape: Shape, weights: Weights, planes: Any) -> Any:
    logits, value, _ = _forward(shape, _JaxLayers(weights), planes)
    return jnp.column_stack([logits, jnp.tanh(value)])


@functools.cache
def _optimiser() -> Any:
    def kinds(weights: Weights) -> dict[str, str]:
        def is_inner(name: str, values: Any) -> bool:
            return bool(values.ndim == 2 and values.shape[1] > 1 and name != "stem")

        return {name: "muon" if is_inner(name, x) else "adam" for name, x in weights.items()}

    matrices = optax.contrib.muon(_MATRIX_RATE, weight_decay=_DECAY)
    choice = optax.partition({"muon": matrices, "adam": optax.adam(_OTHER_RATE, b2=0.99)}, kinds)
    return optax.chain(optax.clip_by_global_norm(2.0), choice)


@functools.partial(jax.jit, static_argnums=0)
def _step(shape: Shape, state: Any, batch: Any, view: Any, pace: float) -> tuple[Any, Any]:
    def loss(weights: Weights) -> tuple[Any, Any]:
        logits, value, ending = _forward(
            shape, _JaxLayers(weights), batch["planes"][..., view[:-1]]
        )
        policy, chance = batch["policy"][:, view].astype("f4"), (1 + batch["value"]) / 2
        on_policy = optax.softmax_cross_entropy(logits, policy).mean()
        on_value = optax.sigmoid_binary_cross_entropy(2 * value, chance).mean()
        owned = (1 + batch["ending"][:, view[:-1]].astype("f4")) / 2
        on_ending = optax.sigmoid_binary_cross_entropy(2 * ending, owned).mean()
        return on_policy + on_value + _ENDING_WEIGHT * on_ending, jnp.array([on_policy, on_value])

    weights, memory, steps = state
    slopes, losses = jax.grad(loss, has_aux=True)(weights)
    changes, memory = _optimiser().update(slopes, memory, weights)
    pace = pace * jnp.minimum((steps + 1) / _WARMING_STEPS, 1)
    weights = jax.tree.map(lambda weight, change: weight + pace * change, weights, changes)
    return (weights, memory, steps + 1), losses
