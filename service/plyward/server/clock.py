"""How much of a game clock to spend on one move."""

from plyward.v1.games_pb2 import Clock
from plyward_engine.errors import InputError
from plyward_workers.jobs.budget import LONGEST_SECONDS

_USUAL_MOVES_LEFT = 30
_LARGEST_SHARE = 0.8
_TRANSIT_SECONDS = 0.02
"""Kept back from each move, for the call and its answer."""
_SHORTEST_SECONDS = 0.001


def seconds_for_move(clock: Clock) -> float:
    left, increment = clock.time_left.ToNanoseconds() / 1e9, clock.increment.ToNanoseconds() / 1e9
    if left <= 0:
        raise InputError("clock.time_left", "must be above 0")
    for name, value in (("increment", increment), ("moves_to_go", clock.moves_to_go)):
        if value < 0:
            raise InputError(f"clock.{name}", "must not be negative")
    share = left / (clock.moves_to_go or _USUAL_MOVES_LEFT) + increment
    return max(
        min(share, _LARGEST_SHARE * left, LONGEST_SECONDS) - _TRANSIT_SECONDS, _SHORTEST_SECONDS
    )
