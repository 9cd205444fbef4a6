"""The conformance suite on every game, and each game's rules against another program's."""

import random

import pytest

from plyward_engine.conformance import CHECKS, check_proofs_against_minimax, random_game
from plyward_engine.games.connect4 import ConnectFour
from plyward_engine.games.hints import Rollout
from plyward_engine.games.position import legal_moves
from plyward_engine.games.registry import game_names
from plyward_engine.games.values import DRAW, UNDECIDED, WIN
from plyward_engine.native import I16, Span, kernel
from plyward_engine.native.random import Random
from tests.engine.support import position

SMALL = {"go": {"size": 7}, "gomoku": {"size": 7}, "hex": {"size": 5}}
VARIANTS = [
    *((name, SMALL.get(name, {})) for name in game_names()),
    ("gomoku", {"size": 8, "exact_five": True}),
    ("mnk", {"width": 6, "height": 5, "k": 4}),
    ("mnk", {"width": 1, "height": 5, "k": 2}),
]


def sign(value):
    return (value > 0) - (value < 0)


@pytest.mark.parametrize("check", CHECKS)
@pytest.mark.parametrize(("game", "rules"), VARIANTS, ids=str)
def test_conformance(game, rules, check):
    assert check(position(game, **rules)) is None


class Boastful(ConnectFour):
    @kernel
    def bounds(self):
        return DRAW, WIN - 1


def test_the_suite_catches_a_wrong_hint():
    with pytest.raises(AssertionError, match="must agree with minimax"):
        check_proofs_against_minimax(Boastful())


def go_point(size):
    return lambda action: (
        0 if action == size * size else (size - action // size) * (size + 1) + action % size + 1
    )


# Our game and rules, OpenSpiel's, and our move for each of its actions.
OPENSPIEL = [
    ("connect4", {}, "connect_four", int),
    ("tictactoe", {}, "tic_tac_toe", int),
    ("gomoku", {}, "gomoku", int),
    ("mnk", {"width": 7, "height": 4, "k": 4}, "mnk(m=7,n=4,k=4)", int),
    ("othello", {}, "othello", int),
    ("go", {"size": 9, "ko": "simple"}, "go(board_size=9,max_game_length=1000)", go_point(9)),
    ("hex", {"size": 7}, "hex(board_size=7)", int),
]


@pytest.mark.parametrize(
    ("game", "rules", "name", "our_move"), OPENSPIEL, ids=[row[0] for row in OPENSPIEL]
)
def test_1000_random_games_agree_with_openspiel(game, rules, name, our_move):
    their_game, choose = pytest.importorskip("pyspiel").load_game(name), random.Random(0)
    if game not in game_names():
        pytest.skip("install examples/hex")
    finished = 0
    for _ in range(1000):
        ours, theirs = position(game, **rules), their_game.new_initial_state()
        while not theirs.is_terminal():
            actions = theirs.legal_actions()
            assert sorted(legal_moves(ours)) == sorted(map(our_move, actions))
            assert ours.player() == theirs.current_player()
            action = choose.choice(actions)
            theirs.apply_action(action)
            ours.play(our_move(action))
        if game == "go" and ours.result() == UNDECIDED:
            assert theirs.returns() == [0, 0]  # it calls a repeated position a draw
            continue
        finished += 1
        assert ours.result() != UNDECIDED
        assert sign(ours.result()) == theirs.returns()[ours.player()]
    assert finished > 900


def test_1000_random_games_agree_with_python_chess():
    chess, choose = pytest.importorskip("chess"), random.Random(0)
    for _ in range(1000):
        ours, theirs = position("chess"), chess.Board()
        while True:
            expected = {
                m.from_square | m.to_square << 6 | (m.promotion or 0) << 12: m
                for m in theirs.legal_moves
            }
            is_drawn = (
                theirs.is_insufficient_material()
                or theirs.halfmove_clock >= 100
                or theirs.is_repetition()
            )
            if is_drawn or not expected:
                break
            assert sorted(legal_moves(ours)) == sorted(expected)
            move = choose.choice(list(expected))
            if theirs.ply() % 16 == 0:
                assert ours.read_move(theirs.san(expected[move])) == move
            theirs.push(expected[move])
            ours.play(move)
        assert sign(ours.result()) == -theirs.is_checkmate()


@pytest.mark.parametrize(
    ("game", "rules"), [("connect4", {}), ("tictactoe", {}), ("gomoku", {"size": 6})]
)
def test_a_games_own_random_rollouts_match_random_play(game, rules):
    initial, games = position(game, **rules), 2000
    rollout = Rollout(Random(1), Span.zeros(I16, initial.MOST_MOVES))
    rolled = [sign(position(game, **rules).random_rollout(rollout)) for _ in range(games)]
    endings = [list(random_game(initial, seed))[-1] for seed in range(games)]
    played = [sign(state.result()) * (-1) ** len(moves) for state, moves in endings]
    for result in (-1, 0, 1):
        assert rolled.count(result) / games == pytest.approx(played.count(result) / games, abs=0.05)
