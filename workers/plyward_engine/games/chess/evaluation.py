"""The chess evaluation, in centipawns. Ranks count from each side's own end."""

from plyward_engine.games.chess.attacks import (
    BISHOP,
    BLACK,
    KING,
    KNIGHT,
    PAWN,
    QUEEN,
    ROOK,
    WHITE,
    beside,
    bishop_attacks,
    forward,
    king_attacks,
    knight_attacks,
    pawn_attacks,
    piece_attacks,
    rook_attacks,
)
from plyward_engine.games.chess.board import LIGHT_SQUARES, Board
from plyward_engine.games.chess.weights import WEIGHTS
from plyward_engine.games.linear import LATEST, Counts, blend, pack, weigh
from plyward_engine.games.squares import FILE_A, bitboard, ray
from plyward_engine.native import kernel, subroutine
from plyward_engine.native.bits import count_ones, lowest_one, without_lowest

_PACKED, _FIRST = pack(WEIGHTS)
_MATERIAL, _RANK, _FILE = _FIRST["material"], _FIRST["rank"], _FIRST["file"]
_MOBILITY, _CRAMPED = _FIRST["mobility"], _FIRST["cramped"]
_PASSED, _FREE_PASSED = _FIRST["passed_pawn"], _FIRST["free_passed_pawn"]
_ESCORT, _CHASE = _FIRST["passed_pawn_own_king_distance"], _FIRST["passed_pawn_king_distance"]
_CONNECTED, _ISOLATED = _FIRST["connected_pawn"], _FIRST["isolated_pawn"]
_DOUBLED, _BISHOP_PAIR, _OUTPOST = _FIRST["doubled_pawn"], _FIRST["bishop_pair"], _FIRST["outpost"]
_ROOK_FILE, _KING_FILE = _FIRST["rook_on_open_file"], _FIRST["king_on_open_file"]
_SHELTER, _SIEGE, _BESIEGERS = _FIRST["shelter"], _FIRST["king_zone_attacks"], _FIRST["besiegers"]
_SAFE_CHECK, _THREAT, _TEMPO = _FIRST["safe_check"], _FIRST["threat"], _FIRST["tempo"]
_LOOSE, _KING_HOLES, _SPACE = _FIRST["loose"], _FIRST["king_holes"], _FIRST["space"]
_PUSH_THREAT, _BAD_BISHOP = _FIRST["push_threat"], _FIRST["pawns_on_bishop_colour"]
_STORM = _FIRST["pawn_storm"]

_HALVES = (bitboard(range(32)), bitboard(range(32, 64)))


@subroutine
def evaluate(board: Board) -> int:
    value = blend(appraise(board, None, None), lateness(board))
    leader, bishops = board.side if value > 0 else 1 - board.side, board.kinds[BISHOP]
    has_one_each = _force(board, WHITE) == _force(board, BLACK) == 3
    if has_one_each and bishops & LIGHT_SQUARES and bishops & ~LIGHT_SQUARES:
        value //= 2  # bishops of opposite colours
    if not board.pieces(leader, PAWN):
        if _force(board, leader) - _force(board, 1 - leader) <= 3:
            return value // 8  # a minor piece more, with no pawns, rarely wins
        # Mate needs the kings close together, and the loser's at the edge.
        loser = board.king(1 - leader)
        cornered = abs(2 * (loser & 7) - 7) + abs(2 * (loser >> 3) - 7)
        bonus = 6 * cornered - 12 * _distance(loser, board.king(leader)) + 84
        value += bonus if value > 0 else -bonus
    return value * (200 - max(board.clock - 20, 0)) // 200


@kernel
def lateness(board: Board) -> int:
    return max(LATEST - _force(board, WHITE) - _force(board, BLACK), 0)


