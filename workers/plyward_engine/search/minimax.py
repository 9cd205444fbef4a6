"""Minimax, in its negamax form: every line is followed to a fixed depth, and nothing is pruned."""

from typing import Annotated, Generic

from plyward_engine.games.game import G, Game
from plyward_engine.games.hints import Moves
from plyward_engine.games.position import after, legal_moves
from plyward_engine.games.values import DEEPEST, UNDECIDED, delayed
from plyward_engine.native import I16, I64, Span, Struct, kernel
from plyward_engine.resumable import UNLIMITED, Search, Steps, StopReason
from plyward_engine.search.analysis import Analysis, glance, rank

_DIRECT_NODES = 1_000_000
"""A tree found to be larger is deepened ply by ply, so that a limit leaves a useful answer."""


class _Frame(Struct):
    """A node whose moves are being tried."""

    tried: I64
    count: I64
    best: I64
    line_length: I64
    line: Annotated[Moves, DEEPEST]


class _Walk(Struct, Generic[G]):
    """A depth-first walk with its own stack. Index 0 of each span is the walk's root."""

    states: Span[G]
    frames: Span[_Frame]
    moves: Moves  # `width` for each ply
    width: I64
    depth: I64
    ply: I64
    nodes: I64
    finished_games: I64

    @kernel
    def begin(self, root: G, depth: int) -> int:
        self.states[0] = root
        self.depth = depth
        self.ply = 0
        return self._open()

    @kernel
    def resume(self, pause_at: int) -> int:
        """The root's value, or UNDECIDED if `nodes` reached `pause_at` first."""
        while self.nodes < pause_at:
            ply = self.ply
            self.states[ply + 1].copy_from(self.states[ply])
            self.states[ply + 1].play(self.moves[ply * self.width + self.frames[ply].tried])
            self.ply = ply + 1
            value = self._open()
            while value != UNDECIDED:
                if self.ply == 0:
                    return value
                self.ply -= 1
                value = self._hear(delayed(-value, 1))
        return UNDECIDED

    @kernel
    def _open(self) -> int:
        """The value of a leaf, or UNDECIDED for a node with moves to try."""
        state, frame = self.states[self.ply], self.frames[self.ply]
        self.nodes += 1
        frame.line_length = 0
        result = state.result()
        if result != UNDECIDED:
            self.finished_games += 1
            return result
        if self.ply == self.depth:
            return state.evaluate()
        frame.count = state.legal_moves(self.moves[self.ply * self.width :])
        frame.tried = 0
        frame.best = -UNDECIDED
        return UNDECIDED

    @kernel
    def _hear(self, value: int) -> int:
        """Take the value of the move just tried. Returns the node's own after its last move."""
        frame, child = self.frames[self.ply], self.frames[self.ply + 1]
        if value > frame.best:
            frame.best = value
            frame.line[0] = self.moves[self.ply * self.width + frame.tried]
            for index in range(child.line_length):
                frame.line[index + 1] = child.line[index]
            frame.line_length = child.line_length + 1
        frame.tried += 1
        return frame.best if frame.tried == frame.count else UNDECIDED


class Minimax(Search[Analysis]):
    """Values every move of `root`, to `depth` plies or to the end of the game."""

    def __init__(self, root: Game, iteration_limit: int, depth: int | None, *, hurried: bool):
        """`hurried` says that a limit of time or iterations may cut the search short."""
        self._root = root
        self._depth = min(depth or DEEPEST, root.plies_left())
        self._hurried = hurried
        plies = self._depth + 1
        self._walk: _Walk[Game] = _Walk.for_type(type(root))(
            states=Span.zeros(type(root), plies),
            frames=Span.zeros(_Frame, plies),
            moves=Span.zeros(I16, plies * root.MOST_MOVES),
            width=root.MOST_MOVES,
        )
        self._analysis: Analysis | None = None
        super().__init__(iteration_limit)

    @property
    def iterations(self) -> int:
        return self._walk.nodes

    def report(self) -> Analysis:
        return self._analysis or glance(self._root)

    def _run(self) -> Steps[StopReason]:
        direct_nodes = min(_DIRECT_NODES, self.iteration_limit * 7 // 8)
        yield from self._pass(self._depth, direct_nodes if self._hurried else UNLIMITED)
        while not self._analysis or self._analysis.depth < self._depth:
            yield from self._pass(self._analysis.depth + 1 if self._analysis else 1, UNLIMITED)
        solved = self._analysis.candidates[0].evaluation.is_exact
        return StopReason.SOLVED if solved else StopReason.DEPTH

    def _pass(self, depth: int, give_up_at: int) -> Steps[None]:
        walk, lines = self._walk, []
        if walk.nodes >= self._pause_at:
            yield
        walk.nodes += 1  # the root
        finished_before = walk.finished_games
        for move in legal_moves(self._root):
            if walk.nodes >= self._pause_at:
                yield
            value = walk.begin(after(self._root, move), depth - 1)
            while value == UNDECIDED:
                if walk.nodes >= give_up_at:
                    return
                if walk.nodes >= self._pause_at:
                    yield
                value = walk.resume(min(self._pause_at, give_up_at))
            top = walk.frames.at(0)
            lines.append((delayed(-value, 1), (move, *top.line[: top.line_length])))
        self._analysis = rank(self._root, lines, depth, walk.finished_games - finished_before)
