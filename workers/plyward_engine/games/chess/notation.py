"""Chess moves as text: UCI out, and UCI or SAN in."""

import re

from plyward_engine.games.chess.attacks import KING, LETTERS, PAWN
from plyward_engine.games.chess.board import Board
from plyward_engine.games.squares import NAMES
from plyward_engine.native import I16, Span

_CASTLING = re.compile(r"[O0]-?[O0](-?[O0])?", re.IGNORECASE)
_UCI = re.compile(r"([a-h][1-8])([a-h][1-8])([nbrq]?)")
_SAN = re.compile(r"([PNBRQKnrqk]?)([a-h]?)([1-8]?)[-x:]?([a-h][1-8])=?([NBRQnbrq]?)")


def uci(move: int) -> str:
    return NAMES[move & 63] + NAMES[move >> 6 & 63] + LETTERS[move >> 12].lower().strip(".")


def read_move(board: Board, name: str) -> int:
    listed = Span.zeros(I16, board.MOST_MOVES)
    legal: list[int] = listed.array[: board.legal_moves(listed)].tolist()
    text = name.removesuffix("e.p.").rstrip("+#!? ")
    if castling := _CASTLING.fullmatch(text):
        king = board.king(board.side)
        wanted = king | (king - 2 if castling[1] else king + 2) << 6
        matches = [move for move in legal if move == wanted]
    elif _UCI.fullmatch(text.lower()) and not re.fullmatch(r"B[1-8][a-h][1-8]", text):
        matches = [move for move in legal if uci(move) == text.lower()]
    elif san := _SAN.fullmatch(text):
        matches = [move for move in legal if _fits(board, move, *san.groups())]
    else:
        raise ValueError("write a move in UCI, as e2e4, or in SAN, as Nf3")
    if len(matches) > 1:
        raise ValueError(f"it could be {' or '.join(map(uci, matches))}")
    if not matches:
        raise ValueError("the king is in check" if board.checkers else "no piece can make it")
    return matches[0]


def _fits(
    board: Board, move: int, piece: str, file: str, rank: str, to: str, promotion: str
) -> bool:
    origin, kind = NAMES[move & 63], board.squares[move & 63]
    if piece or not (file and rank):
        if kind != (LETTERS.index(piece.upper()) if piece else PAWN):
            return False
        if kind == PAWN and not file and origin[0] != to[0]:
            return False
    is_castling = kind == KING and abs((move & 63) - (move >> 6 & 63)) == 2
    is_there = file in origin and rank in origin and not is_castling
    return is_there and uci(move)[2:] == to + promotion.lower()
