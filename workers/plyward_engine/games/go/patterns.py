"""Shapes around a point that make it worth playing, after MoGo's (Gelly and others, 2006).

Each is the 3 by 3 points around the move, and holds for either colour in any orientation.
X and O are stones, # is the edge, x is anything but X, o anything but O, and ? anything.
"""

import numpy as np
from numpy.typing import NDArray

from plyward_engine.games.go.board import BLACK, EDGE, EMPTY, WHITE

_GOOD = (
    "XOX ... ???",  # hane between two stones
    "XO. ... ?.?",  # hane that cannot be cut
    "XO? X.. x.?",  # turning at the head
    ".O. X.. ...",  # the diagonal attachment
    "XO? O.o ?o?",  # an unprotected cut
    "XO? O.X ???",  # a peeped cut
    "?X? O.O ooo",  # pushing through
    "X.? O.? ###",  # on the edge: chasing,
    "OX? X.O ###",  # blocking a cut,
    "?X? x.O ###",  # blocking a connection,
    "?XO x.x ###",  # descending,
    "?OX X.O ###",  # and cutting
)


def _codes(shape: NDArray[np.str_], first: int, second: int) -> NDArray[np.int64]:
    """Every code that fits: two bits for each of the eight neighbours, in reading order."""
    anything = {EMPTY, BLACK, WHITE, EDGE}
    allowed = {".": {EMPTY}, "#": {EDGE}, "X": {first}, "O": {second}, "?": anything}
    allowed |= {"x": anything - {first}, "o": anything - {second}}
    codes = np.zeros(1, np.int64)
    for sign in np.delete(shape.ravel(), 4):
        codes = np.add.outer(codes << 2, list(allowed[sign])).ravel()
    return codes


def _good_codes() -> NDArray[np.uint8]:
    is_good = np.zeros(1 << 16, bool)
    for pattern in _GOOD:
        shape = np.array([list(row) for row in pattern.split()])
        for turned in (np.rot90(side, turns) for side in (shape, shape.T) for turns in range(4)):
            is_good[_codes(turned, BLACK, WHITE)] = is_good[_codes(turned, WHITE, BLACK)] = True
    return np.packbits(is_good, bitorder="little")


GOOD_SHAPES = _good_codes()
"""A bit for each code."""
