"""The rules of chess. A move is origin | target << 6 | promotion << 12; castling is the king's."""

from typing import Annotated, Self

import numpy as np

from plyward_engine.games.chess.attacks import (
    BISHOP,
    KING,
    KNIGHT,
    NOTHING,
    PAWN,
    QUEEN,
    ROOK,
    beside,
    between,
    bishop_attacks,
    forward,
    king_attacks,
    knight_attacks,
    left_of,
    pawn_attacks,
    piece_attacks,
    right_of,
    rook_attacks,
    towards,
)
from plyward_engine.games.chess.network import Sight
from plyward_engine.games.game import Game
from plyward_engine.games.hints import Moves, Rollout
from plyward_engine.games.squares import bitboard
from plyward_engine.games.values import DRAW, LOSS, UNDECIDED
from plyward_engine.native import I16, I64, U8, Span, kernel, subroutine
from plyward_engine.native.bits import lowest_one, without_lowest
from plyward_engine.native.copying import copy_up_to
from plyward_engine.native.random import scramble

DRAWN_CLOCK = 100
CLOCK_IN_KEY = 50
"""From here on, positions with different clocks are kept apart."""

BACK_RANKS = bitboard([*range(8), *range(56, 64)])
CASTLING_ROOKS = {"K": 7, "Q": 0, "k": 63, "q": 56}

