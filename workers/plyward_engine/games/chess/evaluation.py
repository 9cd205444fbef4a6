"""The chess evaluation: the network's, once it has caught up with the board."""

from plyward_engine.games.chess.attacks import KING, PAWN
from plyward_engine.games.chess.board import Board
from plyward_engine.games.chess.network import feature_of, flip_of, stage_of
from plyward_engine.native import kernel, subroutine
from plyward_engine.native.bits import count_ones, lowest_one, without_lowest

SCALE = 160.0
"""The lead at which the odds of winning are e to 1, in the shallow games that train it."""


@subroutine
def evaluate(board: Board) -> int:
    _catch_up(board)
    log_odds = board.sight.log_odds(board.side, stage_of(count_ones(board.occupied())))
    fading = 1 - max(board.clock - 20, 0) / 200  # as the fifty-move rule nears
    return int(SCALE * min(max(log_odds, -50.0), 50.0) * fading)


@kernel
def _catch_up(board: Board) -> None:
    """Only an evaluation pays for this, so rollouts and nodes that the table settles do not."""
    sight = board.sight
    changed, seen = sight.black ^ board.colours[1], 0
    for kind in range(PAWN, KING + 1):
        changed |= sight.kinds[kind] ^ board.kinds[kind]
        seen |= sight.kinds[kind]
        sight.kinds[kind] = board.kinds[kind]
    for viewer in range(2):
        flip = flip_of(viewer, board.king(viewer))
        gone, come = changed & seen, changed & board.occupied()
        if not seen or flip != sight.flips[viewer]:
            sight.clear(viewer)
            gone, come, sight.flips[viewer] = 0, board.occupied(), flip
        while gone:
            square, gone = lowest_one(gone), without_lowest(gone)
            is_theirs = sight.black >> square & 1 ^ viewer
            sight.count(viewer, feature_of(is_theirs, sight.squares[square], square ^ flip), -1)
        while come:
            square, come = lowest_one(come), without_lowest(come)
            sight.count(viewer, feature_at(board, viewer, square), 1)
    sight.black = board.colours[1]
    for square in range(64):
        sight.squares[square] = board.squares[square]


@kernel
def feature_at(board: Board, viewer: int, square: int) -> int:
    is_theirs = board.colours[1 - viewer] >> square & 1
    flip = flip_of(viewer, board.king(viewer))
    return feature_of(is_theirs, board.squares[square], square ^ flip)
