"""The interface between games and searches."""

import math
from collections.abc import Sequence
from typing import ClassVar, Self, TypeVar

from plyward_engine.games.encoding import Encoding
from plyward_engine.games.hints import ANY_MOVE, GISTS, Moves, Rollout, Selection
from plyward_engine.games.records import Note, Ply, write_lines
from plyward_engine.games.rules import Rules
from plyward_engine.games.values import DRAW, LOSS, UNDECIDED, WIDEST_MARGIN, WIN
from plyward_engine.native import U8, Span, Struct, kernel
from plyward_engine.native.copying import copy

ENDLESS = 1_000
"""`plies_left` of a game whose length has no useful bound."""


class Game(Struct):
    """One position of a two-player game with no chance or secrets, in which turns alternate.

    A subclass's fields hold all that its rules depend on: the board, settings such as size or
    komi, and any history (repetitions, superko). Large boards are inline spans. Searches copy a
    position and play on the copy, so there is no undo. A move is a number from 0 to 32,767; a
    pass is a move like any other. Values follow `games.values`.
    """

    NAME: ClassVar[str]
    MOST_MOVES: ClassVar[int]
    """No position has more legal moves."""
    NOTATION: ClassVar[str]
    """How moves, boards and rules are written, in a sentence or two for users."""
    PLAYERS: ClassVar[tuple[str, str]] = ("X", "O")
    EVALUATION_SCALE: ClassVar[float] = 100.0
    """The lead in `evaluate` at which the odds of winning are e to 1."""
    RAVE: ClassVar[bool] = False
    """A move is about as good later as it is now, so MCTS can learn from whole rollouts."""
    QUICK_PROOF_PLIES: ClassVar[int] = 10
    """With no more plies left than this, a position is solved in a few thousand nodes at most."""
    LONGEST_PROOF: ClassVar[int] = ENDLESS
    """A win further away might be overturned by history that `key` leaves out."""

    # Rules

    @kernel
    def legal_moves(self, moves: Moves) -> int:
        """Write the legal moves of an unfinished game and return their count, at least one."""
        raise NotImplementedError

    @kernel
    def play(self, move: int) -> None:
        """Make a legal move, in place."""
        raise NotImplementedError

    @kernel
    def result(self) -> int:
        """WIN, DRAW, LOSS or `by_margin` for the side to move; UNDECIDED while the game goes on.

        Where the ending is a matter of judgement, this is an estimate other than 0, and
        `verdict` decides.
        """
        raise NotImplementedError

    @kernel
    def key(self) -> int:
        """64 bits that tell positions apart. They need not look random."""
        raise NotImplementedError

    # Notation, in plain Python. Faults in a user's text are ValueErrors that give the cause.

    @classmethod
    def set_up(cls, start: str, rules: Rules) -> "Game":
        """The position written in `start`, or the initial one if that is empty."""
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
        """The legal move of this name."""
        raise NotImplementedError

    def written_move(self, move: int) -> str:
        """A legal move as people write it, if that is not its name."""
        return self.move_name(move)

    @classmethod
    def set_up_record(cls, start: str, rules: Rules, plies: list[Ply] | None) -> "Game":
        """Where `start` can be a game's record: `set_up`, passing `plies` on to `play_named`."""
        return cls.set_up(start, rules)

    def annotate(self, start: str, rules: Rules, notes: Sequence[Note]) -> str:
        """The game that led here, with a note on each of its moves."""
        return write_lines(notes)

    def may_play_on(self) -> bool:
        """Whether a record may have more moves, as it may after a draw that nobody claimed."""
        return self.result() == UNDECIDED

    def verdict(self) -> int:
        """The value of a finished game."""
        return self.result()

    def dead_stones(self) -> list[str]:
        """Those that `verdict` takes off the board."""
        return []

    def estimated_score(self, value: int) -> float:
        """An `evaluate` value in the units that users see."""
        return float(value)

    def proven_score(self, value: int, *, is_exact: bool) -> float | None:
        """The score that users see for a win or loss. Unless exact, the winner may do better."""
        return math.copysign(math.inf, value)

    @classmethod
    def family(cls) -> str:
        """The name of the game whose class `set_up` returns, if variants share one."""
        return cls.NAME

    def rehearse(self) -> None:
        """Call any of the game's own kernels that its notation needs, so that they get compiled
        before a request does."""

    # Hints for any search. Each makes it faster or stronger; none is required.

    def prefers_monte_carlo(self) -> bool:
        """Whether MCTS is stronger here than alpha-beta."""
        return False

    @kernel
    def copy_from(self, other: Self) -> None:
        """A game with a large, partly used span at its end can copy less."""
        copy(self, other)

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

    # Hints for alpha-beta

    @kernel
    def evaluate(self) -> int:
        """An estimate for the side to move, within ±HUNCH."""
        return 0

    @kernel
    def priority(self, move: int) -> int:
        """Moves of high priority are tried first. From 0 to 2^30."""
        return 0

    @kernel
    def key_after(self, move: int) -> int:
        """The `key` after a move, or 0, so that its table entry can be fetched early. In an
        ENDLESS game, a good guess will do."""
        return 0

    @kernel
    def is_worth_an_entry(self) -> bool:
        """False where searching again is cheaper than a visit to the table."""
        return True

    def proof_cost(self) -> float:
        """Roughly how many nodes it takes to solve the position."""
        return 2.0 ** self.plies_left()

    def selection(self) -> Selection:
        """The options that alpha-beta switches on. They use the hints below."""
        return Selection()

    @kernel
    def tactical_moves(self, moves: Moves) -> int:
        """The legal moves that can change `evaluate` at a stroke."""
        return 0

    @kernel
    def is_threatened(self) -> bool:
        """The side to move must answer a threat to end the game, such as a check."""
        return False

    @kernel
    def likes_to_move(self) -> bool:
        """Some move is surely better than passing would be."""
        return True

    @kernel
    def skip_turn(self) -> None:
        """Give the move to the other side, although the rules do not allow it."""

    @kernel
    def plies_since_repeat(self) -> int:
        """How long ago the same position stood, where repeating draws; else 0."""
        return 0

    @kernel
    def is_reckless(self, move: int) -> bool:
        """The move plainly gives something away."""
        return False

    @kernel
    def gist(self, move: int) -> int:
        """With `history`: a number that moves to the same effect share."""
        return move % GISTS

    @kernel
    def structure(self) -> int:
        """With `history`: a hash of what changes slowly, and can mislead `evaluate`."""
        return 0

    # Hints for MCTS

    @kernel
    def random_rollout(self, rollout: Rollout) -> int:
        """Play uniformly random moves to the end, and return a value with the sign of the result
        for the side that was to move. The position may be left in any state."""
        sign, result = 1, self.result()
        while result == UNDECIDED:
            move = rollout.scratch[rollout.random.below(self.legal_moves(rollout.scratch))]
            rollout.note(move)
            self.play(move)
            sign, result = -sign, self.result()
        return sign * result

    @kernel
    def guided_rollout(self, rollout: Rollout) -> int:
        """Like `random_rollout`, with more plausible moves. The improved MCTS uses it."""
        return self.random_rollout(rollout)

    @kernel
    def prior(self, move: int) -> int:
        """With RAVE: how many wins a move starts with, or losses if negative. NEVER also
        bars it from PUCT."""
        return 0

    def obvious_move(self) -> int:
        """The one move that the improved MCTS should consider, or ANY_MOVE."""
        return ANY_MOVE

    # For networks, which need the first three

    def encoding(self) -> Encoding | None:
        return None

    @kernel
    def encode(self, planes: Span[U8]) -> None:
        """Set the ones in [plane, cell], which is all zeros."""

    @kernel
    def slot(self, move: int) -> int:
        return move

    @kernel
    def pattern(self, move: int) -> int:
        """What `guided_rollout` would look up in `Rollout.weights` for this move, or -1."""
        return -1


@kernel
def reachable_bounds(state: Game) -> tuple[int, int]:
    """The game's `bounds`, less any win or loss that would come after the game must have ended."""
    (least, most), latest_win = state.bounds(), WIN - state.plies_left()
    return (
        DRAW if -latest_win < least < -WIDEST_MARGIN else least,
        DRAW if WIDEST_MARGIN < most < latest_win else most,
    )


G = TypeVar("G", bound=Game)
