"""Go as a network sees it."""

from plyward_engine.games.go.board import BLACK, EMPTY, PASS, Board, was_listed
from plyward_engine.native import U8, Span, kernel, subroutine

PLANES = 10
_OWN, _OTHER, _ONE_LIBERTY = range(3)  # then two liberties, and three
_BARRED, _LAST, _BEFORE_LAST, _IS_BLACK, _HAS_PASSED = range(5, PLANES)


@kernel
def slot_of(board: Board, move: int) -> int:
    row = move // board.stride
    return board.size * board.size if move == PASS else move - board.stride - row


@subroutine
def encode(board: Board, planes: Span[U8]) -> None:
    _count_liberties(board)
    cells = board.size * board.size
    for row in range(board.size):
        for column in range(board.size):
            point, cell = (row + 1) * board.stride + column + 1, planes[row * board.size + column :]
            cell[_IS_BLACK * cells] = board.colour == BLACK
            cell[_HAS_PASSED * cells] = board.passes > 0
            cell[_LAST * cells] = point == board.last
            cell[_BEFORE_LAST * cells] = point == board.before_last
            if board.colours[point] == EMPTY:
                cell[_BARRED * cells] = not board.is_playable(point)
                continue
            cell[(_OWN if board.colours[point] == board.colour else _OTHER) * cells] = 1
            liberties = board.reach[board.chains[point]]
            if liberties <= 3:
                cell[(_ONE_LIBERTY + liberties - 1) * cells] = 1
    for point in range(board.stride * (board.size + 1)):
        board.reach[point] = 0


@kernel
def _count_liberties(board: Board) -> None:
    """Into `reach`, by chain, up to 4."""
    for index in range(board.empty_count):
        counted = 0
        for neighbour in board.neighbours(board.empties[index]):
            chain = board.chains[neighbour]
            if chain and not was_listed(counted, chain):
                board.reach[chain] = min(board.reach[chain] + 1, 4)
                counted = (counted << 16 | chain) & 2**48 - 1
