"""Area scoring, with dead stones judged by playing the game on many times."""

from dataclasses import dataclass

from plyward_engine.games.go.board import BLACK, EDGE, EMPTY, POINTS, WHITE, Board
from plyward_engine.games.go.rollouts import play_out
from plyward_engine.games.hints import Rollout
from plyward_engine.native import I16, Span, kernel
from plyward_engine.native.random import Random

_PLAYOUTS = 120
_DEAD = 0.3
"""A chain is dead if, from -1 to 1, its point is at least this much the opponent's."""
_SETTLED = 0.6


@dataclass(frozen=True)
class Count:
    dead_stones: list[int]
    black_lead: float
    is_settled: bool
    """No point is in doubt, and none is left to take."""


@kernel
def _survey(board: Board, room: Span[Board], rollout: Rollout, shares: Span[I16]) -> None:
    """Add 1 to each point that ends up Black's, and take 1 from each that ends up White's."""
    for playout in range(_PLAYOUTS):
        room[0] = board
        copy = room[0]
        if playout % 2:
            copy.colour, copy.ko = 3 - copy.colour, 0
        play_out(copy, rollout, True)
        copy.spread_reach()
        for point in range(POINTS):
            owner = copy.colours[point] | copy.reach[point]
            shares[point] += (owner == BLACK) - (owner == WHITE)


def count_area(board: Board) -> Count:
    shares, scratch = Span.zeros(I16, POINTS), Span.zeros(I16, POINTS)
    _survey(board, Span.zeros(type(board), 1), Rollout(Random(0), scratch), shares)
    blackness = (shares.array / _PLAYOUTS).tolist()
    signs = {EMPTY: 0, BLACK: 1, WHITE: -1}
    points = [point for point in range(POINTS) if board.colours[point] != EDGE]
    dead = [p for p in points if signs[board.colours[p]] * blackness[board.chains[p]] <= -_DEAD]

    living = type(board).blank(board.size)
    living.komi = board.komi
    for point in set(points) - set(dead):
        if board.colours[point] != EMPTY:
            living.put_stone(point, board.colours[point])
    lead = living.lead(BLACK) / 2
    living.spread_reach()
    owners = {point: living.colours[point] | living.reach[point] for point in points}
    is_settled = all(signs.get(owner, 0) * blackness[p] >= _SETTLED for p, owner in owners.items())
    return Count(dead, lead, is_settled)
