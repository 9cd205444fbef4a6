"""The replay buffer: the examples of recent generations, kept on disk as well."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from plyward_engine.games.encoding import Encoding
from plyward_engine.games.game import Game
from plyward_engine.learn.cohort import Harvest, example_type
from plyward_engine.native import U8, Span

_LEAST_GENERATIONS, _MOST_GENERATIONS = 2, 8
_PATTERN_MEMORY = 0.8
_USUAL_CHANCE, _ASSUMED_OFFERS = 0.02, 10


class Replay:
    def __init__(self, encoding: Encoding, folder: Path, held_out: Sequence[Game] = ()) -> None:
        """No position of `held_out`, nor any symmetric one, is ever kept."""
        self._encoding, self._folder = encoding, folder
        self._generations: dict[int, NDArray[np.void]] = {}
        self._patterns = np.zeros((2, encoding.patterns))
        self._held_out = {stones for state in held_out for stones in self._symmetric_stones(state)}

    def __len__(self) -> int:
        return sum(map(len, self._generations.values()))

    def restore(self, generation: int) -> None:
        """As it was after that generation."""
        for number in self._window(generation):
            with np.load(self._path(number)) as saved:
                self._generations[number], self._patterns = saved["examples"], saved["patterns"]

    def add(self, generation: int, harvests: Sequence[Harvest]) -> int:
        """Returns how many examples it took."""
        examples = np.concatenate([harvest.examples for harvest in harvests])
        if self._held_out:
            examples = examples[[row not in self._held_out for row in _stones(examples["planes"])]]
        self._patterns = _PATTERN_MEMORY * self._patterns + sum(h.patterns for h in harvests)
        np.savez(self._path(generation), examples=examples, patterns=self._patterns)
        self._generations[generation] = examples
        self._generations = {
            number: self._generations[number] for number in self._window(generation)
        }
        self._path(generation - _MOST_GENERATIONS - 1).unlink(missing_ok=True)
        return len(examples)

    def sample(self, random: np.random.Generator, count: int) -> NDArray[np.void]:
        kind, generations = example_type(self._encoding), self._generations.values()
        shares = random.multinomial(count, [len(examples) / len(self) for examples in generations])
        rows = [  # NumPy copies plain bytes much faster than records
            examples.view(f"V{kind.itemsize}")[random.integers(len(examples), size=share)]
            for examples, share in zip(generations, shares, strict=True)
            if share
        ]
        return np.concatenate(rows).view(kind)

    def rollout_weights(self) -> NDArray[np.uint8]:
        offered, chosen = self._patterns
        chances = (chosen + _USUAL_CHANCE * _ASSUMED_OFFERS) / (offered + _ASSUMED_OFFERS)
        weights: NDArray[np.uint8] = np.rint(255 * chances).astype(np.uint8)
        return weights

    def _window(self, generation: int) -> range:
        """It widens as the network settles."""
        width = min(_LEAST_GENERATIONS + generation // 4, _MOST_GENERATIONS)
        return range(max(generation - width, 0) + 1, generation + 1)

    def _path(self, generation: int) -> Path:
        return self._folder / f"examples-{generation}.npz"

    def _symmetric_stones(self, state: Game) -> list[bytes]:
        planes = Span.zeros(U8, self._encoding.planes * self._encoding.cells)
        state.encode(planes)
        board = planes.array.reshape(self._encoding.planes, -1)
        return _stones(np.array([board[:, view[:-1]] for view in self._encoding.views]))


def _stones(planes: NDArray[np.uint8]) -> list[bytes]:
    packed = np.packbits(planes[:, :2].reshape(len(planes), -1), 1)
    stones: list[bytes] = packed.view(f"V{packed.shape[1]}").ravel().tolist()
    return stones
