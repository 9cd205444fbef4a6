"""A node on alpha-beta's stack."""

import enum

from plyward_engine.native import I64, Flag, Struct

SHOWN_PLIES = 2


class Trial(enum.IntEnum):
    """How a node is searching its current move."""

    FULL = 0  # in the node's own window
    SCOUT = 1  # in a null window: is it better than the best so far?
    REDUCED = 2  # the same, less deeply
    NULL_MOVE = 3  # not a move, but a pass


class Frame(Struct):
    key: I64  # in the table; 0 if it is not to be stored
    depth: I64  # 0 or less in quiescence
    alpha: I64  # as the node was opened
    beta: I64
    best: I64
    best_move: I64  # at first, the table's
    count: I64
    tried: I64  # with the current move
    move: I64
    trial: I64
    nodes_before: I64
    impression: I64  # the game's evaluation, corrected by the history; set if `may_prune`
    estimate: I64  # the same, within the bounds that the table has
    killer: I64  # the last quiet move that cut off at this ply
    last_gist: I64  # of the move that led here
    own_last_gist: I64  # and of the one before
    repute: I64  # the plies by which the history shortens or lengthens the current move's reduction
    is_quiet: Flag  # the current move is
    is_improving: Flag  # the impression is no worse than two plies ago
    may_prune: Flag


class Verdict(Struct):
    """What a trial near the root came to, and its window, for the player who made the move."""

    ply: I64
    move: I64
    value: I64
    alpha: I64
    beta: I64
