"""Opening books: a move that keeps the result, for positions too hard to prove in a moment.

A book is JSON: `format`, `game`, and `positions`, which maps a board's rows, joined by '/', to a
move and its outcome (1, 0 or -1). For either player, it covers what can follow the book's own
moves, until the result is easy to prove.
"""

import dataclasses
import functools
import json
from collections.abc import Iterator
from pathlib import Path

from plyward_engine.games.game import Game
from plyward_engine.games.hints import Selection
from plyward_engine.games.position import after, legal_moves
from plyward_engine.resumable import UNLIMITED
from plyward_engine.search.alpha_beta import AlphaBeta
from plyward_engine.search.analysis import Analysis, Candidate, Evaluation
from plyward_engine.search.prober import Prober
from plyward_engine.search.table import TO_THE_END, Table

FORMAT = 1
FOLDER = Path(__file__).parents[1] / "books"
DATA_FILES = sorted(FOLDER.glob("*.json"))

_EASY_NODES = 1_000_000
"""About a fifteenth of a second, which leaves room for slower machines and busy workers."""
_SOLVING_TABLE_BYTES = 2 << 30


Entry = tuple[str, int]


@functools.cache
def read_book(game: str) -> dict[str, Entry]:
    path = FOLDER / f"{game}.json"
    if not path.exists():
        return {}
    book = json.loads(path.read_bytes())
    if book["format"] != FORMAT:
        raise ValueError(f"{path} has format {book['format']}; this release reads {FORMAT}")
    return {board: (move, outcome) for board, (move, outcome) in book["positions"].items()}


def write_book(game: str, entries: dict[str, Entry]) -> Path:
    lines = ",\n".join(f'"{board}": {json.dumps(entries[board])}' for board in sorted(entries))
    path = FOLDER / f"{game}.json"
    path.write_text(f'{{"format": {FORMAT}, "game": "{game}", "positions": {{\n{lines}\n}}}}\n')
    return path


def with_book_move(root: Game, analysis: Analysis) -> Analysis:
    """Put the book's move first, unless the search has proven the result itself."""
    book = read_book(root.NAME)
    if not book or analysis.candidates[0].evaluation.outcome is not None:
        return analysis
    if not (entry := book.get(_board(root))):
        return analysis
    move, outcome = root.read_move(entry[0]), entry[1]
    lines = {candidate.move: candidate.line for candidate in analysis.candidates}
    evaluation = Evaluation((outcome + 1) / 2, None if outcome else 0.0, outcome)
    best = Candidate(lines.get(move, (move,)), evaluation)
    others = [candidate for candidate in analysis.candidates if candidate.move != move]
    return dataclasses.replace(analysis, candidates=(best, *others)[: len(lines)])


def hard_positions(initial: Game) -> Iterator[tuple[str, Entry]]:
    """The entries of a book."""
    solving, scratch = Table.of_size(_SOLVING_TABLE_BYTES), Table.of_size(4 * _EASY_NODES)
    waiting, seen = [*(after(initial, move) for move in legal_moves(initial)), initial], set()
    while waiting:
        state = waiting.pop()
        if _board(state) in seen or not legal_moves(state):
            continue
        seen.add(_board(state))
        scratch.clear()
        if _solve(state, scratch, _EASY_NODES):
            continue
        move, outcome = _solve(state, solving, UNLIMITED) or (0, -1)
        if outcome < 0:  # every move loses, so take the one that looks best
            search = AlphaBeta(state, scratch, _EASY_NODES, affordable_nodes=-1)
            search.advance(_EASY_NODES)
            move = search.report().candidates[0].move
        yield _board(state), (state.move_name(move), outcome)
        following = after(state, move)
        waiting += [after(following, reply) for reply in legal_moves(following)]


def _board(state: Game) -> str:
    return "/".join(state.rows())


def _solve(state: Game, table: Table, nodes: int) -> tuple[int, int] | None:
    """A move and the outcome, unless they take more than so many nodes."""
    prober = Prober(state, table, Selection(), variant=0, foresight=True)
    prober.pause_at = nodes
    for least in (1, 0):
        try:
            next(prober.probe(state, TO_THE_END, least - 1, least))
        except StopIteration as end:
            value, move = end.value
            if value >= least:
                return move, least
        else:
            return None
    return move, -1