@kernel
def appraise(board: Board, own_counts: Counts, their_counts: Counts) -> int:
    """The packed sum of the features of the side to move, less those of the other."""
    own, own_reach = _one_side(board, board.side, own_counts)
    theirs, their_reach = _one_side(board, 1 - board.side, their_counts)
    own += _pressure(board, board.side, own_reach, their_reach, own_counts)
    theirs += _pressure(board, 1 - board.side, their_reach, own_reach, their_counts)
    return own - theirs + _weigh(own_counts, _TEMPO, 1)


@subroutine
def _one_side(board: Board, colour: int, counts: Counts) -> tuple[int, int]:
    total, reach = _pieces(board, colour, counts)
    return total + _pawns(board, colour, counts) + _king(board, colour, counts), reach


@kernel
def _pressure(board: Board, colour: int, reach: int, cover: int, counts: Counts) -> int:
    """What follows from all the squares that a side attacks, and those that the other defends."""
    theirs, ring = board.colours[1 - colour], king_attacks(board.king(1 - colour))
    reach |= king_attacks(board.king(colour))
    loose = reach & theirs & ~(cover | ring | board.kinds[KING])
    total = _weigh(counts, _LOOSE, count_ones(loose & board.kinds[PAWN]))
    total += _weigh(counts, _LOOSE + 1, count_ones(loose & ~board.kinds[PAWN]))
    holes = min(count_ones(ring & reach & ~cover), 3) * (board.pieces(colour, QUEEN) != 0)
    total += _weigh(counts, _KING_HOLES + holes, 1)
    pushes = forward(board.pieces(colour, PAWN), colour) & ~board.occupied() & (reach | ~cover)
    prodded = pawn_attacks(pushes, colour) & theirs & ~board.kinds[PAWN]
    total += _weigh(counts, _PUSH_THREAT, count_ones(prodded))
    return total + _weigh(counts, _SPACE, count_ones(reach & ~cover & _HALVES[1 - colour]))


@kernel
def _force(board: Board, colour: int) -> int:
    minors = count_ones(board.pieces(colour, KNIGHT) | board.pieces(colour, BISHOP))
    rooks, queens = count_ones(board.pieces(colour, ROOK)), count_ones(board.pieces(colour, QUEEN))
    return 3 * minors + 5 * rooks + 10 * queens


@kernel
def _distance(square: int, other: int) -> int:
    return max(abs((square & 7) - (other & 7)), abs((square >> 3) - (other >> 3)))


@kernel
def _placement(kind: int, square: int, colour: int, counts: Counts) -> int:
    rank, file = square >> 3 ^ 7 * colour, min(square & 7, 7 - (square & 7))
    total = _weigh(counts, _MATERIAL + kind - PAWN, 1)
    total += _weigh(counts, _RANK + 8 * (kind - PAWN) + rank, 1)
    return total + _weigh(counts, _FILE + 4 * (kind - PAWN) + file, 1)


@kernel
def _pawns(board: Board, colour: int, counts: Counts) -> int:
    own, theirs = board.pieces(colour, PAWN), board.pieces(1 - colour, PAWN)
    connected, waiting, total = beside(own) | pawn_attacks(own, colour), own, 0
    while waiting:
        square, waiting = lowest_one(waiting), without_lowest(waiting)
        rank, path = square >> 3 ^ 7 * colour, ray(square, 4 * colour)
        total += _placement(PAWN, square, colour, counts)
        total += _weigh(counts, _CONNECTED + rank, connected >> square & 1)
        total += _weigh(counts, _DOUBLED, path & own != 0)
        total += _weigh(counts, _ISOLATED, beside(FILE_A << (square & 7)) & own == 0)
        if not ((path | beside(path)) & theirs or path & own):
            ahead = square + (-8 if colour else 8)
            total += _weigh(counts, _PASSED + rank, 1)
            total += _weigh(counts, _FREE_PASSED + rank, path & board.occupied() == 0)
            total += _weigh(counts, _ESCORT, rank * _distance(ahead, board.king(colour)))
            total += _weigh(counts, _CHASE, rank * _distance(ahead, board.king(1 - colour)))
    return total


