"""Levels, restricted moves, and the explained tree."""

import math

import pytest

from plyward import InvalidRequestError
from plyward.v1 import games_pb2

ALGORITHMS = ["minimax", "alpha_beta", "uct", "mcts", "puct"]


def test_every_game_has_levels_whose_work_is_fixed(client):
    for game in (game.name for game in client.capabilities().games):
        legal = client.inspect_position(game).legal_moves
        low, again, high = (client.best_move(game, level=n, skip_cache=True) for n in (2, 2, 6))
        assert {low.move, high.move} <= set(legal)
        assert low.candidates == again.candidates
        assert low.stats.iterations == again.stats.iterations < high.stats.iterations


def test_unseeded_moves_vary_with_the_cache_on_and_a_seed_repeats_one(client):
    answers = [client.best_move("connect4", "44", level=2) for _ in range(30)]
    assert answers[-1].stats.cache_hit
    assert len({answer.move for answer in answers}) > 3
    for answer in answers[:10]:
        *_, repeated = client.watch_best_move("connect4", "44", level=2, seed=answer.seed)
        assert repeated.move == answer.move


def test_low_levels_can_overlook_a_threat_and_high_ones_do_not(client):
    def blocks(level):
        moves = [client.best_move("connect4", "17171", level=level, seed=n).move for n in range(60)]
        return moves.count("1")

    assert 5 < blocks(1) < blocks(5) == 60


@pytest.mark.parametrize("level", [0, 11, -1])
def test_a_level_out_of_range_is_refused(client, level):
    with pytest.raises(InvalidRequestError, match="level: must be from 1 to 10"):
        client.best_move("connect4", level=level)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_only_the_allowed_moves_are_considered_and_no_cache_confuses_them(client, algorithm):
    options = {"algorithm": algorithm, "iterations": 3000, "top_k": 7}
    for _ in range(2):
        answer = client.best_move("connect4", "171717", search_moves=[2, 7], **options)
        assert [candidate.move for candidate in answer.candidates] == ["7", "2"]
        assert client.best_move("connect4", "171717", **options).move == "1"


def test_an_illegal_move_to_consider_is_refused(client):
    with pytest.raises(InvalidRequestError, match=r"search_moves\[1\]: 'e5' is illegal"):
        client.best_move("chess", search_moves="e4 e5")


def test_alpha_betas_tree_agrees_with_minimax(client):
    options = {"moves": ["b2", "a1"], "depth": 3}
    plain = client.best_move("tictactoe", algorithm="minimax", **options).candidates
    scores = {candidate.move: candidate.evaluation.score for candidate in plain}
    tree = client.best_move("tictactoe", explain=True, **options).tree
    assert {branch.move for branch in tree} == scores.keys()
    for branch in tree:
        assert scores[branch.move] <= branch.evaluation.score
        assert (
            branch.bound == games_pb2.BOUND_AT_MOST
            or scores[branch.move] == branch.evaluation.score
        )
        assert branch.evaluation.score == min(reply.evaluation.score for reply in branch.replies)
        assert len(branch.replies) + branch.cut_off == 6
    assert any(branch.cut_off for branch in tree)


def test_ucts_tree_shows_ucb1_and_the_four_rules(client):
    answer = client.best_move("connect4", algorithm="uct", iterations=500, explain=True)
    assert sum(branch.visits for branch in answer.tree) == 500
    for branch in answer.tree:
        assert branch.exploration == pytest.approx(math.sqrt(2 * math.log(500) / branch.visits))
        assert sum(reply.visits for reply in branch.replies) == branch.visits - 1
    assert answer.final_moves.keys() == {"max", "robust", "max_robust", "secure"}
    assert answer.final_moves["max"] == max(answer.tree, key=lambda branch: branch.mean).move
