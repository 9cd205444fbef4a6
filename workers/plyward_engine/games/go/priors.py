"""What a move is presumed to be worth before it has been tried, in wins."""

from plyward_engine.games.go.board import EDGE, EMPTY, PASS, Board, is_short_of_liberties
from plyward_engine.games.go.rollouts import has_good_shape, is_own_eye, stones_put_in_atari
from plyward_engine.games.hints import NEVER
from plyward_engine.native import kernel, subroutine

_NEARNESS = (0, 20, 18, 8)
"""By the number of steps from the last move."""
_IN_THE_OPEN = (-20, -12, 10, 6)
"""By line from the edge, for a point with no stone near it."""


@subroutine
def prior(board: Board, move: int) -> int:
    if move == PASS:
        return 10 if board.passes else -30
    if is_own_eye(board, move):
        return NEVER
    sacrifice = stones_put_in_atari(board, move)
    if sacrifice:
        return -10 * min(sacrifice, 4)
    wins = 10 * has_good_shape(board, move)
    for neighbour in board.neighbours(move):
        chain = board.chains[neighbour]
        if chain and is_short_of_liberties(board.liberties[chain]):  # a capture or an escape
            wins += 15 if board.sizes[chain] == 1 else 30
    row, column = divmod(move, board.stride)
    if board.last != PASS:
        steps = abs(row - board.last // board.stride) + abs(column - board.last % board.stride)
        wins += _NEARNESS[steps] if steps < len(_NEARNESS) else 0
    line = min(row, column, board.stride - row, board.stride - column) - 1
    if line < len(_IN_THE_OPEN) and _is_in_the_open(board, row, column):
        return _IN_THE_OPEN[line]
    return wins


@kernel
def _is_in_the_open(board: Board, row: int, column: int) -> bool:
    for near_row in range(max(row - 2, 1), min(row + 2, board.size) + 1):
        reach = 3 - max(abs(near_row - row), 1)
        for near_column in range(max(column - reach, 1), min(column + reach, board.size) + 1):
            if EMPTY < board.colours[near_row * board.stride + near_column] < EDGE:
                return False
    return True
