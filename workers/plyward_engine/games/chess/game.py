"""Chess as a game to search: the board, with its notation and hints."""

import re
from collections.abc import Sequence
from typing import Self

from plyward_engine.games.chess import evaluation, notation
from plyward_engine.games.chess.annotation import write_pgn
from plyward_engine.games.chess.attacks import KING, LETTERS, PAWN, QUEEN, pawn_attacks
from plyward_engine.games.chess.board import (
    BACK_RANKS,
    CLOCK_IN_KEY,
    DRAWN_CLOCK,
    Board,
    piece_key,
)
from plyward_engine.games.chess.exchange import WORTH, loses_material
from plyward_engine.games.chess.fen import read_fen
from plyward_engine.games.chess.pgn import Record, read_pgn
from plyward_engine.games.hints import URGENT, Moves, Selection
from plyward_engine.games.position import play_named
from plyward_engine.games.records import Note, Ply
from plyward_engine.games.rules import Rules
from plyward_engine.games.squares import FILES
from plyward_engine.games.values import HUNCH, LOSS
from plyward_engine.native import kernel
from plyward_engine.native.random import scramble

_QUIET = 1 << 15
_FEN = re.compile(r"^[ \t]*(?:\w{1,16}/){3}", re.MULTILINE)


def _read_start(start: str, rules: Rules) -> Record:
    number = rules.whole("game", 1, 1, 100_000)
    bare_fen = None if '"]' in start else _FEN.search(start)  # perhaps under a title
    if bare_fen or not start:
        return Record({"FEN": start[bare_fen.start() :]} if bare_fen else {})
    return read_pgn(start, number)


class Chess(Board):
    NAME = "chess"
    MOST_MOVES = 256
    NOTATION = (
        "A move is UCI (e2e4) or SAN (Nf3). A start is a FEN or a PGN; "
        "the rule `game` picks one of a PGN's games."
    )
    PLAYERS = ("White", "Black")
    EVALUATION_SCALE = 96.0  # from tools/calibrate_chess.py
    LONGEST_PROOF = DRAWN_CLOCK - CLOCK_IN_KEY

    @classmethod
    def set_up(cls, start: str, rules: Rules) -> Self:
        return cls.set_up_record(start, rules, None)

    @classmethod
    def set_up_record(cls, start: str, rules: Rules, plies: list[Ply] | None) -> Self:
        board, record = cls(), _read_start(start, rules)
        read_fen(board, record.fen)
        for index, name in enumerate(record.moves):
            play_named(board, name, index + 1, plies)
        return board

    def annotate(self, start: str, rules: Rules, notes: Sequence[Note]) -> str:
        return write_pgn(_read_start(start, rules), notes)

    def rows(self) -> list[str]:
        letters = [LETTERS[kind] for kind in self.squares]
        cells = [
            cell.lower() if self.colours[1] >> at & 1 else cell for at, cell in enumerate(letters)
        ]
        return ["".join(cells[first : first + 8]) for first in range(56, -1, -8)]

    def labels(self) -> tuple[list[str], list[str]]:
        return list(FILES), list("87654321")

    def player(self) -> int:
        return self.side

    def move_name(self, move: int) -> str:
        return notation.uci(move)

    def written_move(self, move: int) -> str:
        return notation.san(self, move)

    def read_move(self, name: str) -> int:
        return notation.read_move(self, name)

    def may_play_on(self) -> bool:
        return self.result() != LOSS

    def estimated_score(self, value: int) -> float:
        """Centipawns, so that a knight in the opening is about 300."""
        return float(min(max(2 * value, -HUNCH), HUNCH))

    def proven_score(self, value: int, *, is_exact: bool) -> float | None:
        """30,000 less the plies to the quickest mate found."""
        return float(value)

    def selection(self) -> Selection:
        return Selection(
            quiescence_plies=16, null_move=True, reductions=True, history=True, futility_margin=90
        )

    @kernel
    def evaluate(self) -> int:
        return evaluation.evaluate(self)

    @kernel
    def priority(self, move: int) -> int:
        """Captures that lose nothing come first, the dearest victim by the cheapest piece."""
        origin, target = move & 63, move >> 6 & 63
        kind, taken = self.squares[origin], self.squares[target]
        if move >> 12:
            return URGENT + 16 * (WORTH[QUEEN] + WORTH[taken]) if move >> 12 == QUEEN else 0
        if taken or (kind == PAWN and 1 << target == self.en_passant):
            is_sound = kind <= taken or kind == PAWN or not loses_material(self, origin, target)
            return URGENT + 16 * WORTH[taken] + KING - kind if is_sound else _QUIET
        guarded = pawn_attacks(self.pieces(1 - self.side, PAWN), 1 - self.side)
        exposure = (guarded >> origin & 1) - (guarded >> target & 1)
        return _QUIET + 4096 * exposure * (kind != PAWN)

    @kernel
    def key_after(self, move: int) -> int:
        origin, target, side = move & 63, move >> 6 & 63, self.side
        kind, pieces = self.squares[origin], self.piece_hash
        pieces ^= piece_key(side, kind, origin) ^ piece_key(side, kind, target)
        pieces ^= piece_key(1 - side, self.squares[target], target)
        return pieces ^ scramble(self.castling | 1 - side << 8)

    @kernel
    def tactical_moves(self, moves: Moves) -> int:
        return self.list_moves(moves, self.colours[1 - self.side], BACK_RANKS)

    @kernel
    def is_threatened(self) -> bool:
        return self.checkers != 0

    @kernel
    def likes_to_move(self) -> bool:
        """With only pawns, zugzwang is common."""
        return self.colours[self.side] & ~(self.kinds[PAWN] | self.kinds[KING]) != 0

    @kernel
    def skip_turn(self) -> None:
        self.side, self.remembered = 1 - self.side, 0
        self.begin_turn(0)

    @kernel
    def plies_since_repeat(self) -> int:
        return self.repeat_distance

    @kernel
    def is_reckless(self, move: int) -> bool:
        return loses_material(self, move & 63, move >> 6 & 63)

    @kernel
    def gist(self, move: int) -> int:
        """The piece and its target."""
        return 64 * self.squares[move & 63] + (move >> 6 & 63)

    @kernel
    def structure(self) -> int:
        return scramble(scramble(self.pieces(0, PAWN)) ^ self.pieces(1, PAWN))
