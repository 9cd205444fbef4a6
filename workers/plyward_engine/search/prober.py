"""Alpha-beta probes as steps that can pause."""

import functools
from collections.abc import Sequence

from plyward_engine.games.game import Game
from plyward_engine.games.hints import Selection
from plyward_engine.games.position import after, legal_moves
from plyward_engine.games.values import DEEPEST, WIN
from plyward_engine.native import I16, Span
from plyward_engine.resumable import UNLIMITED, Steps
from plyward_engine.search.errand import FOLLOW, PROBE, PROVE, RESUME, Errand
from plyward_engine.search.negamax import Negamax
from plyward_engine.search.table import Table
from plyward_engine.sources import content_digest, source_digest

_NO_MOVES = Span.zeros(I16, 0)


@functools.cache
def table_version(game: type[Game]) -> str:
    """Changes with anything that could change what a table entry of this game means."""
    return content_digest(game.__module__)[:8] + source_digest(__name__)[:8]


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
        self.errand = Errand()
        self.pause_at = 0

    def probe(
        self, state: Game, depth: int, alpha: int, beta: int, skipped: Sequence[int] = ()
    ) -> Steps[tuple[int, int]]:
        """The fail-soft value and, if it is above alpha, the move that reached it."""
        self.errand.depth, self.errand.alpha, self.errand.beta = depth, alpha, beta
        return self._run(state, PROBE, skipped)

    def prove(
        self, state: Game, skipped: Sequence[int] = (), most: int = WIN
    ) -> Steps[tuple[int, int]]:
        """The exact value, and a move that reaches it. With moves skipped, it is at most `most`."""
        self.errand.most = most
        return self._run(state, PROVE, skipped)

    def value(self, state: Game) -> int:
        """The exact value of an unfinished game, without a pause."""
        self.errand.skipped = _NO_MOVES
        self.errand.run(self.kernel, state, PROVE, UNLIMITED)
        return self.errand.value

    def line(self, root: Game, move: int, value: int, depth: int) -> Steps[tuple[int, ...]]:
        """Follow a move with replies that each keep its value. The table makes this cheap."""
        if self.kernel.is_selective:  # its values do not repeat exactly
            return self._remembered_line(root, move, depth)
        errand = self.errand
        errand.move, errand.value, errand.depth = move, value, depth
        yield from self._run(root, FOLLOW, ())
        return tuple(errand.line[: errand.length])

    def _remembered_line(self, root: Game, move: int, depth: int) -> tuple[int, ...]:
        line, state = [move], after(root, move)
        while len(line) < depth:
            move = self.kernel.remembered_move(state, depth - len(line))
            if move not in legal_moves(state):
                break
            line.append(move)
            state.play(move)
        return tuple(line)

    def _run(self, state: Game, task: int, skipped: Sequence[int]) -> Steps[tuple[int, int]]:
        errand = self.errand
        errand.skipped = Span.of(I16, skipped) if skipped else _NO_MOVES
        while not errand.run(self.kernel, state, task, self.pause_at):
            task = RESUME
            yield
        return errand.value, errand.move

    def take_findings(self) -> bytes:
        count, self.kernel.finding_count = self.kernel.finding_count, 0
        return self.kernel.findings.array[:count].tobytes()
