"""The networks that requests can name: Plyward's own, and the operator's."""

import functools
from collections.abc import Sequence
from pathlib import Path

from plyward_engine.errors import InputError, quoted
from plyward_engine.games.game import Game
from plyward_engine.learn.network import Network

_SHIPPED = Path(__file__).parents[1] / "networks"
STRONGEST = "go9"
"""It beats its game's other searches at equal time."""


class Library:
    def __init__(self, files: Sequence[str | Path] = ()) -> None:
        """A file goes by its name without the ending."""
        self._own = {network.name: network for network in map(Network.read, map(Path, files))}
        if len(self._own) < len(files):
            raise InputError("network", "two files have the same name")

    @property
    def networks(self) -> dict[str, Network]:
        return _shipped() | self._own

    def is_strongest(self, state: Game) -> bool:
        """Whether PUCT with `STRONGEST` is the search to use, if none is named."""
        return bool(state.encoding()) and self.networks[STRONGEST].suits(state)

    def find(self, name: str, state: Game) -> Network:
        """With no name, the last that suits the position. The operator's come last."""
        networks = self.networks
        suitable = [network for network in networks.values() if network.suits(state)]
        network = networks.get(name) if name else next(reversed(suitable), None)
        if not network:
            lack = f"no network {quoted(name)}" if name else "none for this game and these rules"
            known = "; ".join(f"{n.name} for {n.game} ({n.board})" for n in networks.values())
            raise InputError("network", f"there is {lack}; there are {known}")
        network.check(state)
        return network


@functools.cache
def _shipped() -> dict[str, Network]:
    return {path.stem: Network.read(path) for path in sorted(_SHIPPED.glob("*.onnx"))}
