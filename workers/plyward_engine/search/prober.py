"""Alpha-beta probes as steps that can pause."""

from collections.abc import Sequence

from plyward_engine.games.game import Game
from plyward_engine.games.hints import Selection
from plyward_engine.games.position import after, legal_moves
from plyward_engine.games.values import DEEPEST, UNDECIDED, WIN, delayed
from plyward_engine.native import I16, Span
from plyward_engine.resumable import Steps
from plyward_engine.search.negamax import Negamax
from plyward_engine.search.table import Table
from plyward_engine.sources import source_digest

_NO_MOVES = Span.zeros(I16, 0)


def table_version(game: type[Game]) -> str:
    """Changes with anything that could change what a table entry of this game means."""
    return source_digest(game.__module__)[:8] + source_digest(__name__)[:8]


class Prober:
    """Its steps pause whenever the kernel's node count reaches `pause_at`."""

    def __init__(
        self, root: Game, table: Table, selection: Selection, *, variant: int, foresight: bool
    ) -> None:
        self.kernel = Negamax.create(type(root), min(root.plies_left(), DEEPEST), table, selection)
        self.kernel.salt = int(table_version(type(root)), 16) >> 1
        self.kernel.foresight = foresight
        # Reductions rest on the order of moves, so a selective search keeps it.
        self.kernel.order.variant = 0 if self.kernel.is_selective else variant
        self.top = self.kernel.frames.at(0)
        self.pause_at = 0
        self.table_changed = False

    def probe(
        self, state: Game, depth: int, alpha: int, beta: int, skipped: Sequence[int] = ()
    ) -> Steps[tuple[int, int]]:
        """The fail-soft value and, if it is above alpha, the move that reached it."""
        left_out = Span.of(I16, skipped) if skipped else _NO_MOVES
        self.kernel.begin(state, left_out, depth, alpha, beta)
        while (value := self.kernel.resume(self.pause_at, self.table_changed)) == UNDECIDED:
            self.table_changed = False
            yield
        return value, self.top.best_move

    def line(self, root: Game, move: int, value: int, depth: int) -> Steps[tuple[int, ...]]:
        """Follow a move with replies that each keep its value. The table makes this cheap."""
        line, state = [move], after(root, move)
        while len(line) < depth and state.result() == UNDECIDED:
            if self.kernel.is_selective:  # its values do not repeat exactly
                self.kernel.begin(state, _NO_MOVES, depth - len(line), -WIN, WIN)
                move = self.top.best_move  # the table's, as nothing is searched yet
                if move not in legal_moves(state):
                    break
            else:
                value = delayed(-value, -1)
                reached, move = yield from self.probe(state, depth - len(line), value - 1, value)
                if reached < value:
                    break
            line.append(move)
            state.play(move)
        return tuple(line)

    def take_findings(self) -> bytes:
        count, self.kernel.finding_count = self.kernel.finding_count, 0
        return self.kernel.findings.array[:count].tobytes()
