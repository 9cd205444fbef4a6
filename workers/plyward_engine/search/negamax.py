"""The alpha-beta kernel: fail-soft principal variation search (Marsland, 1983), in negamax form.

A probe of the window (alpha, beta) returns v. If v <= alpha the true value is at most v, if
v >= beta it is at least v, and in between it is v. Values on the stack count their distances
from the root, and those in the table from their own position.

A selective probe may miss a win, but never claims a false one: no shortcut returns a decisive
value, and no move is left out while all that were tried lose.
"""

from typing import Generic

from plyward_engine.games.game import G, reachable_bounds
from plyward_engine.games.hints import Moves, Selection
from plyward_engine.games.values import DRAW, HUNCH, UNDECIDED, WIN, delayed
from plyward_engine.native import I16, I64, Flag, Span, Struct, kernel
from plyward_engine.native.bits import bit_length
from plyward_engine.search import selective
from plyward_engine.search.frame import SHOWN_PLIES, Frame, Trial, Verdict
from plyward_engine.search.ordering import MoveOrder
from plyward_engine.search.table import (
    ESTIMATE,
    NO_MOVE,
    PROOF,
    QUICK_PROOF,
    SELECTIVE_ESTIMATE,
    TO_THE_END,
    Entry,
    Table,
    table_key,
)

_FINDINGS_KEPT = 4096
_LEAST_SHARED_NODES = 64
_SHARED_FRACTION = 4096
"""A subtree is worth sharing once it makes up one part in this many of the whole search."""


