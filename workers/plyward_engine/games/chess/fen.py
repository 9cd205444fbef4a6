"""Reads FEN. Harmless oddities are put right; positions that no game could reach are refused."""

import re

from plyward_engine.errors import quoted
from plyward_engine.games.chess.attacks import (
    BISHOP,
    BLACK,
    KING,
    KNIGHT,
    LETTERS,
    PAWN,
    QUEEN,
    ROOK,
    WHITE,
)
from plyward_engine.games.chess.board import BACK_RANKS, CASTLING_ROOKS, DRAWN_CLOCK, Board
from plyward_engine.games.squares import NAMES, bitboard

INITIAL = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"

_AT_START = {KNIGHT: 2, BISHOP: 2, ROOK: 2, QUEEN: 1}
_COLOURS = ("White", "Black")


def read_fen(board: Board, text: str) -> None:
    """Set up an empty board. Fields after the side to move may be missing, or be EPD's."""
    if sum(line.count("/") >= 7 for line in text.splitlines()) > 1:
        raise ValueError("holds more than one FEN")
    placement, side, castling, skipped, clock, *_ = *text.split(), "", "", "", ""
    if "[" in placement or "~" in placement or placement.count("/") == 8:
        raise ValueError("the variant Crazyhouse is not supported")
    _place_pieces(board, placement)
    if side.lower() not in ("w", "b"):
        raise ValueError(f"the side to move must be w or b, not {quoted(side)}")
    board.side = "wb".index(side.lower())
    _check_pieces(board)
    board.castling = _castling_rooks(board, castling)
    board.clock = min(int(clock[:9]), DRAWN_CLOCK) if clock.isdecimal() else 0
    board.begin_turn(_skipped_square(board, skipped.lower()))


def _place_pieces(board: Board, placement: str) -> None:
    ranks = placement.split("/")
    if len(ranks) != 8:
        raise ValueError(f"a FEN has 8 ranks, separated by '/', but this has {len(ranks)}")
    for rank, written in zip(range(7, -1, -1), ranks, strict=True):
        cells = re.sub(r"[1-9]", lambda digit: "." * int(digit[0]), written)
        if unknown := re.search(r"[^.pnbrqkPNBRQK]", cells):
            raise ValueError(f"rank {rank + 1} holds {quoted(unknown[0])}, which is no piece")
        if len(cells) != 8:
            raise ValueError(f"rank {rank + 1} has {len(cells)} squares instead of 8")
        for file, cell in enumerate(cells):
            if cell != ".":
                board.toggle(int(cell.islower()), LETTERS.index(cell.upper()), 8 * rank + file)


def _check_pieces(board: Board) -> None:
    for colour in (WHITE, BLACK):
        count = [(board.pieces(colour, kind) % 2**64).bit_count() for kind in range(KING + 1)]
        if count[KING] != 1:
            raise ValueError(f"{_COLOURS[colour]} has {count[KING]} kings")
        promoted = sum(max(count[kind] - usual, 0) for kind, usual in _AT_START.items())
        if count[PAWN] + promoted > 8:
            raise ValueError(f"unreachable: {_COLOURS[colour]} has too many pawns or pieces")
    if board.kinds[PAWN] & BACK_RANKS:
        raise ValueError("unreachable: a pawn stands on the first or last rank")
    waiting = 1 - board.side
    if board.attackers(board.king(waiting), board.side, board.occupied()):
        raise ValueError(f"unreachable: {_COLOURS[waiting]} is in check but is not to move")


def _castling_rooks(board: Board, rights: str) -> int:
    if re.search(r"[A-Ha-h]", rights):
        raise ValueError("the variant Chess960 is not supported")
    if not re.fullmatch(r"[KQkq]*|-", rights):
        raise ValueError(f"castling rights are some of KQkq, or '-', not {quoted(rights)}")
    return bitboard(
        square
        for letter, square in CASTLING_ROOKS.items()
        if letter in rights
        and board.king(colour := int(letter.islower())) == 4 + 56 * colour
        and board.pieces(colour, ROOK) >> square & 1
    )


def _skipped_square(board: Board, name: str) -> int:
    if name in ("", "-"):
        return 0
    if name not in NAMES:
        raise ValueError(f"the en passant square {quoted(name)} is no square")
    square = NAMES.index(name)
    has_pawn = (
        square // 8 == 5 - 3 * board.side and board.pieces(1 - board.side, PAWN) >> (square ^ 8) & 1
    )
    is_usable = has_pawn and not (board.squares[square] or board.squares[2 * square - (square ^ 8)])
    return bitboard([square]) if is_usable else 0
