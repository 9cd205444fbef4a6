"""The alpha-beta kernel: fail-soft principal variation search (Marsland, 1983), in negamax form.

A probe of the window (alpha, beta) returns v. If v <= alpha the true value is at most v, if
v >= beta it is at least v, and in between it is v. Values on the stack count their distances
from the root, and those in the table from their own position.
"""

from typing import Generic

from plyward_engine.games.game import G, Moves
from plyward_engine.games.values import UNDECIDED, WIN, delayed
from plyward_engine.native import I16, I64, Flag, Span, Struct, kernel
from plyward_engine.native.bits import bit_length
from plyward_engine.native.random import draw, scramble
from plyward_engine.search.table import NO_MOVE, TO_THE_END, Entry, Table

_FINDINGS_KEPT = 4096
_LEAST_SHARED_NODES = 64
_SHARED_FRACTION = 4096
"""A subtree is worth sharing once it makes up one part in this many of the whole search."""
_VARIED_PLIES = 10


class Frame(Struct):
    """A node whose moves are being tried."""

    key: I64  # in the table
    depth: I64
    alpha: I64  # as the node was opened
    beta: I64
    best: I64
    best_move: I64
    tried: I64
    count: I64
    nodes_before: I64
    scouting: Flag  # the current move is being tested with a null window


