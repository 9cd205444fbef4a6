"""What every game must do, checked on random games and against OpenSpiel's rules."""

import pickle
import random

import pytest

from plyward_engine.games.position import after, legal_moves, replay
from plyward_engine.games.registry import GAMES
from plyward_engine.games.values import HUNCH, UNDECIDED, delayed
from plyward_engine.native import I16, Span
from plyward_engine.native.random import Random
from plyward_engine.resumable import UNLIMITED
from plyward_engine.search.minimax import Minimax
from tests.engine.support import finish, random_positions

OPENSPIEL = {
    "connect4": ("connect_four", lambda action: str(action + 1)),
    "tictactoe": ("tic_tac_toe", lambda action: "abc"[action % 3] + "123"[action // 3]),
}

pytestmark = pytest.mark.parametrize("game", GAMES.values(), ids=list(GAMES))


def random_game(game, seed):
    choose, states, moves = random.Random(seed), [game.set_up("", {})], []
    while legal := legal_moves(states[-1]):
        moves.append(choose.choice(legal))
        states.append(after(states[-1], moves[-1]))
    return states, moves


def test_random_games_agree_with_openspiel(game):
    pyspiel = pytest.importorskip("pyspiel")
    name, move_name = OPENSPIEL[game.NAME]
    choose = random.Random(0)
    for _ in range(1000):
        ours, theirs = game.set_up("", {}), pyspiel.load_game(name).new_initial_state()
        while not theirs.is_terminal():
            actions = theirs.legal_actions()
            assert {ours.move_name(m) for m in legal_moves(ours)} == set(map(move_name, actions))
            assert ours.player() == theirs.current_player()
            action = choose.choice(actions)
            theirs.apply_action(action)
            ours.play(ours.read_move(move_name(action)))
        result = ours.result()
        assert result != UNDECIDED
        assert (result > 0) - (result < 0) == theirs.returns()[ours.player()]


def test_notation_round_trips(game):
    for seed in range(30):
        states, moves = random_game(game, seed)
        names = [state.move_name(move) for state, move in zip(states, moves, strict=False)]
        assert bytes(replay(game, "", names).state) == bytes(states[-1])
        for state in states:
            assert bytes(replay(game, "/".join(state.rows())).state) == bytes(state)
            assert bytes(pickle.loads(pickle.dumps(state))) == bytes(state)


def test_keys_tell_positions_apart(game):
    boards = {}
    for seed in range(200):
        for state in random_game(game, seed)[0]:
            assert boards.setdefault(state.key(), state.rows()) == state.rows()


def test_hints_keep_their_contracts(game):
    for seed in range(50):
        states, moves = random_game(game, seed)
        for ply, (state, move) in enumerate(zip(states, moves, strict=False)):
            assert abs(state.evaluate()) <= HUNCH
            assert 0 <= state.priority(move) <= 2**30
            assert state.key_after(move) in (0, states[ply + 1].key())
            assert state.plies_left() >= len(moves) - ply
            assert len(legal_moves(state)) <= game.MOST_MOVES


def exact_values(state):
    """Each move's value, from plain minimax."""
    analysis = finish(Minimax(state, UNLIMITED, None, hurried=False))
    return {
        candidate.move: delayed(
            30_000 * candidate.evaluation.outcome, candidate.evaluation.plies_to_end or 0
        )
        for candidate in analysis.candidates
    }


def test_bounds_and_sound_moves_agree_with_minimax(game):
    longest, moves = game.set_up("", {}).plies_left(), Span.zeros(I16, game.MOST_MOVES)
    for state in random_positions(game, 400, range(max(longest - 10, 1), longest)):
        values = exact_values(state)
        least, most = state.bounds()
        assert least <= max(values.values()) <= most
        sound = moves.array[: state.sound_moves(moves)].tolist()
        assert max(values[move] for move in sound) == max(values.values())


def test_random_rollouts_match_random_play(game):
    scratch, generator, games = Span.zeros(I16, game.MOST_MOVES), Random(1), 3000
    rolled = [game.set_up("", {}).random_rollout(generator, scratch) for _ in range(games)]
    played = []
    for seed in range(games):
        states, moves = random_game(game, seed)
        played.append(states[-1].result() * (-1) ** len(moves))
    assert set(rolled) <= {-30_000, 0, 30_000}
    for result in set(played):
        assert rolled.count(result) / games == pytest.approx(played.count(result) / games, abs=0.05)