_HISTORY = 128
_MIDDLE_RANKS = (bitboard(range(24, 32)), bitboard(range(32, 40)))  # where double steps land
LIGHT_SQUARES = bitboard(square for square in range(64) if (square + square // 8) % 2)
_PIECE_KEYS = np.random.RandomState(0).randint(-(2**63), 2**63 - 1, 1024, np.int64)


class Board(Game):
    sight: Sight  # the evaluation's; the rules never touch it
    colours: Annotated[Span[I64], 2]
    kinds: Annotated[Span[I64], 7]  # by kind, of both colours
    side: I64
    castling: I64  # the rooks that may still castle
    en_passant: I64  # the square, as a bitboard, and only if the capture is legal
    checkers: I64
    pinned: I64  # of the side to move
    piece_hash: I64
    identity: I64  # equal for positions that count as repeated
    repeated: I64  # stands for the set of positions in `history` that have stood twice
    clock: I16
    remembered: I16  # how much of `history` is in use
    repeats: I16  # how often this position has stood before
    repeat_distance: I16
    no_room: Annotated[Moves, 0]
    squares: Annotated[Span[U8], 64]  # the kind on each
    history: Annotated[Span[I64], _HISTORY]  # identities since the last capture or pawn move

    @kernel
    def legal_moves(self, moves: Moves) -> int:
        return self.list_moves(moves, -1, -1)

    @subroutine
    def play(self, move: int) -> None:
        origin, target, promotion = move & 63, move >> 6 & 63, move >> 12
        side, kind, taken = self.side, self.squares[origin], self.squares[target]
        if kind == PAWN or taken:
            self.clock = self.remembered = self.repeated = 0
        else:
            self.history[self.remembered % _HISTORY] = self.identity
            self.remembered += 1
            self.clock += 1
        if taken:
            self.toggle(1 - side, taken, target)
        self.toggle(side, kind, origin)
        self.toggle(side, promotion or kind, target)
        if kind == PAWN and 1 << target == self.en_passant:
            self.toggle(1 - side, PAWN, target ^ 8)
        if kind == KING:
            self.castling &= ~(0xFF << 56 * side)
            if abs(target - origin) == 2:
                self.toggle(side, ROOK, origin + 3 if target > origin else origin - 4)
                self.toggle(side, ROOK, (origin + target) // 2)
        self.castling &= ~(1 << origin | 1 << target)
        self.side = 1 - side
        self.begin_turn(1 << (target ^ 8) if kind == PAWN and origin ^ target == 16 else 0)

    @kernel
    def result(self) -> int:
        """A threefold repetition and the fifty-move rule end the game without a claim."""
        if not self._can_move():
            return LOSS if self.checkers else DRAW
        return DRAW if self._is_drawn() else UNDECIDED

    @kernel
    def random_rollout(self, rollout: Rollout) -> int:
        """Lists each position's moves once, where asking for its `result` too might twice."""
        mated = LOSS
        while True:
            count = self.legal_moves(rollout.scratch)
            if not count or self._is_drawn():
                return mated if self.checkers and not count else DRAW
            self.play(rollout.scratch[rollout.random.below(count)])
            mated = -mated

    @kernel
    def key(self) -> int:
        return self.identity ^ self.repeated ^ (self.clock if self.clock >= CLOCK_IN_KEY else 0)

    @kernel
    def copy_from(self, other: Self) -> None:
        copy_up_to(self, other, other.history[min(other.remembered, _HISTORY) :])

    @kernel
    def pieces(self, colour: int, kind: int) -> int:
        return self.colours[colour] & self.kinds[kind]

    @kernel
    def occupied(self) -> int:
        return self.colours[0] | self.colours[1]

    @kernel
    def king(self, colour: int) -> int:
        return lowest_one(self.pieces(colour, KING))

    @kernel
    def toggle(self, colour: int, kind: int, square: int) -> None:
        """Put a piece on an empty square, or take it off again."""
        self.colours[colour] ^= 1 << square
        self.kinds[kind] ^= 1 << square
        self.squares[square] ^= kind
        self.piece_hash ^= piece_key(colour, kind, square)

    @subroutine
    def attackers(self, square: int, colour: int, occupied: int) -> int:
        kinds = self.kinds
        return (self.colours[colour] & occupied) & (
            pawn_attacks(1 << square, 1 - colour) & kinds[PAWN]
            | knight_attacks(square) & kinds[KNIGHT]
            | king_attacks(square) & kinds[KING]
            | bishop_attacks(square, occupied) & (kinds[BISHOP] | kinds[QUEEN])
            | rook_attacks(square, occupied) & (kinds[ROOK] | kinds[QUEEN])
        )

    @subroutine
    def begin_turn(self, skipped_square: int) -> None:
        """Work out what follows from the pieces. A pawn may just have skipped a square."""
        side, kinds, king = self.side, self.kinds, self.king(self.side)
        theirs = self.colours[1 - side]
        leapers = pawn_attacks(1 << king, side) & kinds[PAWN] | knight_attacks(king) & kinds[KNIGHT]
        self.checkers, self.pinned = theirs & leapers, 0
        snipers = theirs & (
            bishop_attacks(king, theirs) & (kinds[BISHOP] | kinds[QUEEN])
            | rook_attacks(king, theirs) & (kinds[ROOK] | kinds[QUEEN])
        )
        while snipers:
            shields = between(king, lowest_one(snipers)) & self.colours[side]
            self.checkers |= 0 if shields else 1 << lowest_one(snipers)
            self.pinned |= 0 if without_lowest(shields) else shields
            snipers = without_lowest(snipers)
        self.en_passant = skipped_square
        if skipped_square and not self._en_passant_pawns():
            self.en_passant = 0
        self.identity = self.piece_hash ^ scramble(self.castling | self.en_passant | side << 8)

        self.repeats = self.repeat_distance = 0
        for distance in range(4, min(self.remembered, DRAWN_CLOCK) + 1, 2):
            if self.history[(self.remembered - distance) % _HISTORY] == self.identity:
                self.repeats += 1
                self.repeat_distance = self.repeat_distance or distance
        if self.repeats == 1:
            self.repeated ^= scramble(self.identity)

    @subroutine
    def list_moves(self, moves: Moves, targets: int, push_targets: int) -> int:
        """The legal moves to `targets`, and pawn pushes to `push_targets`. All are counted, even
        if `moves` has no room for them."""
        side, occupied, king = self.side, self.occupied(), self.king(self.side)
        own = self.colours[side]
        count = self._list_king_moves(moves, targets & ~own)
        if without_lowest(self.checkers):
            return count
        allowed = (
            between(king, lowest_one(self.checkers)) | self.checkers if self.checkers else ~own
        )

        for kind in range(KNIGHT, KING):
            pieces = own & self.kinds[kind]
            while pieces:
                origin, pieces = lowest_one(pieces), without_lowest(pieces)
                reach = piece_attacks(kind, origin, occupied) & allowed & targets
                reach &= towards(king, origin) if self.pinned >> origin & 1 else -1
                while reach:
                    count = _add(moves, count, origin | lowest_one(reach) << 6)
                    reach = without_lowest(reach)

        pawns, ahead = own & self.kinds[PAWN], -8 if side else 8
        pushes = forward(pawns, side) & ~occupied
        double_steps = forward(pushes, side) & ~occupied & _MIDDLE_RANKS[side]
        count = self._list_pawn_moves(moves, count, pushes & allowed & push_targets, ahead)
        count = self._list_pawn_moves(
            moves, count, double_steps & allowed & push_targets, 2 * ahead
        )
        prey = self.colours[1 - side] & allowed
        count = self._list_pawn_moves(moves, count, left_of(forward(pawns, side)) & prey, ahead - 1)
        count = self._list_pawn_moves(
            moves, count, right_of(forward(pawns, side)) & prey, ahead + 1
        )
        pawns = self._en_passant_pawns() if self.en_passant else 0
        while pawns:
            count = _add(moves, count, lowest_one(pawns) | lowest_one(self.en_passant) << 6)
            pawns = without_lowest(pawns)
        return count

    @kernel
    def _list_king_moves(self, moves: Moves, targets: int) -> int:
        king, count = self.king(self.side), 0
        reach = king_attacks(king) & targets
        safe = ~self._guarded_squares() if reach else 0
        reach &= safe
        rooks = 0 if self.checkers else self.castling & self.colours[self.side]
        while rooks:
            rook, rooks = lowest_one(rooks), without_lowest(rooks)
            step = 1 if rook > king else -1
            if reach >> king + step & 1 and not between(king, rook) & self.occupied():
                reach |= 1 << king + 2 * step & safe
        while reach:
            count, reach = _add(moves, count, king | lowest_one(reach) << 6), without_lowest(reach)
        return count

    @kernel
    def _guarded_squares(self) -> int:
        """Where the king of the side to move would be in check."""
        them, occupied = 1 - self.side, self.occupied() ^ self.pieces(self.side, KING)
        squares = pawn_attacks(self.pieces(them, PAWN), them) | king_attacks(self.king(them))
        for kind in range(KNIGHT, KING):
            pieces = self.pieces(them, kind)
            while pieces:
                squares |= piece_attacks(kind, lowest_one(pieces), occupied)
                pieces = without_lowest(pieces)
        return squares

    @kernel
    def _list_pawn_moves(self, moves: Moves, count: int, targets: int, step: int) -> int:
        while targets:
            target, targets = lowest_one(targets), without_lowest(targets)
            origin = target - step
            if (
                self.pinned >> origin & 1
                and not towards(self.king(self.side), origin) >> target & 1
            ):
                continue
            if BACK_RANKS >> target & 1:
                for promotion in range(KNIGHT, KING):
                    count = _add(moves, count, origin | target << 6 | promotion << 12)
            else:
                count = _add(moves, count, origin | target << 6)
        return count

    @kernel
    def _en_passant_pawns(self) -> int:
        """Two pawns leave the rank at once, so the capture is simply tried."""
        side, legal = self.side, 0
        victim = forward(self.en_passant, 1 - side)
        pawns = beside(victim) & self.pieces(side, PAWN)
        while pawns:
            pawn, pawns = 1 << lowest_one(pawns), without_lowest(pawns)
            occupied = self.occupied() ^ pawn ^ victim ^ self.en_passant
            legal |= 0 if self.attackers(self.king(side), 1 - side, occupied) else pawn
        return legal

    @kernel
    def _can_move(self) -> bool:
        free = self.colours[self.side] & ~self.pinned
        if not self.checkers:
            if forward(free & self.kinds[PAWN], self.side) & ~self.occupied():
                return True
            piece = lowest_one(free & ~(self.kinds[PAWN] | self.kinds[KING]))
            if piece < 64 and piece_attacks(self.squares[piece], piece, -1) & ~self.occupied():
                return True
        return self.list_moves(self.no_room, -1, -1) > 0

    @kernel
    def _is_drawn(self) -> bool:
        return self.clock >= DRAWN_CLOCK or self.repeats >= 2 or self._lacks_material()

    @kernel
    def _lacks_material(self) -> bool:
        kinds = self.kinds
        if kinds[PAWN] | kinds[ROOK] | kinds[QUEEN]:
            return False
        if kinds[KNIGHT]:
            return not without_lowest(kinds[KNIGHT] | kinds[BISHOP])
        return not (kinds[BISHOP] & LIGHT_SQUARES and kinds[BISHOP] & ~LIGHT_SQUARES)


@kernel
def piece_key(colour: int, kind: int, square: int) -> int:
    key: int = _PIECE_KEYS[(colour << 9 | kind << 6 | square) & 1023]
    return key if kind != NOTHING else 0


@kernel
def _add(moves: Moves, count: int, move: int) -> int:
    if count < len(moves):
        moves[count] = move
    return count + 1