class Negamax(Struct, Generic[G]):
    """One probe at a time, on a stack of its own. Index 0 of each span is the root."""

    table: Table
    order: MoveOrder
    selection: Selection
    states: Span[G]
    frames: Span[Frame]
    moves: Moves  # of the node being opened
    findings: Span[Entry]
    finding_count: I64
    verdicts: Span[Verdict]  # of this probe; empty unless the search is to be explained
    verdict_count: I64
    salt: I64  # keeps apart the entries of different games
    quick_plies: I64
    foresight: Flag  # use the hints that see past the horizon
    is_selective: Flag
    has_guessed: Flag  # this probe has relied on something short of a proof
    ply: I64
    nodes: I64

    @staticmethod
    def create(game: type[G], plies: int, table: Table, selection: Selection) -> "Negamax[G]":
        negamax: Negamax[G] = Negamax.for_type(game)(
            table=table,
            order=MoveOrder.create(plies + 1, game.MOST_MOVES, history=selection.history),
            selection=selection,
            states=Span.zeros(game, plies + 1),
            frames=Span.zeros(Frame, plies + 1),
            moves=Span.zeros(I16, game.MOST_MOVES),
            findings=Span.zeros(Entry, _FINDINGS_KEPT),
            quick_plies=game.QUICK_PROOF_PLIES,
            is_selective=any(bytes(selection)),
        )
        return negamax

    @kernel
    def begin(self, skipped: Moves, depth: int, alpha: int, beta: int) -> None:
        """Start a probe of every legal move in `states[0]` but the skipped ones."""
        self.ply, self.has_guessed, self.verdict_count = 0, False, 0
        root, frame = self.states[0], self.frames[0]
        frame.depth, frame.alpha, frame.beta = depth, alpha, beta
        frame.best, frame.nodes_before, frame.may_prune = -UNDECIDED, self.nodes, False
        self._identify(root, frame)
        frame.best_move = self.table.find(frame.key).move
        legal, count = root.legal_moves(self.moves), 0
        for index in range(legal):
            move = self.moves[count] = self.moves[index]
            count += not _contains(skipped, move)
        self._line_up(root, frame, count)
        if len(skipped):
            frame.key = 0  # a value of some moves is not the position's

    @kernel
    def resume(self, pause_at: int, table_changed: bool) -> int:
        """The probe's value, or UNDECIDED if `nodes` reached `pause_at` first."""
        value = self._settle_from_table() if table_changed else UNDECIDED
        while True:
            while value != UNDECIDED:
                if self.ply == 0:
                    return value
                self.ply -= 1
                if self.verdict_count < len(self.verdicts):
                    self._note_verdict(-value)
                value = self._hear(-value)
            if self.nodes >= pause_at:
                return UNDECIDED
            self._descend()
            value = self._open()

    @kernel
    def remembered_move(self, state: G, depth: int) -> int:
        """What the table holds for a search of this depth. It may not be legal."""
        frame = self.frames[1]
        frame.depth = depth
        self._identify(state, frame)
        return self.table.find(frame.key).move

    @kernel
    def _descend(self) -> None:
        """Make the top node's next trial."""
        ply = self.ply
        frame, child = self.frames[ply], self.frames[ply + 1]
        self.states[ply + 1].copy_from(self.states[ply])
        state, alpha = self.states[ply + 1], max(frame.alpha, frame.best)
        child.alpha, child.beta = -frame.beta if frame.trial == Trial.FULL else -alpha - 1, -alpha
        child.depth = frame.depth - (frame.depth != TO_THE_END)
        child.own_last_gist = frame.last_gist
        if frame.trial == Trial.NULL_MOVE:
            state.skip_turn()
            child.last_gist = 0
            child.depth = selective.depth_after_null_move(self.selection, frame)
        else:
            child.last_gist = state.gist(frame.move)
            state.play(frame.move)
        if frame.trial == Trial.REDUCED:
            if state.is_threatened():
                frame.trial = Trial.SCOUT
            else:
                child.depth = selective.reduced_depth(frame)
        self.ply = ply + 1
        self.nodes += 1

    @kernel
    def _open(self) -> int:
        """The top node's value if it needs no search; else UNDECIDED, with its first trial set."""
        ply = self.ply
        state, frame = self.states[ply], self.frames[ply]
        is_selective = self.is_selective and frame.depth != TO_THE_END

        # 1. The rules, or the game's own foresight, may settle it.
        result = state.result()
        if result != UNDECIDED:
            return delayed(result, ply)
        if is_selective and 0 < state.plies_since_repeat() <= ply:
            self.has_guessed = True
            return DRAW  # whoever could repeat once can repeat again
        least, most = reachable_bounds(state) if self.foresight else (1 - WIN, WIN - 1)
        least, most = delayed(least, ply), delayed(most, ply)
        value = _settled(frame, least, most)
        if value != UNDECIDED:
            return value

        # 2. So may the table. A threat is worth another ply.
        is_threatened = is_selective and state.is_threatened()
        if is_threatened and 0 <= frame.depth < self.frames[0].depth:
            frame.depth += 1
        frame.key, frame.best, frame.best_move = 0, -UNDECIDED, NO_MOVE
        frame.nodes_before, frame.may_prune = self.nodes, False
        if frame.depth > 0 and state.is_worth_an_entry():
            self._identify(state, frame)
            value = self._look_up(frame, ply)
            if value != UNDECIDED:
                return value

        # 3. At the horizon, take the estimate, unless tactics may improve on it.
        is_last = ply + 1 == len(self.frames) or frame.depth <= -self.selection.quiescence_plies
        if is_last or (is_selective and not is_threatened and frame.depth != TO_THE_END):
            self._estimate(state, frame, least, most)
            if is_last or selective.is_good_enough(self.selection, frame):
                return frame.estimate
            if frame.depth <= 0:
                frame.best = frame.estimate
            frame.depth -= selective.is_unpromising(self.selection, frame)
            frame.may_prune = True

        # 4. Else it must be searched, perhaps beginning with a pass.
        if frame.may_prune and selective.may_pass(self.selection, frame, self.frames[ply - 1]):  # noqa: SIM102
            if state.likes_to_move():
                frame.trial = Trial.NULL_MOVE
                return UNDECIDED
        return self._begin_moves()

    @kernel
    def _estimate(self, state: G, frame: Frame, least: int, most: int) -> None:
        value, history, self.has_guessed = state.evaluate(), self.order.history, True
        if history.is_used():
            value += history.correction(state.structure(), self.ply)
        frame.estimate = frame.impression = min(max(value, least), most)
        earlier = self.frames[max(self.ply - 2, 0)]
        frame.is_improving = not earlier.may_prune or frame.impression >= earlier.impression
        if history.is_used() and frame.key:
            entry = self.table.find(frame.key)
            bounded = min(max(frame.impression, entry.lower), entry.upper)
            frame.estimate = bounded if abs(bounded) < HUNCH else frame.impression

    @kernel
    def _begin_moves(self) -> int:
        state, frame = self.states[self.ply], self.frames[self.ply]
        if frame.depth <= 0 and frame.may_prune:
            count = state.tactical_moves(self.moves)
        elif self.foresight:
            count = state.sound_moves(self.moves)
        else:
            count = state.legal_moves(self.moves)
        if not (count and self._line_up(state, frame, count)):
            return frame.best
        return self._refutation(state, frame) if frame.key & PROOF else UNDECIDED

    @kernel
    def _refutation(self, state: G, frame: Frame) -> int:
        """Enhanced transposition cutoffs (Plaat and others, 1996): some move may already be
        proven good enough."""
        for index in range(frame.count):
            key = self._proof_key_after(state, self.moves[index])
            value = -delayed(self.table.find(key).upper, self.ply + 1)
            if value >= frame.beta:
                return value
        return UNDECIDED

    @kernel
    def _line_up(self, state: G, frame: Frame, count: int) -> bool:
        """Rank the moves, and make the first the next trial. False if none is worth it."""
        frame.count, frame.tried = count, 0
        for index in range(count):
            move = self.moves[index]
            if frame.depth > 1:
                self.table.prefetch(self._proof_key_after(state, move))
            self.order.enter(state, frame, self.ply, index, move)
        return self._next_trial(state, frame)

    @kernel
    def _next_trial(self, state: G, frame: Frame) -> bool:
        while frame.tried < frame.count:
            self.order.take_best(state, frame, self.ply)
            frame.trial = Trial.SCOUT if frame.tried else Trial.FULL
            frame.tried += 1
            if not (self.is_selective and frame.depth != TO_THE_END and frame.is_quiet):
                return True
            if frame.may_prune and selective.is_hopeless(self.selection, frame):
                return False
            if not (frame.may_prune and selective.is_bad(self.selection, state, frame)):
                if selective.is_late(self.selection, frame):
                    frame.trial = Trial.REDUCED
                return True
        return False

    @kernel
    def _hear(self, value: int) -> int:
        """Take the value of the last trial. Returns the node's own once that is known."""
        state, frame = self.states[self.ply], self.frames[self.ply]
        if frame.trial == Trial.NULL_MOVE:
            return min(value, HUNCH) if value >= frame.beta else self._begin_moves()
        if value > max(frame.alpha, frame.best):
            # It beats the best so far, so a cheap trial is repeated with more care.
            if frame.trial == Trial.REDUCED:
                frame.trial = Trial.SCOUT
                return UNDECIDED
            if frame.trial == Trial.SCOUT and value < frame.beta:
                frame.trial = Trial.FULL
                return UNDECIDED
            frame.best_move = frame.move
        frame.best = max(frame.best, value)
        if value >= frame.beta:
            self.order.reward(state, frame, self.ply)
        elif self._next_trial(state, frame):
            return UNDECIDED
        if self.order.history.is_used() and selective.shows_an_error(state, frame):
            error = frame.best - frame.impression
            self.order.history.correct(state.structure(), self.ply, error, frame.depth)
        if frame.key:
            self._remember(frame)
        return frame.best

    @kernel
    def _note_verdict(self, value: int) -> None:
        frame, child = self.frames[self.ply], self.frames[self.ply + 1]
        if self.ply < SHOWN_PLIES and frame.trial != Trial.NULL_MOVE:
            verdict = self.verdicts[self.verdict_count]
            verdict.ply, verdict.move, verdict.value = self.ply, frame.move, value
            verdict.alpha, verdict.beta = -child.beta, -child.alpha
            self.verdict_count += 1

    @kernel
    def _identify(self, state: G, frame: Frame) -> None:
        if frame.depth >= state.plies_left():
            frame.depth = TO_THE_END
            kind = QUICK_PROOF if state.plies_left() <= self.quick_plies else PROOF
        else:
            kind = SELECTIVE_ESTIMATE if self.is_selective else ESTIMATE
        frame.key = table_key(state.key() ^ self.salt, kind)

    @kernel
    def _proof_key_after(self, state: G, move: int) -> int:
        is_quick = state.plies_left() - 1 <= self.quick_plies
        return table_key(state.key_after(move) ^ self.salt, QUICK_PROOF if is_quick else PROOF)

    @kernel
    def _look_up(self, frame: Frame, ply: int) -> int:
        """The node's value if the table settles it. Else it may learn which move to try first."""
        entry = self.table.find(frame.key if frame.depth == TO_THE_END else frame.key & -4 | PROOF)
        value = _settled(frame, delayed(entry.lower, ply), delayed(entry.upper, ply))
        if value == UNDECIDED and frame.depth != TO_THE_END:
            entry, self.has_guessed = self.table.find(frame.key), True
            if entry.depth >= frame.depth:
                value = _settled(frame, delayed(entry.lower, ply), delayed(entry.upper, ply))
        if frame.best == -UNDECIDED:
            frame.best_move = entry.move
        return value

    @kernel
    def _remember(self, frame: Frame) -> None:
        value = delayed(frame.best, -self.ply)
        lower = value if frame.best > frame.alpha else -WIN
        upper = value if frame.best < frame.beta else WIN
        nodes = self.nodes - frame.nodes_before
        cost = 4 * bit_length(nodes)
        entry = self.table.store(frame.key, lower, upper, frame.best_move, frame.depth, cost)
        worth_sharing = nodes >= _LEAST_SHARED_NODES + self.nodes // _SHARED_FRACTION
        if worth_sharing and self.finding_count < len(self.findings):
            self.findings[self.finding_count] = entry
            self.finding_count += 1

    @kernel
    def _settle_from_table(self) -> int:
        """Drop the work under the highest open node that another search has settled."""
        for ply in range(1, self.ply + 1):
            if self.frames[ply].key:
                value = self._look_up(self.frames[ply], ply)
                if value != UNDECIDED:
                    self.ply = ply
                    return value
        return UNDECIDED


@kernel
def _settled(frame: Frame, least: int, most: int) -> int:
    """The value that these bounds give a node in its window, or UNDECIDED."""
    if least >= frame.beta or least == most:
        return least
    return most if most <= frame.alpha else UNDECIDED


@kernel
def _contains(moves: Moves, move: int) -> bool:
    for index in range(len(moves)):
        if moves[index] == move:
            return True
    return False
