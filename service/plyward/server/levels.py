"""Levels of play, for any game.

A level is a fixed amount of search, and then a draw among the candidates that favours the better
ones. Higher levels search more and leave less to chance.
"""

import math
import random

from plyward.v1 import games_pb2
from plyward_engine.errors import InputError
from plyward_workers.jobs.budget import Budget

HIGHEST = 10

_FIRST_NODES, _LAST_NODES = 350, 150_000
_FIRST_SIMULATIONS, _LAST_SIMULATIONS = 3, 5_000
_FIRST_TEMPERATURE, _LAST_TEMPERATURE = 4.0, 0.04
_FIRST_CANDIDATES, _LAST_CANDIDATES = 12, 3
_PROVEN_MERIT = 4.0
"""Above any estimate's."""


def check_level(level: int) -> None:
    if not 1 <= level <= HIGHEST:
        raise InputError("level", f"must be from 1 to {HIGHEST}")


def budget(level: int, *, is_monte_carlo: bool) -> Budget:
    ends = (
        (_FIRST_SIMULATIONS, _LAST_SIMULATIONS) if is_monte_carlo else (_FIRST_NODES, _LAST_NODES)
    )
    return Budget(iterations=round(_between(level, *ends)))


def candidates(level: int) -> int:
    return round(_between(level, _FIRST_CANDIDATES, _LAST_CANDIDATES))


def draw_move(request: games_pb2.BestMoveRequest, answer: games_pb2.BestMoveResponse) -> None:
    """Replace the best move with the level's. The search behind it may have come from a cache."""
    if not (request.HasField("level") and answer.candidates):
        return
    answer.seed = request.seed if request.HasField("seed") else random.getrandbits(52)
    # One seed for a whole game must not make the same draw at every move.
    position = request.position.SerializeToString(deterministic=True)
    temperature = _between(request.level, _FIRST_TEMPERATURE, _LAST_TEMPERATURE)
    most_visits = max(candidate.visits for candidate in answer.candidates)
    merits = [_merit(candidate, most_visits) for candidate in answer.candidates]
    weights = [math.exp((merit - max(merits)) / temperature) for merit in merits]
    chance = random.Random(answer.seed.to_bytes(8) + position)
    answer.move = chance.choices(answer.candidates, weights)[0].move


def _merit(candidate: games_pb2.Candidate, most_visits: int) -> float:
    """It grows with the odds of winning, or with the visits, but ever more slowly."""
    evaluation = candidate.evaluation
    if evaluation.outcome in (games_pb2.OUTCOME_WIN, games_pb2.OUTCOME_LOSS):
        haste = 4 / math.sqrt(1 + (evaluation.plies_to_end or len(candidate.line) + 20))
        return (_PROVEN_MERIT + haste) * (1 if evaluation.outcome == games_pb2.OUTCOME_WIN else -1)
    if most_visits:
        return math.log((candidate.visits + 0.002) / most_visits)
    chance = min(max(evaluation.win_probability, 1e-11), 1 - 1e-11)
    return math.asinh(math.log(chance / (1 - chance)))


def _between(level: int, first: float, last: float) -> float:
    """Each level is the same multiple of the one below."""
    return float(first * (last / first) ** ((level - 1) / (HIGHEST - 1)))
