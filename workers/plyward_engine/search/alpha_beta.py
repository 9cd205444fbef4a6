"""Alpha-beta: which probes to make, and what they add up to.

Two searches take turns on one table. Iterative deepening always has a move ready. Where the
game's length is bounded, a prover goes straight for the exact value with null windows, which
is many times cheaper than deepening to the end.
"""

import functools
import itertools
from collections.abc import Iterator, Sequence

from plyward_engine.games.game import Game
from plyward_engine.games.position import after, legal_moves
from plyward_engine.games.values import (
    DEEPEST,
    DRAW,
    UNDECIDED,
    WIN,
    delayed,
    is_decisive,
    plies_to_end,
)
from plyward_engine.native import I16, Span
from plyward_engine.resumable import Search, Steps, StopReason
from plyward_engine.search.analysis import Analysis, Candidate, Evaluation, glance
from plyward_engine.search.negamax import Negamax
from plyward_engine.search.table import TO_THE_END, Table, unpack
from plyward_engine.sources import source_digest

# Nodes in a turn. The prover gets most: deepening loses about two plies by it.
_PROVING_TURN = 14_000
_DEEPENING_TURN = 2_000

_NO_MOVES = Span.zeros(I16, 0)


def table_version(game: type[Game]) -> str:
    """Changes with anything that could change what a table entry of this game means."""
    return source_digest(game.__module__)[:8] + source_digest(__name__)[:8]


class _Prober:
    """Makes probes that pause whenever the kernel's node count reaches `pause_at`."""

    def __init__(self, root: Game, table: Table, variant: int, foresight: bool) -> None:
        self.kernel = Negamax.create(type(root), min(root.plies_left(), DEEPEST), table)
        self.kernel.salt = int(table_version(type(root)), 16) >> 1
        self.kernel.variant = variant
        self.kernel.foresight = foresight
        self.pause_at = 0
        self.table_changed = False

    def probe(
        self, state: Game, depth: int, alpha: int, beta: int, skipped: Sequence[int] = ()
    ) -> Steps[tuple[int, int]]:
        """The fail-soft value, and the move that reached it."""
        left_out = Span.of(I16, skipped) if skipped else _NO_MOVES
        self.kernel.begin(state, left_out, depth, alpha, beta)
        while (value := self.kernel.resume(self.pause_at, self.table_changed)) == UNDECIDED:
            self.table_changed = False
            yield
        return value, self.kernel.frames.at(0).best_move

    def line(self, root: Game, move: int, value: int, depth: int) -> Steps[tuple[int, ...]]:
        """Follow a move with replies that each keep its value. The table makes this cheap."""
        line, state = [move], after(root, move)
        while len(line) < depth and state.result() == UNDECIDED:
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


