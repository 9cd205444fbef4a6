"""Finds a PGN game's start and main line with python-chess, which is GPL and so an extra."""

import io
from typing import Any

from plyward_engine.errors import quoted
from plyward_engine.games.chess.fen import INITIAL

_STANDARD = ("", "standard", "chess", "classical", "normal", "from position")


def read_pgn(text: str, number: int) -> tuple[str, list[str]]:
    """The FEN and the moves of the game of this number, counted from 1."""
    try:
        import chess.pgn
    except ImportError:
        raise ValueError("reading PGN needs the extra: pip install 'plyward[pgn]'") from None

    class MainLine(chess.pgn.BaseVisitor[None]):
        """Takes moves down as written, so that Plyward's rules judge them."""

        def visit_header(self, tagname: str, tagvalue: str) -> None:
            tags[tagname.lower()] = tagvalue

        def begin_variation(self) -> Any:
            return chess.pgn.SKIP

        def begin_parse_san(self, board: Any, san: str) -> None:
            moves.append(san)

        def handle_error(self, error: Exception) -> None:
            pass

        def result(self) -> None:
            pass

    file = io.StringIO(text, newline=None)
    for _ in range(number):
        tags: dict[str, str] = {}
        moves: list[str] = []
        while not (tags or moves):  # a title above the game is neither
            before = file.tell()
            chess.pgn.read_game(file, Visitor=MainLine)
            if file.tell() == before:
                raise ValueError(f"is neither a FEN nor a PGN with a game {number}")
    if (variant := tags.get("variant", "")).lower() not in _STANDARD:
        raise ValueError(f"the variant {quoted(variant)} is not supported")
    return tags.get("fen", INITIAL), moves
