"""Runs of alpha-beta probes, each chosen by the last one's result.

An easy proof is a dozen tiny probes, which take less time than Python would to step between them.
"""

from typing import Annotated

from plyward_engine.games.game import G, reachable_bounds
from plyward_engine.games.hints import Moves
from plyward_engine.games.values import (
    DEEPEST,
    DRAW,
    HUNCH,
    UNDECIDED,
    WIDEST_MARGIN,
    WIN,
    delayed,
)
from plyward_engine.native import I64, Flag, Struct, kernel
from plyward_engine.search.bisection import next_distance, next_margin
from plyward_engine.search.negamax import Negamax
from plyward_engine.search.table import NO_MOVE, TO_THE_END

# Tasks
PROBE = 0  # one window
PROVE = 1  # narrow the range of the root's value with null windows, until one value is left
FOLLOW = 2  # make `line`: `move`, and then replies that each keep `value`
RESUME = 3  # go on with the task that paused


class Errand(Struct):
    task: I64
    depth: I64
    alpha: I64  # the window of the current probe
    beta: I64
    value: I64  # while proving, the least that it can be
    most: I64
    move: I64  # which reaches `value`
    counts_margin: Flag
    table_changed: Flag
    skipped: Moves  # at the root
    length: I64
    line: Annotated[Moves, DEEPEST]

    @kernel
    def run(self, search: Negamax[G], root: G, task: int, pause_at: int) -> bool:
        """Whether the task came to its end before the search's `nodes` reached `pause_at`."""
        state, is_probing = search.states[0], task == RESUME
        if not is_probing:
            self.task = task
            state.copy_from(root)
            if not self._begin(state):
                return True
        while True:
            if not is_probing:
                search.begin(self.skipped, self.depth, self.alpha, self.beta)
            value = search.resume(pause_at, self.table_changed)
            self.table_changed = is_probing = False
            if value == UNDECIDED:
                return False
            if not self._hear(state, value, search.frames[0].best_move):
                return True

    @kernel
    def _begin(self, state: G) -> bool:
        """This and the methods below set the next window, or return False if there is none."""
        if self.task == PROVE:
            worst, most = reachable_bounds(state)
            self.counts_margin = HUNCH < abs(worst) <= WIDEST_MARGIN
            self.depth, self.value, self.move = TO_THE_END, -WIN, NO_MOVE
            self.most = min(self.most, most) if len(self.skipped) else most
            return self._bisect(state)
        self.length = 0
        return self.task == PROBE or self._extend(state, self.move)

    @kernel
    def _hear(self, state: G, value: int, move: int) -> bool:
        if self.task == FOLLOW:
            return value >= self.beta and self._extend(state, move)
        if self.task == PROVE and value < self.beta:
            self.most = value
        else:
            self.value, self.move = value, move
        return self.task == PROVE and self._bisect(state)

    @kernel
    def _bisect(self, state: G) -> bool:
        if self.value >= self.most:
            return False
        if self.counts_margin:
            self.beta = next_margin(self.value, self.most)
        else:
            self.beta = next_distance(self.value, self.most, state.plies_left())
        self.alpha = self.beta - 1
        return True

    @kernel
    def _extend(self, state: G, move: int) -> bool:
        self.line[self.length] = move
        self.length += 1
        state.play(move)
        self.depth -= self.depth != TO_THE_END
        self.value = self.beta = delayed(-self.value, -1)
        self.alpha = self.beta - 1
        return self.depth > 0 and self.length < DEEPEST and state.result() == UNDECIDED

    @property
    def has_won(self) -> bool:
        """A proof that is under way has already found a winning move."""
        return self.task == PROVE and self.value > DRAW
