import random

import pytest
from sgfmill import boards, sgf, sgf_moves

from plyward_engine.conformance import finish
from plyward_engine.errors import InputError
from plyward_engine.games.go.rollouts import is_own_eye
from plyward_engine.games.go.scoring import count_area
from plyward_engine.games.position import legal_moves
from plyward_engine.search.final_move import FinalMove, choose
from plyward_engine.search.forest import Forest
from plyward_engine.search.mcts import Mcts, MctsOptions
from tests.engine.support import names, position

FOREST = Forest(1 << 18)
# Black has the three left columns and White the two right ones, with a dead stone at A3.
SETTLED = "(;SZ[7]KM[0.5]AB[da:dg][ba][bg]AW[ea:eg][ad]PL[{}])"


def best_move(state, simulations=2000):
    tallies = finish(Mcts(state, FOREST, MctsOptions(), 0, simulations))
    return choose(state, tallies, FinalMove.ROBUST).candidates[0].move


def drawn(board):
    marks, side = {None: ".", "b": "X", "w": "O"}, range(board.side)
    return ["".join(marks[board.get(row, column)] for column in side) for row in reversed(side)]


def test_the_three_ko_rules():
    moves = "B1 A2 C2 B2 D1 E5 A1 C1 B1"
    with pytest.raises(InputError, match=r"move 9, 'B1'.*positional superko"):
        position("go", moves, size=5, ko="positional")
    for rule in ("situational", "simple"):
        assert position("go", moves, size=5, ko=rule).player() == 1


@pytest.mark.parametrize("rule", ["positional", "situational"])
def test_superko_agrees_with_a_list_of_every_earlier_board(rule):
    choose_move, refused = random.Random(0).choice, 0
    for _ in range(40):
        ours, simple, board, seen = (
            position("go", size=5, ko=rule),
            position("go", size=5, ko="simple"),
            boards.Board(5),
            set(),
        )
        for ply in range(120):
            seen.add((*drawn(board), rule == "situational" and ply % 2))
            allowed = {"pass": board}
            for name in names(simple) - {"pass"}:
                (following := board.copy()).play(
                    int(name[1]) - 1, "ABCDE".index(name[0]), "bw"[ply % 2]
                )
                if (*drawn(following), rule == "situational" and 1 - ply % 2) in seen:
                    refused += 1
                else:
                    allowed[name] = following
            if not legal_moves(ours):
                break
            assert names(ours) == allowed.keys()
            board = allowed[name := choose_move(sorted(allowed))]
            ours.play(ours.read_move(name))
            simple.play(simple.read_move(name))
    assert refused > 0 or rule == "situational"  # which needs a rare cycle of even length


def test_handicap_and_komi():
    state = position("go", size=9, handicap=3)
    assert [state.rows()[row] for row in (2, 6)] == ["..X...X..", "..X......"]
    assert (state.player(), state.komi) == (1, 1)
    assert position("go", size=9, komi="6,5").komi == 13


def test_dead_stones_are_judged_and_the_game_is_scored_by_area():
    state = position("go", "pass pass", SETTLED.format("B"))
    assert [state.move_name(stone) for stone in count_area(state).dead_stones] == ["A4"]
    assert state.proven_score(state.verdict(), is_exact=True) == 28 - 21 - 0.5


@pytest.mark.parametrize("side", "BW")
def test_it_passes_when_the_game_is_over_and_not_before(side):
    state = position("go", start=SETTLED.format(side))
    assert state.move_name(best_move(state)) == "pass"
    early = position("go", "D4 pass", size=7)
    assert early.move_name(best_move(early)) != "pass"


def test_it_plays_a_game_to_its_end_without_filling_an_eye():
    state = position("go", size=6)
    while legal_moves(state):
        move = best_move(state, 300)
        assert not (move and is_own_eye(state, move))
        state.play(move)
        assert state.plies < 150


def test_every_sgf_loads_as_it_is(data):
    paths = list((data / "go").glob("*.sgf"))
    assert len(paths) == 5
    for path in paths:
        board, moves = sgf_moves.get_setup_and_moves(sgf.Sgf_game.from_bytes(path.read_bytes()))
        for colour, place in moves:
            if place:
                board.play(*place, colour)
        state = position("go", start=path.read_text(errors="replace"))
        assert state.rows() == drawn(board)
        assert state.player() == "wb".index(moves[-1][0])


@pytest.mark.parametrize(
    ("start", "rules", "cause"),
    [
        ("(;SZ[9];B[aa];W[aa])", {}, "move 2, 'A9', is illegal: that point is taken"),
        ("(;SZ[9];B[ab];W[ee];B[ba];W[aa])", {}, "move 4, 'A9', is illegal: it is suicide"),
        ("(;SZ[9];B[jj])", {}, "move 1"),
        ("(;SZ[9]AB[zz])", {}, "off the board"),
        ("(;SZ[9]AB[aa]AW[ab][ba])", {}, "no liberty"),
        ("(;GM[11]SZ[9])", {}, r"GM\[11\]"),
        ("(;SZ[9:13])", {}, "oblong"),
        ("(;SZ[25])", {}, "size 25"),
        ("(;B[aa:cc])", {}, "not one point"),
        pytest.param(
            "(;" + "AE[aa:ss];" * 9999 + ")", {}, "than any game needs", id="endless set-up"
        ),
        ("no record", {}, "not SGF"),
        ("", {"ko": "japanese"}, "not one of simple"),
        ("", {"size": 8, "handicap": 5}, "from 2 to 4"),
        ("", {"suicide": "true"}, "'suicide=true' is not supported"),
    ],
)
def test_refusals(start, rules, cause):
    with pytest.raises(InputError, match=cause):
        position("go", start=start, **rules)