@kernel
def _pieces(board: Board, colour: int, counts: Counts) -> tuple[int, int]:
    """Also gives the squares that the side attacks, other than with its king."""
    occupied, theirs, king = board.occupied(), board.colours[1 - colour], board.king(1 - colour)
    own_pawns, their_pawns = board.pieces(colour, PAWN), board.pieces(1 - colour, PAWN)
    guarded, backed = pawn_attacks(their_pawns, 1 - colour), pawn_attacks(own_pawns, colour)
    room = ~(guarded | own_pawns | board.pieces(colour, KING))
    zone = king_attacks(king) | forward(king_attacks(king), 1 - colour)
    quiet_squares = ~(guarded | board.colours[colour] | king_attacks(king))
    straight, diagonal = rook_attacks(king, occupied), bishop_attacks(king, occupied)
    checks = (0, 0, knight_attacks(king), diagonal, straight, straight | diagonal)
    dearer = theirs & ~(their_pawns | board.kinds[KING])
    total = _weigh(counts, _THREAT, count_ones(backed & dearer))
    besiegers, all_reach = 0, backed
    for kind in range(KNIGHT, KING):
        dearer &= ~(board.kinds[kind] | board.kinds[BISHOP])
        waiting, index = board.pieces(colour, kind), kind - KNIGHT
        while waiting:
            square, waiting = lowest_one(waiting), without_lowest(waiting)
            reach = piece_attacks(kind, square, occupied)
            mobility = count_ones(reach & room)
            all_reach |= reach
            besiegers += reach & zone != 0
            total += _placement(kind, square, colour, counts)
            total += _weigh(counts, _MOBILITY + index, mobility)
            total += _weigh(counts, _CRAMPED + index, max(4 - mobility, 0))
            total += _weigh(counts, _SIEGE + index, count_ones(reach & zone))
            total += _weigh(counts, _SAFE_CHECK + index, reach & checks[kind] & quiet_squares != 0)
            total += _weigh(counts, _THREAT + 1 + index, count_ones(reach & dearer))
            if kind == BISHOP:
                shade = LIGHT_SQUARES if LIGHT_SQUARES >> square & 1 else ~LIGHT_SQUARES
                total += _weigh(counts, _BAD_BISHOP, count_ones(own_pawns & shade))
            if kind == ROOK and not FILE_A << (square & 7) & own_pawns:
                total += _weigh(counts, _ROOK_FILE + (FILE_A << (square & 7) & their_pawns == 0), 1)
            if (
                kind <= BISHOP
                and backed >> square & 1
                and not beside(ray(square, 4 * colour)) & their_pawns
            ):
                total += _weigh(counts, _OUTPOST + index, 1)
    has_queen = board.pieces(colour, QUEEN) != 0
    total += _weigh(counts, _BESIEGERS + min(besiegers, 4), has_queen)
    has_pair = without_lowest(board.pieces(colour, BISHOP)) != 0
    return total + _weigh(counts, _BISHOP_PAIR, has_pair), all_reach


@kernel
def _king(board: Board, colour: int, counts: Counts) -> int:
    king, pawns = board.king(colour), board.pieces(colour, PAWN)
    near = forward(1 << king | beside(1 << king), colour)
    total = _placement(KING, king, colour, counts)
    total += _weigh(counts, _SHELTER, count_ones(near & pawns))
    total += _weigh(counts, _SHELTER + 1, count_ones(forward(near, colour) & pawns))
    storm = forward(near | forward(near, colour), colour) & board.pieces(1 - colour, PAWN)
    total += _weigh(counts, _STORM, count_ones(storm))
    return total + _weigh(counts, _KING_FILE, ray(king, 4 * colour) & pawns == 0)


@kernel
def _weigh(counts: Counts, feature: int, amount: int) -> int:
    return weigh(_PACKED, counts, feature, amount)
