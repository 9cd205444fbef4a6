"""Network files, and running them.

A network is an ONNX model. It takes `planes`, as bytes [position, plane, row, column], and gives
`answers` [position, slots + 1]: a logit for each slot, and then the mover's value from -1 to 1.
"""

import base64
import functools
import importlib
import os
import re
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plyward_engine.errors import InputError, quoted
from plyward_engine.games.encoding import Encoding
from plyward_engine.games.game import Game
from plyward_engine.sources import digest

FORMAT = "1"
LARGEST_BYTES = 256 << 20

_CHECKSUM = re.compile(rb"plyward-checksum-([0-9a-f]{32})")
BLANK_CHECKSUM = "plyward-checksum-" + 32 * "0"
_NOTHING = zlib.compress(b"")


@dataclass(frozen=True, eq=False)
class Network:
    name: str
    identity: str
    """A hash of the file."""
    game: str
    board: str
    """The encoding that it was made for, in words."""
    model: bytes = field(repr=False)
    rollout_weights: NDArray[np.uint8] = field(repr=False)
    """By pattern: how often such a move is played, in 256ths."""

    @staticmethod
    def read(path: Path) -> "Network":
        with path.open("rb") as stream:
            return Network.parse(path.stem, stream.read(LARGEST_BYTES + 1))

    @staticmethod
    def parse(name: str, model: bytes) -> "Network":
        try:
            about = _describe(model)
            weights = zlib.decompress(
                base64.b64decode(about.get("rollout_weights", "")) or _NOTHING
            )
        except (ValueError, zlib.error) as fault:
            raise InputError("network", f"{quoted(name)} {fault}") from None
        return Network(
            name, digest(model), about["game"], about["board"], model, np.frombuffer(weights, "u1")
        )

    def suits(self, state: Game) -> bool:
        return (self.game, self.board) == (state.NAME, str(state.encoding()))

    def check(self, state: Game) -> None:
        """Raise InputError unless it can judge this position."""
        encoding, name = state.encoding(), quoted(self.name)
        if not (encoding and self.suits(state)):
            wanted = f"{state.NAME} ({encoding})" if encoding else state.NAME
            raise InputError("network", f"{name} is for {self.game} ({self.board}), not {wanted}")
        session = self.session
        shapes = [port.shape[1:] for port in (*session.get_inputs(), *session.get_outputs())]
        expected = [[encoding.planes, encoding.height, encoding.width], [encoding.slots + 1]]
        if shapes != expected or len(self.rollout_weights) not in (0, encoding.patterns):
            raise InputError("network", f"{name} does not fit the game's encoding, {expected}")

    @property
    def session(self) -> Any:
        return _session(self)

    def judge(self, encoding: Encoding, planes: NDArray[np.uint8]) -> NDArray[np.float32]:
        boards = planes.reshape(len(planes), encoding.planes, encoding.height, encoding.width)
        answers: NDArray[np.float32] = self.session.run(None, {"planes": boards})[0]
        if not np.isfinite(answers).all():
            raise ArithmeticError(f"the network {self.name!r} gave a value that is no number")
        return answers

    def __hash__(self) -> int:
        return hash(self.identity)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Network) and self.identity == other.identity


def sealed(model: bytes) -> bytes:
    """With its checksum filled in, if it has a place for one."""
    blank = _CHECKSUM.sub(BLANK_CHECKSUM.encode(), model)
    return _CHECKSUM.sub(f"plyward-checksum-{digest(blank)}".encode(), model)


def _describe(model: bytes) -> dict[str, str]:
    if len(model) > LARGEST_BYTES:
        raise ValueError(f"is larger than the limit of {LARGEST_BYTES >> 20} MiB")
    if sealed(model) != model:
        raise ValueError("is damaged: its checksum is wrong")
    try:
        about: dict[str, str] = _open(model).get_modelmeta().custom_metadata_map
    except Exception as fault:  # ONNX Runtime's errors have no common class
        raise ValueError(f"is damaged, or is no ONNX file: {str(fault)[-80:]}") from None
    if missing := {"plyward_format", "game", "board"} - about.keys():
        raise ValueError(f"is no Plyward network: its metadata has no {min(missing)!r}")
    if about["plyward_format"] != FORMAT:
        raise ValueError(f"has format {quoted(about['plyward_format'])}; this reads only {FORMAT}")
    return about


@functools.lru_cache(16)
def _session(network: Network) -> Any:
    return _open(network.model)


@functools.cache
def load_runtime() -> Any:
    """Unless told before it is loaded, ONNX Runtime sends reports to its makers."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    return importlib.import_module("onnxruntime")


def _open(model: bytes) -> Any:
    onnxruntime = load_runtime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4  # a worker has one core
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
