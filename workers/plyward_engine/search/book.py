"""Opening books: a winning move for each position that is too hard to prove in a moment.

A book is JSON: `format`, `game`, and `wins`, which maps a board's rows, joined by '/', to a move.
It covers the first player's way from the initial position, against every defence.
"""

import dataclasses
import functools
import json
from collections.abc import Iterator
from pathlib import Path

from plyward_engine.games.game import Game
from plyward_engine.games.hints import Selection
from plyward_engine.games.position import after, legal_moves
from plyward_engine.games.values import DRAW
from plyward_engine.resumable import UNLIMITED
from plyward_engine.search.analysis import Analysis, Candidate, Evaluation
from plyward_engine.search.prober import Prober
from plyward_engine.search.table import TO_THE_END, Table

FORMAT = 1
FOLDER = Path(__file__).parents[1] / "books"

_EASY_NODES = 1_000_000
"""About a fifteenth of a second, which leaves room for slower machines and busy workers."""
_SOLVING_TABLE_BYTES = 2 << 30


@functools.cache
def wins(game: str) -> dict[str, str]:
    path = FOLDER / f"{game}.json"
    found: dict[str, str] = json.loads(path.read_bytes())["wins"] if path.exists() else {}
    return found


def with_book_move(root: Game, analysis: Analysis) -> Analysis:
    """Put the book's move first, unless the search has proven a win itself."""
    book = wins(root.NAME)
    if not book or analysis.candidates[0].evaluation.outcome or _board(root) not in book:
        return analysis
    move = root.read_move(book[_board(root)])
    lines = {candidate.move: candidate.line for candidate in analysis.candidates}
    best = Candidate(lines.get(move, (move,)), Evaluation(1.0, outcome=1))
    others = [candidate for candidate in analysis.candidates if candidate.move != move]
    return dataclasses.replace(analysis, candidates=(best, *others)[: len(lines)])


def hard_wins(initial: Game) -> Iterator[tuple[str, str]]:
    """The entries of a book. Raises ValueError if the first player does not win."""
    solving, scratch = Table.of_size(_SOLVING_TABLE_BYTES), Table.of_size(4 * _EASY_NODES)
    waiting, seen = [initial], set()
    while waiting:
        state = waiting.pop()
        if _board(state) in seen or not legal_moves(state):
            continue
        seen.add(_board(state))
        scratch.clear()
        if _winning_move(state, scratch, _EASY_NODES) is not None:
            continue
        if (move := _winning_move(state, solving, UNLIMITED)) is None:
            raise ValueError("the first player has no forced win")
        yield _board(state), state.move_name(move)
        following = after(state, move)
        waiting += [after(following, reply) for reply in legal_moves(following)]


def book_text(game: str, entries: dict[str, str]) -> str:
    book = {"format": FORMAT, "game": game, "wins": entries}
    return json.dumps(book, indent=0, sort_keys=True) + "\n"


def _board(state: Game) -> str:
    return "/".join(state.rows())


def _winning_move(state: Game, table: Table, nodes: int) -> int | None:
    prober = Prober(state, table, Selection(), variant=0, foresight=True)
    prober.pause_at = nodes
    try:
        next(prober.probe(state, TO_THE_END, DRAW, DRAW + 1))
    except StopIteration as end:
        value, move = end.value
        return int(move) if value > DRAW else None
    return None
