"""Positions as users give them: a start and the moves played since."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from plyward_engine.errors import InputError, quoted
from plyward_engine.games.game import G, Game, reachable_bounds
from plyward_engine.games.records import Ply
from plyward_engine.games.rules import Rules
from plyward_engine.games.values import UNDECIDED
from plyward_engine.native import I16, Span

MOST_MOVES_PLAYED = 2_000


@dataclass(frozen=True)
class Position:
    state: Game
    earlier_keys: tuple[int, ...]
    """The keys of the positions that led here, oldest first."""


def replay(
    game: type[Game],
    start: str = "",
    moves: Sequence[str] = (),
    rules: Mapping[str, str] | None = None,
    plies: list[Ply] | None = None,
) -> Position:
    """Set up a position and play its moves, or raise InputError at the first fault.

    Every move, also of a record in `start`, is added to `plies`.
    """
    if len(moves) > MOST_MOVES_PLAYED:
        cause = f"there are {len(moves):,}; the limit is {MOST_MOVES_PLAYED:,}"
        raise InputError("position.moves", cause)
    try:
        state = game.set_up_record(trimmed(start), settings := Rules(rules), plies)
    except InputError:
        raise
    except ValueError as fault:
        raise InputError("position.start", str(fault)) from None
    settings.refuse_unread(game.NAME)
    keys = []
    for index, name in enumerate(moves):
        try:
            keys.append(state.key())
            play_named(state, name, index + 1, plies)
        except ValueError as fault:
            raise InputError(f"position.moves[{index}]", str(fault)) from None
    return Position(state, tuple(keys))


def trimmed(start: str) -> str:
    return start.lstrip("\ufeff").strip()


def play_named(state: Game, name: str, number: int, plies: list[Ply] | None = None) -> None:
    """Play a move of a record, or raise ValueError with its number and the cause."""
    try:
        if not state.may_play_on():
            raise ValueError("the game is already over")
        move = state.read_move(name.strip())
        if plies is not None:
            plies.append(Ply(type(state).from_buffer_copy(state), move))
        state.play(move)
    except ValueError as fault:
        raise ValueError(f"move {number}, {quoted(name)}, is illegal: {fault}") from None


def legal_moves(state: Game) -> list[int]:
    """The legal moves; none if the game is over."""
    if state.result() != UNDECIDED:
        return []
    moves = Span.zeros(I16, state.MOST_MOVES)
    listed: list[int] = moves.array[: state.legal_moves(moves)].tolist()
    return listed


def load_rules(state: Game) -> None:
    """Have every kernel of the game that Python calls compiled or loaded."""
    after(state, legal_moves(state)[0]).key()
    state.evaluate()
    state.plies_left()
    reachable_bounds(state)
    state.rehearse()


def after(state: G, move: int) -> G:
    """A copy of the position with a move played."""
    following = type(state).from_buffer_copy(state)
    following.play(move)
    return following
