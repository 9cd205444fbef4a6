"""The games that can be searched."""

from plyward_engine.errors import InputError, quoted
from plyward_engine.games.connect4 import ConnectFour
from plyward_engine.games.game import Game
from plyward_engine.games.tictactoe import TicTacToe

GAMES: dict[str, type[Game]] = {game.NAME: game for game in (ConnectFour, TicTacToe)}


def find_game(name: str) -> type[Game]:
    try:
        return GAMES[name.strip().lower()]
    except KeyError:
        cause = f"unknown game {quoted(name)}; choose from {', '.join(GAMES)}"
        raise InputError("position.game", cause) from None
