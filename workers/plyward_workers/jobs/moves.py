"""Jobs that look for the best move."""

import contextlib
import dataclasses
import functools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from plyward_engine.games.position import Position, after
from plyward_engine.learn.judgements import Judgements
from plyward_engine.resumable import Report, Search
from plyward_engine.search.alpha_beta import AlphaBeta
from plyward_engine.search.analysis import Analysis
from plyward_engine.search.book import with_book_move
from plyward_engine.search.final_move import FinalMove, MoveTally, choose, pool
from plyward_engine.search.forest import Forest
from plyward_engine.search.mcts import Mcts, MctsOptions
from plyward_engine.search.minimax import Minimax
from plyward_engine.search.prober import table_version
from plyward_engine.search.puct import Puct
from plyward_engine.search.table import costliest
from plyward_workers.jobs.job import Cargo, Job, Part
from plyward_workers.workspace import Workspace

_MOST_ALPHA_BETA_PARTS = 8
"""More would mostly repeat each other's work."""
_NODES_A_SECOND = 50e6
"""Generous, because a proof's cost is only guessed."""

# Table entries are stored in a block under the position that was searched. A smaller block goes
# under the next positions of the best line, for requests that give a board and no history.
_KEPT_ENTRIES = 8192
_KEPT_ENTRIES_AHEAD = 1024
_PLIES_AHEAD = 2
PLIES_BACK = 4


@dataclass(frozen=True)
class MoveJob(Job[Report, Analysis]):
    position: Position
    allowed: tuple[int, ...]
    """The moves to consider, if not all."""
    explains: bool

    @property
    def kernels(self) -> str:
        return f"{self.position.state.NAME} {type(self).__name__.removesuffix('Job')}"


@dataclass(frozen=True)
class MinimaxJob(MoveJob[Analysis]):
    @property
    def most_parts(self) -> int:
        return 1

    @contextlib.contextmanager
    def start(self, part: Part, workspace: Workspace) -> Iterator[Search[Analysis]]:
        budget = self.settings.budget
        hurried = bool(budget.seconds or budget.iterations)
        yield Minimax(self.position.state, budget.iteration_limit, budget.depth, hurried=hurried)

    def merge(self, reports: Sequence[Analysis]) -> Analysis:
        return reports[0].among(self.allowed)


@dataclass(frozen=True)
class AlphaBetaJob(MoveJob[Analysis]):
    """Every part searches the whole tree, in its own order, and they trade table entries."""

    top_k: int = 1
    use_book: bool = False

    @property
    def most_parts(self) -> int:
        settings = self.settings
        alone = settings.is_reproducible or not (self.is_open_ended or settings.parallelism)
        return 1 if alone or self.explains else _MOST_ALPHA_BETA_PARTS

    @property
    def _starts_afresh(self) -> bool:
        """Entries from other searches would change what a seed or a depth gives."""
        return self.settings.is_reproducible or bool(self.settings.budget.depth) or self.explains

    @contextlib.contextmanager
    def start(self, part: Part, workspace: Workspace) -> Iterator[Search[Analysis]]:
        budget = self.settings.budget
        fresh = self._starts_afresh
        yield AlphaBeta(
            self.position.state,
            workspace.empty_table(budget.expected_iterations) if fresh else workspace.table,
            self._iteration_limit(part),
            top_k=self.top_k,
            depth=budget.depth,
            variant=part.index,
            allowed=self.allowed,
            explains=self.explains,
            affordable_nodes=min(
                budget.iteration_limit, _NODES_A_SECOND * (budget.seconds or math.inf)
            ),
        )

    def merge(self, reports: Sequence[Analysis]) -> Analysis:
        def certainty(analysis: Analysis) -> tuple[int, ...]:
            evaluations = [candidate.evaluation for candidate in analysis.candidates]
            exact = sum(evaluation.is_exact for evaluation in evaluations)
            return exact, evaluations[0].outcome is not None, analysis.depth

        best = max(reports, key=certainty)
        return with_book_move(self.position.state, best) if self.use_book else best

    def findings_sources(self) -> list[str]:
        if self._starts_afresh:
            return []
        key = self.position.state.key()
        searched = (*self.position.earlier_keys[-PLIES_BACK:], key)
        return [self._block("ahead", key), *(self._block("at", key) for key in searched)]

    def findings_to_keep(
        self, stored: Mapping[str, bytes], found: bytes, result: Analysis
    ) -> dict[str, bytes]:
        state = self.position.state
        own = self._block("at", state.key())
        kept = costliest(stored.get(own, b"") + found, _KEPT_ENTRIES)
        blocks = {own: kept}
        for move in result.candidates[0].line[:_PLIES_AHEAD]:
            state = after(state, move)
            blocks[self._block("ahead", state.key())] = costliest(kept, _KEPT_ENTRIES_AHEAD)
        return blocks

    def _block(self, relation: str, key: int) -> str:
        game = type(self.position.state)
        return f"table:{game.NAME}:{table_version(game)}:{relation}:{key:x}"


@dataclass(frozen=True)
class MctsJob(MoveJob[tuple[MoveTally, ...]]):
    """Every part grows its own tree, and their root statistics are pooled."""

    options: MctsOptions

    def __post_init__(self) -> None:
        self.settings.budget.refuse_depth_alone("Monte Carlo search")

    @property
    def most_parts(self) -> int:
        # A tree can tell only whether its own statistics agree.
        alone = self.options.final_move is FinalMove.MAX_ROBUST and not self.settings.parallelism
        return 1 if alone or self.explains else super().most_parts

    @contextlib.contextmanager
    def start(self, part: Part, workspace: Workspace) -> Iterator[Search[tuple[MoveTally, ...]]]:
        with workspace.borrow(Forest) as forest, self._kind(part, workspace) as kind:
            yield kind(
                self.position.state,
                forest,
                self.options,
                self._stream(part.index),
                self._iteration_limit(part),
                reuse=not (self.settings.is_reproducible or self.explains),
                allowed=self.allowed,
                explains=self.explains,
            )

    @contextlib.contextmanager
    def _kind(self, part: Part, workspace: Workspace) -> Iterator[Callable[..., Mcts]]:
        yield Mcts

    def merge(self, reports: Sequence[tuple[MoveTally, ...]]) -> Analysis:
        return choose(self.position.state, pool(reports), self.options.final_move)


@dataclass(frozen=True)
class PuctJob(MctsJob):
    """Each part looks at the board through another symmetry, so that the trees differ."""

    ITERATIONS_A_SECOND = 2e3

    network: Cargo

    @property
    def cargo(self) -> Cargo:
        return self.network

    def carrying(self, cargo: Cargo) -> Self:
        return dataclasses.replace(self, network=cargo)

    @property
    def most_parts(self) -> int:
        """Shallow trees add up to less than a deep one, so a fixed amount of work is not split."""
        encoding = self.position.state.encoding()
        may_split = self.is_open_ended or self.settings.parallelism
        return min(len(encoding.views), super().most_parts) if encoding and may_split else 1

    @contextlib.contextmanager
    def _kind(self, part: Part, workspace: Workspace) -> Iterator[Callable[..., Mcts]]:
        network = self.network.content
        with workspace.borrow(Judgements) as judgements:
            known = Judgements() if self.settings.is_reproducible else judgements
            judge = known.judge(network, self.position.state, part.index)
            yield functools.partial(Puct, judge, network.rollout_weights)
