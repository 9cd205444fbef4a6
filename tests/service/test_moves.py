"""BestMove and InspectPosition over gRPC."""

import math

import pytest

from plyward import InvalidRequestError
from plyward.v1.common_pb2 import (
    STOP_REASON_DEPTH,
    STOP_REASON_GAME_OVER,
    STOP_REASON_ITERATIONS,
    STOP_REASON_SOLVED,
    STOP_REASON_TIME,
)
from plyward.v1.games_pb2 import OUTCOME_DRAW, OUTCOME_LOSS, OUTCOME_WIN
from tests.harness import Server, connect4_set

ALGORITHMS = ["minimax", "alpha_beta", "uct", "mcts"]


def test_a_real_position_is_solved(client):
    answer = client.best_move("connect4", "226744515337")
    evaluation = answer.evaluation
    assert (answer.move, answer.stop_reason) == ("4", STOP_REASON_SOLVED)
    assert (evaluation.outcome, evaluation.score, evaluation.plies_to_end) == (OUTCOME_WIN, 7, 17)
    end = client.inspect_position("connect4", [*"226744515337", *answer.candidates[0].line])
    assert (end.game_over, end.outcome, end.side_to_move) == (True, OUTCOME_LOSS, "O")


@pytest.mark.parametrize("name", ["L3_R1", "L2_R1", "L2_R2", "L1_R1"])
def test_every_reference_position_is_scored_exactly(client, data, name):
    for moves, score in connect4_set(name):
        answer = client.best_move("connect4", moves, time=60)
        assert (answer.evaluation.score, answer.stop_reason) == (score, STOP_REASON_SOLVED), moves


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_every_algorithm_takes_the_win(client, algorithm):
    answer = client.best_move(
        "tictactoe", start="XO./XX./O.O", algorithm=algorithm, iterations=2000
    )
    assert answer.move == "c2"
    assert answer.evaluation.win_probability == 1
    if algorithm != "uct":
        assert (answer.evaluation.score, answer.evaluation.plies_to_end) == (math.inf, 1)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_the_root_and_its_candidates_are_scored_for_the_same_side(client, algorithm):
    answer = client.best_move("connect4", "44553", algorithm=algorithm, top_k=7, iterations=50_000)
    assert answer.evaluation == answer.candidates[0].evaluation
    assert len(answer.candidates) == 7
    assert all(candidate.evaluation.win_probability < 0.3 for candidate in answer.candidates)
    assert all(candidate.line[0] == candidate.move for candidate in answer.candidates)


def test_minimax_counts_the_whole_tree_and_a_depth_is_not_served_its_proof(client):
    whole = client.best_move("tictactoe", algorithm="minimax")
    assert (whole.stats.iterations, whole.finished_games) == (549_946, 255_168)
    assert whole.evaluation.outcome == OUTCOME_DRAW
    client.best_move("tictactoe", algorithm="alpha_beta")
    for algorithm in ("minimax", "alpha_beta"):
        shallow = client.best_move("tictactoe", algorithm=algorithm, depth=2)
        assert (shallow.move, shallow.evaluation.score) == ("b2", 1)
        assert (shallow.stop_reason, shallow.evaluation.outcome) == (STOP_REASON_DEPTH, 0)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_each_limit_ends_the_search_with_a_legal_move(client, algorithm):
    options = {"algorithm": algorithm, "skip_cache": True}
    for iterations in (1, 5000):
        counted = client.best_move("connect4", "444444", iterations=iterations, **options)
        assert (counted.stop_reason, counted.stats.iterations) == (
            STOP_REASON_ITERATIONS,
            iterations,
        )
        assert counted.move in set("123567")
    for seconds in (1e-6, 0.03):
        timed = client.best_move("connect4", time=seconds, **options)
        assert timed.stop_reason == STOP_REASON_TIME
        assert timed.move in set("1234567")


def test_a_finished_game_is_a_normal_answer(client):
    answer = client.best_move("connect4", "1212121")
    assert (answer.move, answer.stop_reason) == ("", STOP_REASON_GAME_OVER)
    assert (answer.evaluation.outcome, answer.evaluation.score) == (OUTCOME_LOSS, -18)


def test_mcts_options_arrive(client):
    options = {"algorithm": "uct", "iterations": 7000, "seed": 1}
    even = client.best_move("connect4", exploration=1000, final_move="max_robust", **options)
    assert all(candidate.visits > 850 for candidate in even.candidates)
    assert even.HasField("max_robust_agreed")
    stunted = client.best_move("connect4", max_nodes=1, **options)
    assert all(len(candidate.line) == 1 for candidate in stunted.candidates)


def test_inspection(client):
    board = client.inspect_position("tictactoe", "b2")
    assert board.rows == ["...", ".X.", "..."]
    assert board.legal_moves == ["a1", "b1", "c1", "a2", "c2", "a3", "b3", "c3"]
    assert (board.side_to_move, board.static_score, board.game_over) == ("O", -4, False)


def test_the_book_supplies_the_win_that_a_short_search_cannot_prove(client):
    booked = client.best_move("connect4", iterations=5000, top_k=3)
    assert (booked.move, booked.evaluation.outcome, len(booked.candidates)) == ("4", OUTCOME_WIN, 3)
    assert not client.best_move("connect4", iterations=5000, skip_book=True).evaluation.outcome


def test_a_server_can_be_narrowed_to_some_games():
    with Server("--workers=1", "--games=tictactoe,go") as narrow:
        assert [game.name for game in narrow.client.capabilities().games] == ["tictactoe", "go"]
        assert narrow.client.best_move("tictactoe", "a1").move == "b2"
        with pytest.raises(InvalidRequestError, match="choose from tictactoe, go"):
            narrow.client.best_move("chess")
