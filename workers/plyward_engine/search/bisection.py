"""Which value a prover should test next, given that the true one is from `least` to `most`."""

from plyward_engine.games.values import DRAW, WIN, by_margin, margin_of
from plyward_engine.native import kernel


@kernel
def next_margin(least: int, most: int) -> int:
    """A value in (least, most] to test for: first a win, and then outwards in growing steps."""
    low, high = margin_of(least), margin_of(most)
    if low < 1 <= high:
        return by_margin(1)
    middle = (low + high + 1) // 2
    return by_margin(min(middle, low + 1 + low // 2) if low > 0 else max(middle, high + high // 2))


@kernel
def next_distance(least: int, most: int, horizon: int) -> int:
    """A value in (least, most] to test for.

    Results are put on a ladder with the draw at 0 and the quickest win on top. This is bisection,
    except that quick results are tested first: they need only a shallow search.
    """
    low, high = _rung(least, horizon), _rung(most, horizon)
    middle = (low + high + 1) // 2
    middle = max(middle, (high + 1) // 2) if middle > 0 else min(middle, (low + 2) // 2)
    distance = horizon + 1 - abs(middle)
    return DRAW if middle == 0 else WIN - distance if middle > 0 else distance - WIN


@kernel
def _rung(value: int, horizon: int) -> int:
    height = horizon + 1 - (WIN - abs(value)) if value else 0
    return height if value > 0 else -height
