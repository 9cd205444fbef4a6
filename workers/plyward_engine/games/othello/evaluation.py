"""The Othello evaluation, in tenths of a disc."""

from plyward_engine.games.othello.board import neighbours, placements
from plyward_engine.games.othello.linear import Counts, blend, pack, weigh
from plyward_engine.games.othello.weights import WEIGHTS
from plyward_engine.games.squares import FILE_A, FILE_H, bitboard
from plyward_engine.native import kernel
from plyward_engine.native.bits import count_ones, shift_down

_PACKED, _FIRST = pack(WEIGHTS)
_SQUARE, _MOBILITY, _FEW_MOVES = _FIRST["square"], _FIRST["mobility"], _FIRST["few_moves"]
_SAFE_MOBILITY, _CORNER_MOVE = _FIRST["safe_mobility"], _FIRST["corner_move"]
_OPENINGS, _FRONTIER = _FIRST["openings"], _FIRST["frontier"]
_BESIDE_EMPTY_CORNER, _STABLE_EDGE = _FIRST["beside_empty_corner"], _FIRST["stable_edge"]
_EDGE_GAP, _SOLID_EDGE = _FIRST["edge_gap"], _FIRST["solid_edge"]
_PARITY, _TEMPO = _FIRST["parity"], _FIRST["tempo"]


def _alike(file: int, rank: int) -> int:
    """A square and its mirror images."""
    places = [(x, y) for x in (file, 7 - file) for y in (rank, 7 - rank)]
    return bitboard(square for x, y in places for square in (8 * y + x, 8 * x + y))


_CLASSES = tuple(_alike(file, rank) for rank in range(4) for file in range(rank, 4))
CORNERS = _CLASSES[0]
_END_FILES = FILE_A | FILE_H
_END_RANKS = bitboard([*range(8), *range(56, 64)])


@kernel
def evaluate(own: int, other: int, own_moves: int) -> int:
    return blend(appraise(own, other, own_moves, None, None), count_ones(own | other))


@kernel
def appraise(own: int, other: int, own_moves: int, own_counts: Counts, their_counts: Counts) -> int:
    """The packed sum of the features of the side to move, less those of the other."""
    total = _weigh(own_counts, _TEMPO, 1) + _weigh(own_counts, _PARITY, count_ones(own | other) & 1)
    total += _one_side(own, other, own_moves, own_counts)
    return total - _one_side(other, own, placements(other, own), their_counts)


@kernel
def _along_edges(discs: int) -> tuple[int, int]:
    """The edge squares that come just after, and just before, these discs."""
    in_ranks, in_files = discs & _END_RANKS, discs & _END_FILES
    following = (in_ranks & ~FILE_H) << 1 | in_files << 8
    return following, shift_down(in_ranks & ~FILE_A, 1) | shift_down(in_files, 8)


@kernel
def _one_side(own: int, other: int, moves: int, counts: Counts) -> int:
    empty, total = ~(own | other), 0
    for index in range(len(_CLASSES)):
        total += _weigh(counts, _SQUARE + index, count_ones(own & _CLASSES[index]))
    risky = neighbours(empty & CORNERS) & ~CORNERS
    total += _weigh(counts, _MOBILITY, count_ones(moves))
    total += _weigh(counts, _SAFE_MOBILITY, count_ones(moves & ~risky))
    total += _weigh(counts, _FEW_MOVES, max(4 - count_ones(moves & ~risky), 0))
    total += _weigh(counts, _CORNER_MOVE, count_ones(moves & CORNERS))
    total += _weigh(counts, _OPENINGS, count_ones(neighbours(other) & empty))
    total += _weigh(counts, _FRONTIER, count_ones(neighbours(empty) & own))
    edges = _END_FILES | _END_RANKS
    total += _weigh(counts, _BESIDE_EMPTY_CORNER, count_ones(own & risky & edges))
    total += _weigh(counts, _BESIDE_EMPTY_CORNER + 1, count_ones(own & risky & ~edges))

    following, preceding = _along_edges(own)
    total += _weigh(counts, _EDGE_GAP, count_ones(following & preceding & empty))
    total += _weigh(counts, _SOLID_EDGE, count_ones(following & own))
    stable, grown = 0, own & CORNERS
    while grown != stable:
        following, preceding = _along_edges(grown)
        stable, grown = grown, grown | (following | preceding) & own
    return total + _weigh(counts, _STABLE_EDGE, count_ones(stable))


@kernel
def _weigh(counts: Counts, feature: int, amount: int) -> int:
    return weigh(_PACKED, counts, feature, amount)
