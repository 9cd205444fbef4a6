"""Weights into a network file, and back."""

import base64
import zlib
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from plyward_engine.learn.architecture import Shape
from plyward_engine.learn.network import BLANK_CHECKSUM, FORMAT, Network, sealed

Weights = dict[str, Any]
"""A convolution's are a matrix [row, column and input; output]."""

_OPERATOR_SET, _IR_VERSION = 17, 8


def to_network(
    name: str, game: str, shape: Shape, weights: Weights, rollout_weights: NDArray[np.uint8]
) -> Network:
    encoding, graph = shape.encoding, _Graph(weights)
    cells, passing, value, _ = shape.forward(
        graph, graph.node("Cast", "planes", to=TensorProto.FLOAT)
    )
    parts = [graph.node("Flatten", part) for part in (cells, passing, graph.node("Tanh", value))]
    graph.nodes.append(helper.make_node("Concat", parts, ["answers"], axis=1))
    board: list[str | int] = ["n", encoding.planes, encoding.height, encoding.width]
    ports = (
        [helper.make_tensor_value_info("planes", TensorProto.UINT8, board)],
        [helper.make_tensor_value_info("answers", TensorProto.FLOAT, ["n", encoding.slots + 1])],
    )
    model = helper.make_model(
        helper.make_graph(graph.nodes, "plyward", *ports, graph.constants),
        opset_imports=[helper.make_opsetid("", _OPERATOR_SET)],
        ir_version=_IR_VERSION,
    )
    about = {
        "plyward_format": FORMAT,
        "game": game,
        "board": str(encoding),
        "rollout_weights": base64.b64encode(zlib.compress(rollout_weights.tobytes())).decode(),
        "checksum": BLANK_CHECKSUM,
    }
    helper.set_model_props(model, about)
    return Network.parse(name, sealed(model.SerializeToString()))


def weights_of(network: Network) -> Weights:
    weights = {}
    for constant in onnx.load_from_string(network.model).graph.initializer:
        values = numpy_helper.to_array(constant)
        if values.ndim == 4:
            values = values.transpose(2, 3, 1, 0).reshape(-1, len(values))
        weights[constant.name] = values.transpose(1, 2, 0) if values.ndim == 3 else values
    return weights


class _Graph:
    """`Layers` that write ONNX nodes. Channels come before rows and columns."""

    def __init__(self, weights: Weights) -> None:
        self._weights = {name: np.asarray(values, np.float32) for name, values in weights.items()}
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        self.nodes.append(helper.make_node(operator, inputs, [f"n{len(self.nodes)}"], **attributes))
        return str(self.nodes[-1].output[0])

    def convolve(self, name: str, features: str, channels: int, side: int, gain: float = 1) -> str:
        filters = self._weights[name].reshape(side, side, -1, channels).transpose(3, 2, 0, 1)
        bias = self._constant(f"{name}.bias", self._weights[f"{name}.bias"])
        return self.node(
            "Conv", features, self._constant(name, filters), bias, pads=[side // 2] * 4
        )

    def mark_cells(self, name: str, features: str) -> str:
        return self.add(features, self._constant(name, self._weights[name].transpose(2, 0, 1)))

    def add(self, first: str, second: str) -> str:
        return self.node("Add", first, second)

    def rectify(self, features: str) -> str:
        return self.node("Relu", features)

    def pool(self, features: str) -> str:
        return self.node("GlobalAveragePool", features)

    def _constant(self, name: str, values: NDArray[np.float32]) -> str:
        self.constants.append(numpy_helper.from_array(values, name))
        return name
