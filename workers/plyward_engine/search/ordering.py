"""The order in which alpha-beta tries moves: the table's, tactical ones, the killer, and then
quiet ones by priority and history. Most nodes cut off early, so moves are picked and not sorted."""

from plyward_engine.games.hints import URGENT
from plyward_engine.native import I16, I32, I64, Span, Struct, kernel
from plyward_engine.native.random import draw
from plyward_engine.search.frame import Frame

_MOVE_NUMBERS = 1 << 15
_MOST_HISTORY = 1 << 14
_KILLER, _FROM_TABLE = URGENT - 1, 1 << 31
_VARIED_PLIES = 10

# A ticket is rank << 32 | (511 - index) << 16 | move, and is negated once it has been taken.
_LAST_INDEX = 511


class MoveOrder(Struct):
    tickets: Span[I64]  # `width` for each ply
    history: Span[I32]  # [side, move]; empty if unused
    answers: Span[I16]  # by move: the last quiet reply that cut off
    width: I64
    variant: I64  # unless 0, varies the order, so that workers part ways

    @staticmethod
    def create(plies: int, width: int, *, history: bool) -> "MoveOrder":
        scores = Span.zeros(I32, 2 * _MOVE_NUMBERS * history)
        answers = Span.zeros(I16, _MOVE_NUMBERS * history)
        return MoveOrder(Span.zeros(I64, plies * width), scores, answers, width)

    @kernel
    def enter(self, frame: Frame, ply: int, index: int, move: int, priority: int) -> None:
        rank = priority
        if len(self.history) and priority < URGENT and frame.depth > 0:
            learned = self.history[(ply & 1) * _MOVE_NUMBERS + move] + _MOST_HISTORY
            learned += _MOST_HISTORY * (move == self.answers[frame.answer_slot])
            rank = _KILLER if move == frame.killer else min(priority + learned, _KILLER)
        rank = _FROM_TABLE - 1 if move == frame.best_move else rank
        self.tickets[ply * self.width + index] = rank << 32 | (_LAST_INDEX - index) << 16 | move

    @kernel
    def take_best(self, frame: Frame, ply: int) -> None:
        tickets = self.tickets[ply * self.width :]
        if self.variant and ply < _VARIED_PLIES:
            self._vary(frame, tickets)
        best = 0
        for index in range(frame.count):
            best = max(best, tickets[index])
        tickets[_LAST_INDEX - (best >> 16 & _LAST_INDEX)] = -best
        frame.move, frame.is_quiet = best & 0xFFFF, best >> 32 < _KILLER
        frame.repute = 0
        if len(self.history) and frame.depth > 0:
            score = self.history[(ply & 1) * _MOVE_NUMBERS + frame.move]
            frame.repute = (score > _MOST_HISTORY // 4) - (score < -_MOST_HISTORY // 8)

    @kernel
    def reward(self, frame: Frame, ply: int) -> None:
        """The current move has cut off. If it is quiet, the quiet ones before it lose credit."""
        if not len(self.history) or frame.depth <= 0:
            return
        tickets, scores = (
            self.tickets[ply * self.width :],
            self.history[(ply & 1) * _MOVE_NUMBERS :],
        )
        bonus = min(200 * frame.depth - 100, _MOST_HISTORY // 8)
        is_quiet = frame.is_quiet or frame.move == frame.killer
        if is_quiet:
            frame.killer = self.answers[frame.answer_slot] = frame.move
        for index in range(frame.count):
            if tickets[index] < 0:
                move = -tickets[index] & 0xFFFF
                change = bonus if move == frame.move else -bonus * is_quiet
                scores[move] += change - scores[move] * abs(change) // _MOST_HISTORY

    @kernel
    def _vary(self, frame: Frame, tickets: Span[I64]) -> None:
        """Once the first moves have failed to cut, probably all must be tried. Workers that go
        through the rest from different ends, or at random, then meet in the middle."""
        if frame.tried == (2 if self.variant == 1 else 1):
            for index in range(frame.count):
                if tickets[index] > 0:
                    scatter = draw(frame.key + index, self.variant) if self.variant > 1 else -1
                    tickets[index] ^= scatter & (_FROM_TABLE - 1) << 32
