"""Shares a search's time among methods, and gives most to the one that found the record."""

from plyward_engine.optimize.continuous.evaluator import Evaluator
from plyward_engine.optimize.continuous.methods import Method

# For each method, in the order of their first runs: its share, and the nanoseconds that it spends
# on each variable of a point, beyond evaluating it.
_MEMBERS = {
    Method.LOCAL: (0.1, 3.0),
    Method.CMA_ES: (0.4, 7.0),
    Method.DIFFERENTIAL_EVOLUTION: (0.15, 7.0),
    Method.ANNEALING: (0.15, 0.3),
}
_LEADERS_BONUS = 4
_HANDICAPS = {Method.ANNEALING: 400, Method.DIFFERENTIAL_EVOLUTION: 600}
"""Evaluations for each variable. Where they are scarce, these methods' long runs must wait."""
_ROUND_NANOSECONDS = 200_000
"""Python's part in a run."""


class Portfolio:
    def __init__(self, method: Method, evaluator: Evaluator) -> None:
        members = list(_MEMBERS) if method is Method.PORTFOLIO else [method]
        variables, nanoseconds = evaluator.size, evaluator.nanoseconds
        self.spent = dict.fromkeys(members, 0.0)
        self.runs = dict.fromkeys(members, 0)
        self._costs = {member: nanoseconds + variables * _MEMBERS[member][1] for member in members}
        self._leader: Method | None = None
        if evaluator.is_frugal and method is Method.PORTFOLIO:
            for member, handicap in _HANDICAPS.items():
                self.spent[member] = handicap * variables * self._costs[member]

    def next_method(self) -> Method:
        def surplus(member: Method) -> float:
            bonus = _LEADERS_BONUS if member is self._leader else 1
            return self.spent[member] / (_MEMBERS[member][0] * bonus)

        return min(self.spent, key=surplus)

    def note_run(self, method: Method, evaluations: int, *, has_gained: bool) -> None:
        self.spent[method] += evaluations * self._costs[method] + _ROUND_NANOSECONDS
        self.runs[method] += 1
        self._leader = method if has_gained else self._leader
