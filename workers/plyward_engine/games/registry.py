"""The games that can be searched: Plyward's own, and those of installed plug-ins."""

import functools
from collections.abc import Sequence
from importlib.metadata import EntryPoint, entry_points

from plyward_engine.errors import InputError, quoted
from plyward_engine.games.game import Game

PLUG_IN_GROUP = "plyward.games"

_OWN = {
    "chess": "chess.game:Chess",
    "connect4": "connect4:ConnectFour",
    "go": "go.game:Go",
    "gomoku": "mnk.game:Gomoku",
    "mnk": "mnk.game:Mnk",
    "othello": "othello.game:Othello",
    "tictactoe": "mnk.game:TicTacToe",
}


@functools.cache
def _sources() -> dict[str, EntryPoint]:
    own = [EntryPoint(name, f"{__package__}.{path}", PLUG_IN_GROUP) for name, path in _OWN.items()]
    return {source.name: source for source in [*entry_points(group=PLUG_IN_GROUP), *own]}


def game_names() -> list[str]:
    return sorted(_sources())


@functools.cache
def _load(name: str) -> type[Game]:
    game: type[Game] = _sources()[name].load()
    return game


def find_game(name: str, offered: Sequence[str] | None = None) -> type[Game]:
    """A game's module is imported only when it is first asked for."""
    offered = game_names() if offered is None else offered
    if name.strip().lower() not in offered:
        cause = f"unknown game {quoted(name)}; choose from {', '.join(offered)}"
        raise InputError("position.game", cause)
    return _load(name.strip().lower())
