"""Random requests whose right answers are known without Plyward."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass

from plyward.v1.common_pb2 import STOP_REASON_SOLVED

WIDTH = 7
COLUMNS = "1234567"
ENDGAME_STONES = 34


@dataclass(frozen=True)
class Case:
    method: str
    arguments: tuple
    options: dict
    is_right: Callable
    """Given the answer."""


def _drop(own, filled, column):
    """The position after a move, and whether it wins. None if the column is full."""
    cell = filled + (1 << 7 * column) & 0b111111 << 7 * column
    if not cell:
        return None
    stones = own | cell
    wins = any(stones & stones >> n & stones >> 2 * n & stones >> 3 * n for n in (1, 6, 7, 8))
    return (own ^ filled, filled | cell), wins


def _play_at_random(random, stones):
    """The moves and the position of an unfinished game of Connect Four."""
    moves, position = "", (0, 0)
    while len(moves) < stones:
        for column in random.sample(range(WIDTH), WIDTH):
            dropped = _drop(*position, column)
            if dropped and not dropped[1]:
                moves, position = moves + COLUMNS[column], dropped[0]
                break
        else:
            moves, position = "", (0, 0)
    return moves, position


@functools.lru_cache(10_000)
def _exact_scores(own, filled):
    """For each legal move, by plain minimax."""
    scores = {}
    for column in range(WIDTH):
        if dropped := _drop(own, filled, column):
            following, wins = dropped
            if wins:
                scores[COLUMNS[column]] = 21 - filled.bit_count() // 2
            else:
                scores[COLUMNS[column]] = -max(_exact_scores(*following).values(), default=0)
    return scores


def endgame(random, move_seconds):
    """A position that is solved at once."""
    moves, position = _play_at_random(random, ENDGAME_STONES)

    def is_right(answer):
        scores = _exact_scores(*position)
        is_best = answer.evaluation.score == scores.get(answer.move) == max(scores.values())
        return is_best and answer.stop_reason == STOP_REASON_SOLVED

    return Case("best_move", ("connect4", moves), {"time": 0.25}, is_right)


def timed_move(random, move_seconds):
    """A search that takes all its time."""
    moves, position = _play_at_random(random, 12)

    def is_right(answer):
        legal = {COLUMNS[column] for column in range(WIDTH) if _drop(*position, column)}
        visits = {candidate.move: candidate.visits for candidate in answer.candidates}
        return visits.keys() == legal and sum(visits.values()) == answer.stats.iterations > 0

    return Case(
        "best_move", ("connect4", moves), {"algorithm": "uct", "time": move_seconds}, is_right
    )


def minimum(random, move_seconds):
    """Rastrigin's function in two variables, shifted. Seeded, so that repeats can be cached."""
    shifts = {name: round(random.uniform(-2, 2), 6) for name in "xy"}
    terms = (f"({x}{-s:+})^2 + 10 - 10*cos(2*pi*({x}{-s:+}))" for x, s in shifts.items())

    def is_right(answer):
        offsets = [answer.point[name] - shift for name, shift in shifts.items()]
        value = sum(d * d + 10 - 10 * math.cos(2 * math.pi * d) for d in offsets)
        return abs(answer.value - value) < 1e-9 and value < 1e-5

    arguments = (" + ".join(terms), dict.fromkeys(shifts, (-5, 5)))
    return Case("minimize", arguments, {"target": 1e-6, "time": 0.25, "seed": 1}, is_right)


KINDS = {"endgame": endgame, "timed_move": timed_move, "minimum": minimum}
