"""Quick games of Go to the end, and the local knowledge that guides them."""

from plyward_engine.games.go.board import (
    BLACK,
    EDGE,
    EMPTY,
    PASS,
    POINTS,
    Board,
    is_short_of_liberties,
    only_liberty,
    tally,
    was_listed,
)
from plyward_engine.games.go.patterns import GOOD_SHAPES
from plyward_engine.games.hints import Moves, Rollout
from plyward_engine.native import kernel, subroutine

PATTERNS = 1 << 16

_LARGEST_SACRIFICE = 5
"""Giving up more stones than this never spoils an eye."""


@kernel
def play_out(board: Board, rollout: Rollout, is_guided: bool) -> int:
    """The final lead of the side that was to move. Neither side fills its own eyes."""
    colour, board.passes = board.colour, 0
    for _ in range(3 * board.size * board.size):  # simple ko alone allows endless cycles
        move = _local_move(board, rollout) if is_guided else PASS
        move = move or _random_move(board, rollout, is_guided)
        rollout.note(move or POINTS)  # passing at the end says nothing for passing now
        board.move_quickly(move)
        if board.passes == 2:
            break
    return board.lead(colour)


@kernel
def is_own_eye(board: Board, point: int) -> bool:
    colours, stride, is_enclosed = board.colours, board.stride, True
    for neighbour in board.neighbours(point):
        is_enclosed &= colours[neighbour] & board.colour != 0  # EDGE has both colours' bits
    if not is_enclosed:
        return False
    foes, is_on_edge = 0, False
    for corner in (point - stride - 1, point - stride + 1, point + stride - 1, point + stride + 1):
        foes += colours[corner] == 3 - board.colour
        is_on_edge |= colours[corner] == EDGE
    return foes + is_on_edge < 2


@subroutine
def stones_put_in_atari(board: Board, point: int) -> int:
    """How many of its own stones a move would leave in atari; 0 if none, or if it captures."""
    tallies, stones, joined = 0, 1, 0
    for neighbour in board.neighbours(point):
        colour, chain = board.colours[neighbour], board.chains[neighbour]
        if colour == EMPTY:
            tallies += tally(neighbour)
        elif colour == board.colour:
            tallies -= tally(point)
            if not was_listed(joined, chain):
                tallies += board.liberties[chain]
                stones, joined = stones + board.sizes[chain], (joined << 16 | chain) & 2**48 - 1
        elif colour != EDGE and is_short_of_liberties(board.liberties[chain]):
            return 0
    return stones if is_short_of_liberties(tallies) else 0


@kernel
def has_good_shape(board: Board, point: int) -> bool:
    code = _shape(board, point)
    return bool(GOOD_SHAPES[code >> 3 & 0x1FFF] >> (code & 7) & 1)


@kernel
def pattern_of(board: Board, move: int) -> int:
    """Only moves beside the last one have a pattern."""
    is_beside = move != PASS and board.last != PASS and move in _ring(board, board.last)
    return _own_shape(board, move) if is_beside else -1


@kernel
def _shape(board: Board, point: int) -> int:
    code = 0
    for neighbour in _ring(board, point):
        code = code << 2 | board.colours[neighbour]
    return code


@kernel
def _own_shape(board: Board, point: int) -> int:
    """As if Black were to move."""
    code = _shape(board, point)
    return code if board.colour == BLACK else (code & 0x5555) << 1 | code >> 1 & 0x5555


@kernel
def _ring(board: Board, point: int) -> tuple[int, int, int, int, int, int, int, int]:
    above, below = point - board.stride, point + board.stride
    return above - 1, above, above + 1, point - 1, point + 1, below - 1, below, below + 1


@kernel
def _random_move(board: Board, rollout: Rollout, is_guided: bool) -> int:
    for left in range(board.empty_count, 0, -1):
        slot = rollout.random.below(left)
        point = board.empties[slot]
        if not is_own_eye(board, point) and board.is_playable(point):
            if not is_guided:
                return point
            # Small sacrifices must sometimes be made, or dead shapes would live.
            stones = stones_put_in_atari(board, point)
            if not stones or (
                stones <= _LARGEST_SACRIFICE and rollout.random.below(2) + (stones == 1)
            ):
                return point
        board.swap_empties(slot, left - 1)
    return PASS


@subroutine
def _local_move(board: Board, rollout: Rollout) -> int:
    """Near the last moves: a capture or an escape, or else a good shape. PASS if there is none."""
    moves, count = rollout.scratch, 0
    if rollout.random.below(16):
        for move in (board.last, board.before_last):
            if move != PASS:
                count = _list_atari_answers(board, move, moves, count)
                for neighbour in board.neighbours(move):
                    count = _list_atari_answers(board, neighbour, moves, count)
    if not count and board.last != PASS and len(rollout.weights):
        return _learned_answer(board, rollout)
    if not count and board.last != PASS and rollout.random.below(16):
        for point in _ring(board, board.last):
            if board.colours[point] == EMPTY and has_good_shape(board, point):
                count = _offer(board, point, moves, count)
    return moves[rollout.random.below(count)] if count else PASS


@kernel
def _learned_answer(board: Board, rollout: Rollout) -> int:
    luck = rollout.random.below(256)
    for point in _ring(board, board.last):
        if board.colours[point] == EMPTY:
            luck -= rollout.weights[_own_shape(board, point)]
            if luck < 0:
                is_sound = _offer(board, point, rollout.scratch, 0) and not is_own_eye(board, point)
                return point if is_sound else PASS
    return PASS


@kernel
def _list_atari_answers(board: Board, stone: int, moves: Moves, count: int) -> int:
    chain = board.chains[stone]
    if chain and is_short_of_liberties(board.liberties[chain]):
        return _list_rescues(board, chain, moves, count)
    return count


@subroutine
def _list_rescues(board: Board, chain: int, moves: Moves, count: int) -> int:
    """For a chain in atari: its last liberty and, if it is ours, captures of its attackers."""
    count = _offer(board, only_liberty(board.liberties[chain]), moves, count)
    if board.colours[chain] == board.colour:
        stone = chain
        for _ in range(board.sizes[chain]):
            for neighbour in board.neighbours(stone):
                tallies = board.liberties_at(neighbour)
                if board.colours[neighbour] == 3 - board.colour and is_short_of_liberties(tallies):
                    count = _offer(board, only_liberty(tallies), moves, count)
            stone = board.links[stone]
    return count


@kernel
def _offer(board: Board, point: int, moves: Moves, count: int) -> int:
    if count == len(moves) or point == board.ko or stones_put_in_atari(board, point):
        return count
    moves[count] = point
    return count + 1
