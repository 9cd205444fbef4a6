"""Matches. Each random opening is played twice, once from each side."""

import math
import random
import statistics
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import dataclass

from plyward.client import Client
from plyward.engines.players import RESIGN, Player, Terms
from plyward.errors import InvalidRequestError, PlywardError
from plyward.v1.games_pb2 import OUTCOME_DRAW, OUTCOME_LOSS, OUTCOME_WIN

Entrant = Callable[[], AbstractContextManager[Player]]
"""Starts a player for one game."""

_POINTS = {OUTCOME_WIN: 1.0, OUTCOME_DRAW: 0.5, OUTCOME_LOSS: 0.0}
_LONGEST_GAME = 1000
"""Then it is a draw."""
_Z_95 = 1.96


@dataclass(frozen=True)
class Standing:
    """For the first entrant."""

    pairs: tuple[tuple[float, float], ...]

    def count(self, points: float) -> int:
        return sum(pair.count(points) for pair in self.pairs)

    @property
    def score(self) -> float:
        return statistics.mean(sum(pair) / 2 for pair in self.pairs)

    @property
    def interval(self) -> tuple[float, float]:
        """95%, over pairs, as an opening's two games are not independent. One won and one lost
        pair are added for the spread, so that a short clean sweep does not look certain."""
        spread = statistics.pstdev([0, 1, *(sum(pair) / 2 for pair in self.pairs)])
        margin = _Z_95 * spread / math.sqrt(len(self.pairs))
        return max(self.score - margin, 0), min(self.score + margin, 1)

    def __str__(self) -> str:
        low, high = map(elo, self.interval)
        games = f"+{self.count(1)} ={self.count(0.5)} -{self.count(0)}"
        rating = f"Elo {elo(self.score):+.0f} (95%: {low:+.0f} to {high:+.0f})"
        return f"{games}, {self.score:.1%}, {rating}"


def elo(score: float) -> float:
    if score in (0, 1):
        return math.copysign(math.inf, score - 0.5)
    return 400 * math.log10(score / (1 - score))


def play_match(
    referee: Client,
    terms: Terms,
    entrants: tuple[Entrant, Entrant],
    *,
    pairs: int,
    opening_plies: int,
    seed: int | None = None,
    concurrency: int = 1,
) -> Iterator[Standing]:
    """Yields the standing after each pair of games."""

    def play_pair(opening: list[str]) -> tuple[float, float]:
        return _play(referee, terms, entrants, opening), 1 - _play(
            referee, terms, entrants[::-1], opening
        )

    choose = random.Random(seed)
    openings = [_opening(referee, terms, opening_plies, choose) for _ in range(pairs)]
    results, threads = [], ThreadPoolExecutor(concurrency)
    try:
        for pair in threads.map(play_pair, openings):
            results.append(pair)
            yield Standing(tuple(results))
    finally:
        threads.shutdown(wait=False, cancel_futures=True)


def _opening(referee: Client, terms: Terms, plies: int, choose: random.Random) -> list[str]:
    moves: list[str] = []
    for _ in range(plies):
        if legal := referee.inspect_position(terms.game, moves, rules=terms.rules).legal_moves:
            moves.append(choose.choice([move for move in legal if move != "pass"] or legal))
    return moves


def _play(referee: Client, terms: Terms, entrants: Sequence[Entrant], opening: list[str]) -> float:
    """The points of the entrant who has the first move."""
    moves = list(opening)
    with entrants[0]() as first, entrants[1]() as second:
        while len(moves) < _LONGEST_GAME:
            mover = len(moves) % 2
            try:
                board = referee.inspect_position(terms.game, moves, rules=terms.rules)
            except InvalidRequestError as fault:
                raise PlywardError(f"{fault.cause}; the game was: {' '.join(moves)}") from None
            if board.game_over:
                return abs(mover - _POINTS[board.outcome])
            is_forced_pass = board.legal_moves == ["pass"]
            moves.append("pass" if is_forced_pass else (first, second)[mover].choose(moves))
            if moves[-1] == RESIGN:
                return mover
    return 0.5
