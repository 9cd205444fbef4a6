"""What a game search reports."""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace

from plyward_engine.games import values
from plyward_engine.games.game import Game
from plyward_engine.games.position import after, legal_moves


@dataclass(frozen=True)
class Evaluation:
    """Always for the side to move at the root."""

    win_probability: float
    score: float | None = None
    outcome: int | None = None
    """1, 0 or -1, once a win, draw or loss is proven."""
    plies_to_end: int | None = None
    is_exact: bool = False
    """No further search can change it."""

    @staticmethod
    def proven(root: Game, value: int, *, is_exact: bool = True) -> "Evaluation":
        """Unless `is_exact`, the winner may be able to win sooner, or by more."""
        if value == values.DRAW:
            return Evaluation(0.5, 0.0, 0, None, True)
        score, won = root.proven_score(value, is_exact=is_exact), value > 0
        plies = values.plies_to_end(value) if is_exact else None
        return Evaluation(float(won), score, 1 if won else -1, plies, is_exact)

    @staticmethod
    def at_depth(root: Game, value: int, depth: int) -> "Evaluation":
        """Read the value of a search that left out no move to this depth."""
        if depth >= root.plies_left():
            return Evaluation.proven(root, value)
        plies = values.plies_to_end(value)
        if values.is_decisive(value) and (plies or 0) <= root.LONGEST_PROOF:
            return Evaluation.proven(root, value, is_exact=plies is not None and plies <= depth)
        value = min(max(value, -values.HUNCH), values.HUNCH)
        odds = math.tanh(value / (2 * root.EVALUATION_SCALE))
        return Evaluation((1 + odds) / 2, root.estimated_score(value))


@dataclass(frozen=True)
class Candidate:
    line: tuple[int, ...]
    """The move, then the play expected to follow."""
    evaluation: Evaluation
    visits: int = 0
    prior: float | None = None

    @property
    def move(self) -> int:
        return self.line[0]


@dataclass(frozen=True)
class Branch:
    """The API's message of this name describes it."""

    move: int
    replies: tuple["Branch", ...]
    evaluation: Evaluation | None = None
    bound: int = 0
    """1 if the true value may be higher, and -1 if lower."""
    cut_off: int = 0
    visits: int = 0
    mean: float = 0.0
    exploration: float = 0.0


@dataclass(frozen=True)
class Analysis:
    candidates: tuple[Candidate, ...]
    """Best first."""
    depth: int = 0
    """Plies searched in full width."""
    finished_games: int = 0
    """How many of the nodes that minimax visited ended the game."""
    max_robust_agreed: bool | None = None
    tree: tuple[Branch, ...] = ()
    final_moves: tuple[tuple[str, int], ...] = ()

    def among(self, allowed: Collection[int]) -> "Analysis":
        """Without the other moves, if any are given."""
        kept = (move for move in self.candidates if not allowed or move.move in allowed)
        return replace(self, candidates=tuple(kept))


def rank(
    root: Game, lines: list[tuple[int, tuple[int, ...]]], depth: int, finished_games: int = 0
) -> Analysis:
    """Order the values and lines of a full-width search."""
    candidates = tuple(
        Candidate(line, Evaluation.at_depth(root, value, depth))
        for value, line in sorted(lines, key=lambda pair: -pair[0])
    )
    return Analysis(candidates, depth, finished_games)


def glance(root: Game) -> Analysis:
    """Look one ply ahead: the answer of a search that is cut short before it has another."""
    lines: list[tuple[int, tuple[int, ...]]] = []
    for move in legal_moves(root):
        child = after(root, move)
        value = child.evaluate() if child.result() == values.UNDECIDED else child.result()
        lines.append((values.delayed(-value, 1), (move,)))
    return rank(root, lines, 1)
