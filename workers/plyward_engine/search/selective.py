"""When a selective alpha-beta takes each of the shortcuts that a game allows."""

from plyward_engine.games.game import Game
from plyward_engine.games.hints import URGENT, Selection
from plyward_engine.games.values import HUNCH
from plyward_engine.native import kernel
from plyward_engine.native.bits import bit_length
from plyward_engine.search.frame import Frame, Trial
from plyward_engine.search.table import NO_MOVE

_FUTILE_PLIES = 6
"""Nodes this close to the horizon are judged by their estimate and the futility margin."""
_RECKLESS_PLIES = 4
_LEAST_MOVES = 3
"""Before any is reduced or left out."""


@kernel
def _is_scouting(frame: Frame) -> bool:
    return frame.beta == frame.alpha + 1 and abs(frame.beta) < HUNCH


@kernel
def is_good_enough(selection: Selection, frame: Frame) -> bool:
    """The estimate is so far above beta that no search will bring it down."""
    if frame.depth <= 0:
        return frame.estimate >= frame.beta
    margin = selection.futility_margin * (2 * frame.depth - frame.is_improving) // 2
    is_near = margin > 0 and frame.depth <= _FUTILE_PLIES
    return is_near and _is_scouting(frame) and frame.estimate - margin >= frame.beta


@kernel
def is_unpromising(selection: Selection, frame: Frame) -> bool:
    """No shallower search left a move here, so the node is unlikely to matter."""
    return selection.reductions and frame.depth >= 4 and frame.best_move == NO_MOVE


@kernel
def may_pass(selection: Selection, frame: Frame, parent: Frame) -> bool:
    """Null-move pruning (Donninger, 1993)."""
    is_allowed = selection.null_move and frame.depth >= 2 and parent.trial != Trial.NULL_MOVE
    return is_allowed and _is_scouting(frame) and frame.estimate >= frame.beta


@kernel
def depth_after_null_move(selection: Selection, frame: Frame) -> int:
    lead = (frame.estimate - frame.beta) // (2 * selection.futility_margin or HUNCH)
    return max(frame.depth - 4 - frame.depth // 4 - min(lead, 3), 0)


@kernel
def is_hopeless(selection: Selection, frame: Frame) -> bool:
    """The current quiet move, and so all that follow it, may be left out."""
    if frame.depth <= 0:
        return True
    if frame.best < -HUNCH or frame.depth > _FUTILE_PLIES or not _is_scouting(frame):
        return False
    enough = _LEAST_MOVES + 2 + frame.depth * frame.depth // (2 - frame.is_improving)
    if selection.reductions and frame.tried > enough:
        return True
    margin = selection.futility_margin * (frame.depth + 1)
    return margin > 0 and frame.tried > _LEAST_MOVES and frame.estimate + margin <= frame.alpha


@kernel
def is_bad(selection: Selection, state: Game, frame: Frame) -> bool:
    """The current quiet move alone may be left out."""
    if frame.best < -HUNCH or not selection.reductions or frame.depth > _RECKLESS_PLIES:
        return False
    return (frame.repute <= -2 and frame.depth <= 2) or state.is_reckless(frame.move)


@kernel
def is_late(selection: Selection, frame: Frame) -> bool:
    """With a history, the order of moves can be trusted sooner."""
    is_deep = frame.depth >= 3
    return selection.reductions and is_deep and frame.tried > _LEAST_MOVES - selection.history


@kernel
def reduced_depth(frame: Frame) -> int:
    """The deeper the search and the later the move, the more it loses."""
    reduction = bit_length(frame.depth) * bit_length(frame.tried) // 6 + _is_scouting(frame)
    return max(frame.depth - 1 - max(reduction - frame.repute, 0), 1)


@kernel
def shows_an_error(state: Game, frame: Frame) -> bool:
    """A finished node's value differs from its impression, and no tactic accounts for that."""
    if not frame.may_prune or frame.depth <= 0 or abs(frame.best) >= HUNCH:
        return False
    if frame.best <= frame.alpha:
        return frame.best < frame.impression
    is_telling = frame.best < frame.beta or frame.best > frame.impression
    return is_telling and state.priority(frame.best_move) < URGENT
