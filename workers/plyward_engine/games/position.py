"""Positions as users give them: a start and the moves played since."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from plyward_engine.errors import InputError, quoted
from plyward_engine.games.game import G, Game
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
) -> Position:
    """Set up a position and play its moves, or raise InputError at the first fault."""
    if len(moves) > MOST_MOVES_PLAYED:
        cause = f"there are {len(moves):,}; the limit is {MOST_MOVES_PLAYED:,}"
        raise InputError("position.moves", cause)
    try:
        state = game.set_up(start, rules or {})
    except InputError:
        raise
    except ValueError as fault:
        raise InputError("position.start", str(fault)) from None
    keys = []
    for index, name in enumerate(moves):
        try:
            if state.result() != UNDECIDED:
                raise ValueError("the game is already over")
            move = state.read_move(name.strip())
        except ValueError as fault:
            cause = f"move {index + 1}, {quoted(name)}, is illegal: {fault}"
            raise InputError(f"position.moves[{index}]", cause) from None
        keys.append(state.key())
        state.play(move)
    return Position(state, tuple(keys))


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
    state.bounds()
    state.from_board("/".join(state.rows()))


def after(state: G, move: int) -> G:
    """A copy of the position with a move played."""
    following = type(state).from_buffer_copy(state)
    following.play(move)
    return following