class Negamax(Struct, Generic[G]):
    """One probe at a time, on a stack of its own. Index 0 of each span is the root."""

    table: Table
    states: Span[G]
    frames: Span[Frame]
    moves: Moves  # `width` for each ply
    ranks: Span[I64]
    findings: Span[Entry]
    finding_count: I64
    width: I64
    salt: I64  # keeps apart the entries of different games
    variant: I64  # unless 0, varies the order of moves, so that workers part ways
    foresight: Flag  # use the hints that see past the horizon
    ply: I64
    nodes: I64

    @staticmethod
    def create(game: type[G], plies: int, table: Table) -> "Negamax[G]":
        negamax: Negamax[G] = Negamax.for_type(game)(
            table=table,
            states=Span.zeros(game, plies + 1),
            frames=Span.zeros(Frame, plies + 1),
            moves=Span.zeros(I16, (plies + 1) * game.MOST_MOVES),
            ranks=Span.zeros(I64, game.MOST_MOVES),
            findings=Span.zeros(Entry, _FINDINGS_KEPT),
            width=game.MOST_MOVES,
        )
        return negamax

    @kernel
    def begin(self, root: G, skipped: Moves, depth: int, alpha: int, beta: int) -> None:
        """Start a probe of every legal move but the skipped ones."""
        self.ply = 0
        self.states[0] = root
        frame = self.frames[0]
        frame.depth, frame.alpha, frame.beta = depth, alpha, beta
        self._identify(root, frame)
        legal, count = root.legal_moves(self.moves), 0
        for index in range(legal):
            move = self.moves[count] = self.moves[index]
            count += not _contains(skipped, move)
        self._prepare(root, frame, count, self.table.find(frame.key).move)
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
                value = self._hear(-value)
            if self.nodes >= pause_at:
                return UNDECIDED
            self._descend()
            value = self._open()

    @kernel
    def _descend(self) -> None:
        """Play the next move of the top node."""
        ply = self.ply
        frame, child = self.frames[ply], self.frames[ply + 1]
        alpha = max(frame.alpha, frame.best)
        child.alpha = -alpha - 1 if frame.scouting else -frame.beta
        child.beta = -alpha
        child.depth = frame.depth - (frame.depth != TO_THE_END)
        self.states[ply + 1] = self.states[ply]
        self.states[ply + 1].play(self.moves[ply * self.width + frame.tried])
        self.ply = ply + 1
        self.nodes += 1

    @kernel
    def _open(self) -> int:
        """The top node's value if it needs no search; else UNDECIDED, with its moves ready."""
        ply = self.ply
        state, frame = self.states[ply], self.frames[ply]

        # 1. The rules, or the game's own foresight, may settle it.
        result = state.result()
        if result != UNDECIDED:
            return delayed(result, ply)
        least, most = state.bounds() if self.foresight else (1 - WIN, WIN - 1)
        value = _settled(frame, delayed(least, ply), delayed(most, ply))
        if value != UNDECIDED:
            return value
        if frame.depth == 0:
            return min(max(state.evaluate(), delayed(least, ply)), delayed(most, ply))

        # 2. So may the table. A forced move is not worth an entry.
        moves = self.moves[ply * self.width :]
        count = state.sound_moves(moves) if self.foresight else state.legal_moves(moves)
        frame.key, first = 0, NO_MOVE
        if count > 1:
            self._identify(state, frame)
            value, first = self._look_up(frame, ply)
            if value != UNDECIDED:
                return value

        # 3. Else it must be searched.
        self._prepare(state, frame, count, first)
        return UNDECIDED

    @kernel
    def _hear(self, value: int) -> int:
        """Take the value of the move just tried. Returns the node's own once that is known."""
        frame = self.frames[self.ply]
        if frame.scouting and max(frame.alpha, frame.best) < value < frame.beta:
            frame.scouting = False  # it beats the best so far: search it again for its value
            return UNDECIDED
        if value > frame.best:
            frame.best = value
            frame.best_move = self.moves[self.ply * self.width + frame.tried]
        frame.tried += 1
        if value < frame.beta and frame.tried < frame.count:
            frame.scouting = True
            return UNDECIDED
        if frame.key:
            self._remember(frame)
        return frame.best

    @kernel
    def _prepare(self, state: G, frame: Frame, count: int, first: int) -> None:
        """Put the top node's moves in order: `first`, then by the game's priority."""
        frame.count, frame.tried, frame.scouting = count, 0, False
        frame.best, frame.nodes_before = -UNDECIDED, self.nodes
        if count == 1:
            return
        moves, ranks = self.moves[self.ply * self.width :], self.ranks
        for index in range(count):
            move = moves[index]
            self.table.prefetch(scramble(state.key_after(move) ^ self.salt))
            rank = 1 << 31 if move == first else state.priority(move)
            place = index
            while place and ranks[place - 1] < rank:
                ranks[place], moves[place] = ranks[place - 1], moves[place - 1]
                place -= 1
            ranks[place], moves[place] = rank, move
        if self.variant and self.ply < _VARIED_PLIES and count > 2:
            _vary(moves[:count], self.variant, frame.key)

    @kernel
    def _identify(self, state: G, frame: Frame) -> None:
        if frame.depth >= state.plies_left():
            frame.depth = TO_THE_END
        frame.key = scramble(state.key() ^ self.salt) & -2 | (frame.depth == TO_THE_END)

    @kernel
    def _look_up(self, frame: Frame, ply: int) -> tuple[int, int]:
        """The node's value if the table settles it, and the move to try first."""
        entry = self.table.find(frame.key | 1)
        value = _settled(frame, delayed(entry.lower, ply), delayed(entry.upper, ply))
        if value == UNDECIDED and frame.depth != TO_THE_END:
            entry = self.table.find(frame.key)
            if entry.depth >= frame.depth:
                value = _settled(frame, delayed(entry.lower, ply), delayed(entry.upper, ply))
        return value, entry.move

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
                value, _ = self._look_up(self.frames[ply], ply)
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
def _vary(moves: Moves, variant: int, key: int) -> None:
    """Reorder all but the first move. If that fails to cut, probably every move must be tried,
    and workers that go through them from different ends meet in the middle."""
    last = len(moves) - 1
    if variant & 1:
        for low in range(2, (last + 3) // 2):
            moves[low], moves[last + 2 - low] = moves[last + 2 - low], moves[low]
    if variant > 1:
        other = 1 + (draw(key, variant) & 0xFFFF) % last
        moves[1], moves[other] = moves[other], moves[1]


@kernel
def _contains(moves: Moves, move: int) -> bool:
    for index in range(len(moves)):
        if moves[index] == move:
            return True
    return False
