"""Alpha-beta: which probes to make, and what they add up to.

Two searches take turns on one table. Iterative deepening always has a move ready. Beside it, where
the position may be solved, a prover goes straight for the exact value with null windows, which is
many times cheaper than deepening to the end. In other games, once a selective deepening has found
a forced win or loss, a full-width one joins it to find the shortest.
"""

import itertools
import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

from plyward_engine.games.game import Game
from plyward_engine.games.hints import Selection
from plyward_engine.games.position import legal_moves
from plyward_engine.games.values import (
    DEEPEST,
    WIN,
    is_decisive,
)
from plyward_engine.native import Span
from plyward_engine.resumable import Search, Steps, StopReason
from plyward_engine.search.analysis import Analysis, Candidate, Evaluation, glance
from plyward_engine.search.branches import alpha_beta_branches
from plyward_engine.search.errand import Errand
from plyward_engine.search.frame import Verdict
from plyward_engine.search.prober import Prober
from plyward_engine.search.table import TO_THE_END, Table, unpack

# Nodes in a turn. The prover gets most: deepening loses about four plies by it.
_PROVING_TURN = 28_000
_DEEPENING_TURN = 4_000
_FAIR_MOVE_NODES = 40_000
_ASPIRATION_DEPTH = 4
_MOST_VERDICTS = 50_000


@dataclass(frozen=True)
class _Turn:
    prober: Prober
    steps: Steps[None]
    nodes: int


