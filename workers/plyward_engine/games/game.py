"""The interface between games and searches."""

from collections.abc import Mapping
from typing import ClassVar, Self, TypeVar

from plyward_engine.errors import InputError
from plyward_engine.games.values import LOSS, UNDECIDED, WIN
from plyward_engine.native import I16, Span, Struct, kernel
from plyward_engine.native.random import Random

ENDLESS = 1_000
"""`plies_left` of a game whose length has no useful bound."""

Moves = Span[I16]


class Game(Struct):
    """One position of a two-player game with no chance or secrets, in which turns alternate.

    A subclass's fields hold all that its rules depend on: the board, settings such as size or
    komi, and any history (repetitions, superko). Large boards are inline arrays. Searches copy a
    position and play on the copy, so there is no undo. A move is a number from 0 to 32,767; a
    pass is a move like any other. Values follow `games.values`.
    """

    NAME: ClassVar[str]
    MOST_MOVES: ClassVar[int]
    """No position has more legal moves."""
    NOTATION: ClassVar[str]
    """How moves and boards are written, in a sentence for users."""
    PLAYERS: ClassVar[tuple[str, str]] = ("X", "O")
    EVALUATION_SCALE: ClassVar[float] = 100.0
    """The lead in `evaluate` at which the odds of winning are e to 1."""

    # Rules. Only `result` and `key` are asked of a finished game.

    @kernel
    def legal_moves(self, moves: Moves) -> int:
        """Write the legal moves and return their count, at least one."""
        raise NotImplementedError

    @kernel
    def play(self, move: int) -> None:
        """Make a legal move, in place."""
        raise NotImplementedError

    @kernel
    def result(self) -> int:
        """WIN, DRAW or LOSS for the side to move, or UNDECIDED while the game goes on."""
        raise NotImplementedError

    @kernel
    def key(self) -> int:
        """64 bits that tell positions apart. They need not look random."""
        raise NotImplementedError

    # Notation, in plain Python.

    @classmethod
    def set_up(cls, board: str, rules: Mapping[str, str]) -> Self:
        """The position drawn in `board`, or the initial one if that is empty."""
        if rules:
            raise InputError("position.rules", f"{cls.NAME} has no rules to set")
        return cls.from_board(board) if board.strip() else cls()

    @classmethod
    def from_board(cls, board: str) -> Self:
        """Read a board, or raise ValueError with the cause."""
        raise NotImplementedError

    def rows(self) -> list[str]:
        """The board from the top, a character for each cell."""
        raise NotImplementedError

    def labels(self) -> tuple[list[str], list[str]]:
        """The names of the columns and of the rows, where moves use them."""
        raise NotImplementedError

    def player(self) -> int:
        """The side to move, as an index into PLAYERS."""
        raise NotImplementedError

    def move_name(self, move: int) -> str:
        raise NotImplementedError

    def read_move(self, name: str) -> int:
        """The legal move of this name, or raise ValueError with the cause."""
        raise NotImplementedError

    def estimated_score(self, value: int) -> float:
        """An `evaluate` value in the units that users see."""
        return float(value)

    def proven_score(self, won: bool, plies: int | None) -> float | None:
        """The score that users see for a win or loss; `plies` is its distance, if known."""
        return float("inf") if won else float("-inf")

    # Hints. Each makes search faster or stronger; none is required.

    @kernel
    def evaluate(self) -> int:
        """An estimate for the side to move, within ±HUNCH."""
        return 0

    @kernel
    def plies_left(self) -> int:
        """The most plies that the game can still last. With it, alpha-beta can prove draws."""
        return ENDLESS

    @kernel
    def bounds(self) -> tuple[int, int]:
        """The least and the most that the position can be worth with perfect play."""
        return LOSS + 1, WIN - 1

    @kernel
    def sound_moves(self, moves: Moves) -> int:
        """Like `legal_moves`, but may leave out moves that are provably no better than one kept."""
        return self.legal_moves(moves)

    @kernel
    def priority(self, move: int) -> int:
        """Alpha-beta tries moves of high priority first. From 0 to 2^30."""
        return 0

    @kernel
    def key_after(self, move: int) -> int:
        """The `key` after a move, so that its table entry can be fetched ahead of need."""
        return 0

    @kernel
    def random_rollout(self, random: Random, scratch: Moves) -> int:
        """Play uniformly random moves to the end, and return the result for the side that was
        to move. The position is thrown away afterwards, so it may be left in any state."""
        sign = 1
        while self.result() == UNDECIDED:
            self.play(scratch[random.below(self.legal_moves(scratch))])
            sign = -sign
        return sign * self.result()

    @kernel
    def guided_rollout(self, random: Random, scratch: Moves) -> int:
        """Like `random_rollout`, with more plausible moves. The improved MCTS uses it."""
        return self.random_rollout(random, scratch)


G = TypeVar("G", bound=Game)
