"""The network: a residual tower with pooling, and heads for policy and value (Wu, 2019).

It is written once, over `Layers`. Fitting gives those in JAX, and saving gives them in ONNX.
"""

from dataclasses import dataclass
from typing import Any, Protocol

from plyward_engine.games.encoding import Encoding

_HEAD_CHANNELS = 32
_POOLING_EVERY = 3


class Layers(Protocol):
    """A layer's weights go by its name."""

    def convolve(self, name: str, features: Any, channels: int, side: int, gain: float = 1) -> Any:
        """With a bias. `gain` scales its first weights."""

    def mark_cells(self, name: str, features: Any) -> Any:
        """Add a bias for each cell, which tells where it is."""

    def add(self, first: Any, second: Any) -> Any: ...
    def rectify(self, features: Any) -> Any: ...
    def pool(self, features: Any) -> Any:
        """The mean over the board."""


@dataclass(frozen=True)
class Shape:
    encoding: Encoding
    blocks: int
    channels: int

    def forward(self, layers: Layers, planes: Any) -> tuple[Any, Any, Any, Any]:
        """Logits for the cells and for a pass, the value's logit, and who ends up on each cell."""
        convolve, rectify, width = layers.convolve, layers.rectify, self.channels
        trunk = rectify(layers.mark_cells("cells", convolve("stem", planes, width, 3)))
        for block in range(self.blocks):
            inner = rectify(convolve(f"{block}a", trunk, width, 3))
            if block % _POOLING_EVERY == 1:
                inner = layers.add(inner, convolve(f"{block}p", layers.pool(inner), width, 1))
            trunk = rectify(layers.add(trunk, convolve(f"{block}b", inner, width, 3, 0.2)))
        head = rectify(convolve("head", trunk, 2 * _HEAD_CHANNELS, 1))
        summary = rectify(convolve("summary", layers.pool(head), 2 * _HEAD_CHANNELS, 1))
        return (
            convolve("policy", head, 1, 1, 0.1),
            convolve("pass", summary, 1, 1, 0.1),
            convolve("value", summary, 1, 1, 0.1),
            convolve("ending", head, 1, 1, 0.1),
        )