class AlphaBeta(Search[Analysis]):
    """Finds the `top_k` best moves of `root`, with their values and lines.

    Given a `depth` and an empty table, the values are exactly minimax's at that depth, unless the
    game is searched selectively. Searches that exchange findings each need their own `variant`.
    A proof is attempted if the game thinks it costs at most `affordable_nodes`.
    If any moves are `allowed`, no others are considered.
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
        affordable_nodes: float = math.inf,
        allowed: Sequence[int] = (),
        explains: bool = False,
    ) -> None:
        self._root, self._table, self._variant = root, table, variant
        legal = legal_moves(root) if allowed or top_k > 1 else []
        self._allowed, self._barred = allowed, [m for m in legal if allowed and m not in allowed]
        self._top_k = max(min(top_k, len(legal) - len(self._barred)), 1)
        self._explains, self._verdicts = explains, list[tuple[int, ...]]()
        self._horizon = root.plies_left()
        self._depth = depth
        self._can_prove = (
            not (depth or explains)
            and self._horizon <= DEEPEST
            and root.proof_cost() <= affordable_nodes
        )
        self._probers: list[Prober] = []
        self._turns: deque[_Turn] = deque()
        self._estimate = Analysis(())
        self._proven: list[Candidate] = []
        self._exact: list[Candidate] = []  # those of `_proven` that the prover has finished
        self._unfinished: Prober | None = None
        self._guess = 0
        super().__init__(iteration_limit)

    @property
    def iterations(self) -> int:
        return sum(prober.kernel.nodes for prober in self._probers)

    def report(self) -> Analysis:
        tree = alpha_beta_branches(self._root, self._verdicts) if self._explains else ()
        if self._is_solved():
            return Analysis(tuple(self._proven), self._estimate.depth, tree=tree)
        estimated = self._estimate.candidates or glance(self._root).among(self._allowed).candidates
        ranked: dict[int, Candidate] = {}
        for candidate in (*self._proven, *self._newly_best(), *estimated):
            ranked.setdefault(candidate.move, candidate)
        return Analysis(tuple(ranked.values())[: self._top_k], self._estimate.depth, tree=tree)

    def take_findings(self) -> bytes:
        return b"".join(prober.take_findings() for prober in self._probers)

    def absorb(self, findings: bytes) -> None:
        self._table.store_all(unpack(findings))
        for prober in self._probers:
            prober.errand.table_changed = True

    def stop(self, reason: StopReason) -> None:
        super().stop(reason)
        self._turns.clear()

    def _reason_at_limit(self, limit: StopReason) -> StopReason:
        return StopReason.SOLVED if self._is_solved() else limit  # only a line was unfinished

    def _is_solved(self) -> bool:
        return len(self._proven) == self._top_k and self._proven[-1].evaluation.is_exact

    def _newly_best(self) -> list[Candidate]:
        """A move that the unfinished depth has already found better than the last one's best."""
        top = self._unfinished.top if self._unfinished else None
        if not top or top.best <= top.alpha or top.best_move == self._estimate.candidates[0].move:
            return []
        return [Candidate((top.best_move,), Evaluation.at_depth(self._root, top.best, 0))]

    def _new_prober(self, selection: Selection) -> Prober:
        foresight = not (self._depth or self._explains) or any(bytes(self._root.selection()))
        prober = Prober(
            self._root, self._table, selection, variant=self._variant, foresight=foresight
        )
        if self._explains and not self._probers:
            prober.kernel.verdicts = Span.zeros(Verdict, _MOST_VERDICTS)
        self._probers.append(prober)
        return prober

    def _run(self) -> Steps[StopReason]:
        if self._can_prove:
            prover = self._new_prober(Selection())
            self._turns.append(_Turn(prover, self._prove(prover), _PROVING_TURN))
            if (
                yield from self._take(self._turns[0], min(_PROVING_TURN, self.iteration_limit // 2))
            ):
                return StopReason.SOLVED
        deepener = self._new_prober(self._root.selection())
        self._turns.appendleft(_Turn(deepener, self._deepen(deepener), _DEEPENING_TURN))
        while self._turns:
            turn = self._turns.popleft()
            if not (yield from self._take(turn, self._share(turn))):
                self._turns.append(turn)
            elif self._is_solved() or (self._depth and turn.prober is deepener):
                break
        return self._reason_at_limit(StopReason.DEPTH)

    def _share(self, turn: _Turn) -> int:
        """Beside a prover, deepening slows once it has a fair move, and stops for a proven one."""
        if not self._can_prove or turn.nodes == _PROVING_TURN:
            return turn.nodes
        if len(self._proven) == self._top_k:
            return 0
        return turn.nodes if turn.prober.kernel.nodes < _FAIR_MOVE_NODES else turn.nodes // 3

    def _take(self, turn: _Turn, nodes: int) -> Steps[bool]:
        """Returns whether the turn's steps came to their end."""
        kernel = turn.prober.kernel
        turn_ends = kernel.nodes + nodes
        while kernel.nodes < turn_ends:
            if self.iterations >= self._pause_at:
                yield
            turn.prober.pause_at = min(turn_ends, kernel.nodes + self._pause_at - self.iterations)
            try:
                next(turn.steps)
            except StopIteration:
                return True
            self._note_any_win(turn.prober.errand)
        return False

    def _deepen(self, prober: Prober) -> Steps[None]:
        for depth in self._depths():
            ranked = yield from self._best_moves(prober, depth, self._top_k)
            self._estimate = Analysis(tuple(ranked), depth)
            if all(candidate.evaluation.is_exact for candidate in ranked):
                self._proven = ranked
                return
            decided = len(list(itertools.takewhile(lambda move: move.evaluation.outcome, ranked)))
            if decided and prober.kernel.is_selective and len(self._probers) == 1:
                checker = self._new_prober(Selection())
                self._turns.append(
                    _Turn(checker, self._find_shortest(checker, decided), _PROVING_TURN)
                )

    def _find_shortest(self, prober: Prober, count: int) -> Steps[None]:
        for depth in self._depths():
            ranked = yield from self._best_moves(prober, depth, count)
            if all(candidate.evaluation.is_exact for candidate in ranked):
                self._proven = ranked
                return

    def _depths(self) -> range:
        return range(1, min(self._depth or DEEPEST, DEEPEST, self._horizon) + 1)

    def _best_moves(self, prober: Prober, depth: int, count: int) -> Steps[list[Candidate]]:
        ranked: list[Candidate] = []
        while len(ranked) < count:
            if prober.kernel.is_selective and not ranked:
                value, move = yield from self._aspire(prober, depth)
            else:
                skipped = [*self._barred, *(candidate.move for candidate in ranked)]
                value, move = yield from prober.probe(self._root, depth, -WIN, WIN, skipped)
            if prober.kernel.verdict_count and not ranked:
                self._verdicts = prober.kernel.verdicts.array[
                    : prober.kernel.verdict_count
                ].tolist()
            evaluation = self._read(prober, value, depth)
            line = yield from prober.line(self._root, move, value, depth)
            ranked.append(Candidate(line, evaluation))
        # A selective probe can find a later move better than the one before.
        return sorted(ranked, key=lambda candidate: -candidate.evaluation.win_probability)

    def _read(self, prober: Prober, value: int, depth: int) -> Evaluation:
        if not prober.kernel.is_selective or depth == self._horizon:
            return Evaluation.at_depth(self._root, value, depth)
        if not prober.kernel.has_guessed:  # every line ended the game
            return Evaluation.proven(self._root, value)
        return Evaluation.at_depth(self._root, value, 1)

    def _aspire(self, prober: Prober, depth: int) -> Steps[tuple[int, int]]:
        """Probe a narrow window around the last depth's value, and widen it until it holds."""
        is_steady = depth >= _ASPIRATION_DEPTH and not is_decisive(self._guess)
        width = int(self._root.EVALUATION_SCALE / 8) + 1 if is_steady else 2 * WIN + 1
        alpha, beta = self._guess - width, self._guess + width
        self._unfinished = prober if depth > 1 else None
        while True:
            value, move = yield from prober.probe(
                self._root, depth, max(alpha, -WIN), min(beta, WIN), self._barred
            )
            if alpha < value < beta:
                self._unfinished, self._guess = None, value
                return value, move
            width *= 3
            alpha, beta = (value - width, beta) if value <= alpha else (alpha, value + width)

    def _prove(self, prober: Prober) -> Steps[None]:
        """For each of the top moves, narrow the range of its value until one value is left."""
        value = WIN
        while len(self._exact) < self._top_k:
            skipped = [*self._barred, *(candidate.move for candidate in self._exact)]
            value, move = yield from prober.prove(self._root, skipped, value)
            evaluation = Evaluation.proven(self._root, value)
            self._proven = [*self._exact, Candidate((move,), evaluation)]
            line = yield from prober.line(self._root, move, value, TO_THE_END)
            self._proven = self._exact = [*self._exact, Candidate(line, evaluation)]

    def _note_any_win(self, errand: Errand) -> None:
        """A proof knows a winning move long before it knows the quickest."""
        if errand.has_won and not self._is_solved():
            win = Evaluation.proven(self._root, errand.value, is_exact=False)
            self._proven = [*self._exact, Candidate((errand.move,), win)]
