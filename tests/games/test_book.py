import random

import pytest

from plyward_engine.games.position import after, legal_moves
from plyward_engine.search.book import wins
from tests.engine.support import position


def test_every_entry_lies_on_the_books_own_way_from_the_empty_board():
    book, reached, waiting = wins("connect4"), set(), [position("connect4")]
    while waiting:
        state = waiting.pop()
        if (board := "/".join(state.rows())) in book and board not in reached:
            reached.add(board)
            following = after(state, state.read_move(book[board]))
            waiting += [after(following, reply) for reply in legal_moves(following)]
    assert reached == book.keys()
    assert len(book) > 100


def test_its_moves_win_by_another_solvers_account():
    bitbully = pytest.importorskip("bitbully")
    solver, book, choose = bitbully.BitBully(), wins("connect4"), random.Random(0)
    for _ in range(60):
        state, moves = position("connect4"), []
        while name := book.get("/".join(state.rows())):
            moves.append(state.read_move(name))
            assert solver.mtdf(bitbully.Board(moves)) < 0, moves
            state.play(moves[-1])
            moves.append(choose.choice(legal_moves(state)))
            state.play(moves[-1])
