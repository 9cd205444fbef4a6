"""Chess moves as text, in UCI and SAN."""

import re

from plyward_engine.games.chess.attacks import KING, LETTERS, PAWN
from plyward_engine.games.chess.board import Board
from plyward_engine.games.position import after
from plyward_engine.games.squares import NAMES
from plyward_engine.games.values import LOSS
from plyward_engine.native import I16, Span

_CASTLING = re.compile(r"[O0]-?[O0](-?[O0])?", re.IGNORECASE)
_UCI = re.compile(r"([a-h][1-8])([a-h][1-8])([nbrq]?)")
_SAN = re.compile(r"([PNBRQKnrqk]?)([a-h]?)([1-8]?)[-x:]?([a-h][1-8])=?([NBRQnbrq]?)")


def uci(move: int) -> str:
    return NAMES[move & 63] + NAMES[move >> 6 & 63] + LETTERS[move >> 12].lower().strip(".")


def san(board: Board, move: int) -> str:
    origin, target, following = move & 63, move >> 6 & 63, after(board, move)
    kind, check = board.squares[origin], "#" if following.result() == LOSS else "+"
    check *= bool(following.checkers)
    if kind == KING and abs(origin - target) == 2:
        return ("O-O" if target > origin else "O-O-O") + check
    file, rank = NAMES[origin][0], NAMES[origin][1]
    if kind == PAWN:
        promotion = f"={LETTERS[move >> 12]}" * (move >> 12 > 0)
        return f"{file}x" * (file != NAMES[target][0]) + NAMES[target] + promotion + check
    rivals = [other & 63 for other in _legal(board) if other >> 6 == target and other != move]
    others = [NAMES[square] for square in rivals if board.squares[square] == kind]
    mark = next(
        mark for mark in ("", file, rank, file + rank) if not any(mark in at for at in others)
    )
    return LETTERS[kind] + mark + "x" * bool(board.squares[target]) + NAMES[target] + check


def _legal(board: Board) -> list[int]:
    """Also where a draw could be claimed."""
    listed = Span.zeros(I16, board.MOST_MOVES)
    legal: list[int] = listed.array[: board.legal_moves(listed)].tolist()
    return legal


def read_move(board: Board, name: str) -> int:
    legal, text = _legal(board), name.removesuffix("e.p.").rstrip("+#!? ")
    if castling := _CASTLING.fullmatch(text):
        king = board.king(board.side)
        wanted = king | (king - 2 if castling[1] else king + 2) << 6
        matches = [move for move in legal if move == wanted]
    elif _UCI.fullmatch(text.lower()) and not re.fullmatch(r"B[1-8][a-h][1-8]", text):
        matches = [move for move in legal if uci(move) == text.lower()]
    elif written := _SAN.fullmatch(text):
        matches = [move for move in legal if _fits(board, move, *written.groups())]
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
