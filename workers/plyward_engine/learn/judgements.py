"""A worker's memory of what networks have said."""

import cachetools
import numpy as np
from numpy.typing import NDArray

from plyward_engine.games.game import Game
from plyward_engine.learn.network import Network
from plyward_engine.search.puct import Judge

_BYTES = 48 << 20


class Judgements:
    """Serves transpositions, and the next search of the same game."""

    def __init__(self) -> None:
        self._known = cachetools.LRUCache[bytes, bytes](
            _BYTES, lambda answer: 4 * len(answer) + 300
        )

    def judge(self, network: Network, state: Game, variant: int) -> Judge:
        """`variant` picks the symmetry that the network looks through."""
        encoding = state.encoding()
        assert encoding
        variant %= len(encoding.views)
        view, prefix = encoding.views[variant], f"{network.identity}{variant}".encode()
        order, known = np.append(view.argsort(), encoding.slots), self._known

        def judge(planes: NDArray[np.uint8]) -> NDArray[np.float32]:
            keys = [prefix + position.tobytes() for position in planes]
            answers = [known.get(key, b"") for key in keys]
            if missing := [row for row, answer in enumerate(answers) if not answer]:
                fresh = network.judge(encoding, planes[missing].take(view[:-1], 2)).take(order, 1)
                for row, answer in zip(missing, fresh, strict=True):
                    answers[row] = known[keys[row]] = answer.tobytes()
            return np.frombuffer(b"".join(answers), np.float32)

        return judge
