"""The order in which alpha-beta tries moves: the table's, tactical ones, the killer, and then
quiet ones by priority and history. Most nodes cut off early, so moves are picked and not sorted."""

from plyward_engine.games.game import Game
from plyward_engine.games.hints import URGENT
from plyward_engine.native import I64, Span, Struct, kernel
from plyward_engine.native.random import draw
from plyward_engine.search.frame import Frame
from plyward_engine.search.history import MOST_CREDIT, History

_CREDIT_A_PLY = 6000
_KILLER, _FROM_TABLE = URGENT - 1, 1 << 31
_VARIED_PLIES = 10

# A ticket is rank << 32 | (511 - index) << 16 | move, and is negated once it has been taken.
_LAST_INDEX = 511


class MoveOrder(Struct):
    tickets: Span[I64]  # `width` for each ply
    history: History
    width: I64
    variant: I64  # unless 0, varies the order, so that workers part ways

    @staticmethod
    def create(plies: int, width: int, *, history: bool) -> "MoveOrder":
        return MoveOrder(Span.zeros(I64, plies * width), History.create(is_used=history), width)

    @kernel
    def enter(self, state: Game, frame: Frame, ply: int, index: int, move: int) -> None:
        rank = state.priority(move) if frame.count > 1 or frame.depth <= 0 else 0
        if self._learns(frame) and rank < URGENT:
            credit = self.history.credit(frame, ply, move, state.gist(move)) + 3 * MOST_CREDIT
            rank = _KILLER if move == frame.killer else min(rank + credit, _KILLER)
        rank = _FROM_TABLE - 1 if move == frame.best_move else rank
        self.tickets[ply * self.width + index] = rank << 32 | (_LAST_INDEX - index) << 16 | move

    @kernel
    def take_best(self, state: Game, frame: Frame, ply: int) -> None:
        tickets = self.tickets[ply * self.width :]
        if self.variant and ply < _VARIED_PLIES:
            self._vary(frame, tickets)
        best = 0
        for index in range(frame.count):
            best = max(best, tickets[index])
        tickets[_LAST_INDEX - (best >> 16 & _LAST_INDEX)] = -best
        frame.move, frame.is_quiet = best & 0xFFFF, best >> 32 < _KILLER
        frame.repute = 0
        if self._learns(frame) and frame.is_quiet:
            credit = self.history.credit(frame, ply, frame.move, state.gist(frame.move))
            steps = (credit + _CREDIT_A_PLY // 2) // _CREDIT_A_PLY
            frame.repute = min(max(steps, -2), 2) - (frame.may_prune and not frame.is_improving)

    @kernel
    def reward(self, state: Game, frame: Frame, ply: int) -> None:
        """The current move has cut off. If it is quiet, the quiet ones before it lose credit."""
        if not self._learns(frame) or (not frame.is_quiet and state.priority(frame.move) >= URGENT):
            return
        tickets, bonus = self.tickets[ply * self.width :], min(300 * frame.depth - 150, 2400)
        frame.killer = frame.move
        for index in range(frame.count):
            move = -tickets[index] & 0xFFFF
            if tickets[index] < 0 and (move == frame.move or -tickets[index] >> 32 <= _KILLER):
                change = bonus if move == frame.move else -bonus
                self.history.add_credit(frame, ply, move, state.gist(move), change)

    @kernel
    def _learns(self, frame: Frame) -> bool:
        return self.history.is_used() and frame.depth > 0

    @kernel
    def _vary(self, frame: Frame, tickets: Span[I64]) -> None:
        """Once the first moves have failed to cut, probably all must be tried. Workers that go
        through the rest from different ends, or at random, then meet in the middle."""
        if frame.tried == (2 if self.variant == 1 else 1):
            for index in range(frame.count):
                if tickets[index] > 0:
                    scatter = draw(frame.key + index, self.variant) if self.variant > 1 else -1
                    tickets[index] ^= scatter & (_FROM_TABLE - 1) << 32
