import random

import pytest

from plyward_engine.games.position import after, legal_moves
from plyward_engine.search.book import read_book
from tests.engine.support import position


def test_every_entry_follows_from_the_books_own_moves_and_no_result_slips():
    book, reached = read_book("connect4"), set()
    waiting = [(position("connect4", moves), -1) for moves in ("", *"1234567")]
    while waiting:
        state, outcome_before = waiting.pop()
        if (board := "/".join(state.rows())) in book and board not in reached:
            reached.add(board)
            name, outcome = book[board]
            assert outcome >= outcome_before
            following = after(state, state.read_move(name))
            waiting += [(after(following, reply), outcome) for reply in legal_moves(following)]
    assert reached == book.keys()
    assert len(book) > 500


def test_its_outcomes_and_moves_agree_with_another_solver():
    bitbully = pytest.importorskip("bitbully")
    solver, book, choose = bitbully.BitBully(), read_book("connect4"), random.Random(0)
    for game in range(60):
        moves = [choose.randrange(7)] * (game % 4 > 0)
        state = position("connect4", [str(move + 1) for move in moves])
        while entry := book.get("/".join(state.rows())):
            before = solver.mtdf(bitbully.Board(moves))
            moves.append(state.read_move(entry[0]))
            scores = (before, -solver.mtdf(bitbully.Board(moves)))
            assert {(score > 0) - (score < 0) for score in scores} == {entry[1]}, moves
            state.play(moves[-1])
            moves.append(choose.choice(legal_moves(state)))
            state.play(moves[-1])
