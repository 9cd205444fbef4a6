"""When a constraint is met, and what breaking it costs a search."""

import enum
import math

from plyward_engine.native import F64, I64, Struct, kernel

EQUALITY_TOLERANCE = 1e-9
"""Times the larger side, if that is above 1."""
_ROUNDING = 1e-15


class Relation(enum.IntEnum):
    AT_MOST = 0
    BELOW = 1
    EQUAL = 2


RELATIONS = {
    "<=": Relation.AT_MOST,
    ">=": Relation.AT_MOST,
    "<": Relation.BELOW,
    ">": Relation.BELOW,
    "=": Relation.EQUAL,
    "==": Relation.EQUAL,
}


class Constraint(Struct):
    lesser: I64  # the registers of its sides
    greater: I64
    relation: I64
    scale: F64  # makes its excess comparable with others
    shift: F64  # the Lagrange multiplier, as an addition to the scaled excess

    @kernel
    def violation(self, lesser: float, greater: float) -> float:
        """0 if it is met, and infinite if a side has no value."""
        excess, size = lesser - greater, max(abs(lesser), abs(greater))
        if self.relation == Relation.EQUAL:
            is_met = abs(excess) <= EQUALITY_TOLERANCE * max(size, 1.0)
        else:
            is_met = excess < 0 if self.relation == Relation.BELOW else excess <= _ROUNDING * size
        if not size < math.inf or excess != excess:
            return math.inf
        return 0.0 if is_met else max(abs(excess), 1e-300)

    @kernel
    def strain(self, lesser: float, greater: float) -> float:
        """What a penalty grows with."""
        excess = self.scale * (lesser - greater) + self.shift
        return abs(excess) if self.relation == Relation.EQUAL else max(excess, 0.0)
