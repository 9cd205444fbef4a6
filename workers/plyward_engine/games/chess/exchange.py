"""Static exchange evaluation: what a move wins once both sides have taken on its square."""

from plyward_engine.games.chess.attacks import KING, PAWN
from plyward_engine.games.chess.board import Board
from plyward_engine.native import subroutine
from plyward_engine.native.bits import lowest_one

WORTH = (0, 1, 3, 3, 5, 9, 100)
"""By kind, in pawns."""


@subroutine
def loses_material(board: Board, origin: int, target: int) -> bool:
    """Each side takes with its cheapest piece, and stops when it is content."""
    balance, exposed = WORTH[board.squares[target]], WORTH[board.squares[origin]]
    occupied, side = board.occupied() ^ 1 << origin, 1 - board.side
    while True:
        is_ours = side == board.side
        gain = exposed if is_ours else -exposed
        is_content = (balance >= 0) == is_ours
        if is_content or (balance + gain >= 0) != is_ours:
            return balance < 0
        attackers = board.attackers(target, side, occupied)
        if not attackers:
            return balance < 0
        kind = PAWN
        while kind < KING and not attackers & board.kinds[kind]:
            kind += 1
        occupied ^= 1 << lowest_one(attackers & board.kinds[kind])
        balance, exposed, side = balance + gain, WORTH[kind], 1 - side