class AlphaBeta(Search[Analysis]):
    """Finds the `top_k` best moves of `root`, with their values and lines.

    Given a `depth` and an empty table, the values are exactly minimax's at that depth.
    Searches that exchange findings should each have their own `variant`.
    """

    def __init__(
        self,
        root: Game,
        table: Table,
        iteration_limit: int,
        *,
        top_k: int = 1,
        depth: int | None = None,
        variant: int = 0,
    ) -> None:
        self._root, self._table = root, table
        self._moves = legal_moves(root)
        self._top_k = min(top_k, len(self._moves))
        self._horizon = root.plies_left()
        self._depth_limit = min(depth or DEEPEST, self._horizon)
        self._can_prove = depth is None and self._horizon <= DEEPEST
        self._new_prober = functools.partial(_Prober, root, table, variant, depth is None)
        self._probers: list[_Prober] = []
        self._estimate = Analysis(())
        self._proven: list[Candidate] = []
        super().__init__(iteration_limit)

    @property
    def iterations(self) -> int:
        return sum(prober.kernel.nodes for prober in self._probers)

    def report(self) -> Analysis:
        if self._is_solved():
            return Analysis(tuple(self._proven), self._horizon)
        proven_moves = {candidate.move for candidate in self._proven}
        estimated = self._estimate.candidates or glance(self._root).candidates
        rest = [candidate for candidate in estimated if candidate.move not in proven_moves]
        return Analysis((*self._proven, *rest)[: self._top_k], self._estimate.depth)

    def take_findings(self) -> bytes:
        return b"".join(prober.take_findings() for prober in self._probers)

    def absorb(self, findings: bytes) -> None:
        self._table.store_all(unpack(findings))
        for prober in self._probers:
            prober.table_changed = True

    def _reason_at_limit(self, limit: StopReason) -> StopReason:
        return StopReason.SOLVED if self._is_solved() else limit  # only a line was unfinished

    def _is_solved(self) -> bool:
        return len(self._proven) == self._top_k and self._proven[-1].evaluation.is_exact

    def _run(self) -> Steps[StopReason]:
        for prober, steps, nodes in self._turns():
            turn_ends = prober.kernel.nodes + nodes
            while prober.kernel.nodes < turn_ends:
                if self.iterations >= self._pause_at:
                    yield
                allowed = prober.kernel.nodes + self._pause_at - self.iterations
                prober.pause_at = min(turn_ends, allowed)
                try:
                    next(steps)
                except StopIteration:
                    return self._reason_at_limit(StopReason.DEPTH)
        raise AssertionError("the turns never end")

    def _turns(self) -> Iterator[tuple[_Prober, Steps[None], int]]:
        turns = []
        if self._can_prove:
            self._probers.append(prover := self._new_prober())
            proving = self._prove(prover)
            turns.append((prover, proving, _PROVING_TURN))
            yield prover, proving, min(_PROVING_TURN, self.iteration_limit // 2)
        self._probers.append(deepener := self._new_prober())
        yield from itertools.cycle([(deepener, self._deepen(deepener), _DEEPENING_TURN), *turns])

    def _deepen(self, prober: _Prober) -> Steps[None]:
        for depth in range(1, self._depth_limit + 1):
            ranked: list[Candidate] = []
            while len(ranked) < self._top_k:
                skipped = [candidate.move for candidate in ranked]
                value, move = yield from prober.probe(self._root, depth, -WIN, WIN, skipped)
                line = yield from prober.line(self._root, move, value, depth)
                ranked.append(Candidate(line, Evaluation.at_depth(self._root, value, depth)))
            self._estimate = Analysis(tuple(ranked), depth)
            if all(candidate.evaluation.is_exact for candidate in ranked):
                self._proven = ranked
                return

    def _prove(self, prober: _Prober) -> Steps[None]:
        """For each of the top moves, narrow the range of its value until one value is left."""
        exact: list[Candidate] = []
        _, most = self._root.bounds()
        while len(exact) < self._top_k:
            skipped = [candidate.move for candidate in exact]
            least, best_move = -WIN, None
            while least < most:
                test = _next_test(least, most, self._horizon)
                value, move = yield from prober.probe(
                    self._root, TO_THE_END, test - 1, test, skipped
                )
                if value < test:
                    most = value
                    continue
                least, best_move = value, move
                if value > DRAW:
                    win = Evaluation.proven(self._root, value, exact_distance=False)
                    self._proven = [*exact, Candidate((move,), win)]
            assert best_move is not None
            evaluation = Evaluation.proven(self._root, least)
            self._proven = [*exact, Candidate((best_move,), evaluation)]
            line = yield from prober.line(self._root, best_move, least, TO_THE_END)
            self._proven = exact = [*exact, Candidate(line, evaluation)]


def _next_test(least: int, most: int, horizon: int) -> int:
    """A value in (least, most] to test for.

    Results are put on a ladder with the draw at 0 and the quickest win on top. This is bisection,
    except that quick results are tested first: they need only a shallow search.
    """

    def rung(value: int) -> int:
        height = horizon + 1 - plies_to_end(value) if is_decisive(value) else 0
        return height if value > 0 else -height

    low, high = rung(least), rung(most)
    middle = (low + high + 1) // 2
    middle = max(middle, (high + 1) // 2) if middle > 0 else min(middle, (low + 2) // 2)
    distance = horizon + 1 - abs(middle)
    return DRAW if middle == 0 else WIN - distance if middle > 0 else distance - WIN
