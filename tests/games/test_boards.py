import itertools

import pytest

from plyward_engine.errors import InputError
from plyward_engine.games.connect4 import ConnectFour
from plyward_engine.games.mnk.game import TicTacToe
from plyward_engine.games.position import after, legal_moves, replay


def test_exactly_the_reachable_tictactoe_boards_are_accepted():
    reachable, waiting = set(), [replay(TicTacToe).state]
    while waiting:
        state = waiting.pop()
        if (board := "".join(state.rows())) not in reachable:
            reachable.add(board)
            waiting += [after(state, move) for move in legal_moves(state)]
    accepted = set()
    for cells in map("".join, itertools.product("XO.", repeat=9)):
        try:
            replay(TicTacToe, f"{cells[:3]}/{cells[3:6]}/{cells[6:]}")
        except InputError:
            continue
        accepted.add(cells)
    assert accepted == reachable
    assert len(accepted) == 5478


@pytest.mark.parametrize(
    "board", ["xo./xx./o.o", "X O .\r\nX X .\r\n\r\nO . O\r\n", "XO-/XX_/O-O/", " XO. / XX. / O.O "]
)
def test_boards_as_people_type_them(board):
    assert replay(TicTacToe, board).state.rows() == ["XO.", "XX.", "O.O"]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (["...X...", "....O.."], "floats in column 4"),
        (["XX....."], "X has 2 and O has 0"),
        (["X......", "O......"], "no order of alternating moves"),
        (["OOO....", "XXXX.O."], "no order of alternating moves"),
        (["...X.."], "row 6 has 6 cells"),
        (["...Y..."], "row 6, column 4 holds 'Y'"),
    ],
)
def test_impossible_connect4_boards_name_their_cause(rows, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        replay(ConnectFour, "/".join(["......."] * (6 - len(rows)) + rows))
    assert refusal.value.field == "position.start"
