"""Minimax against the textbook, and alpha-beta against minimax."""

import pytest

from plyward_engine.conformance import finish
from plyward_engine.games.position import after, legal_moves
from plyward_engine.resumable import UNLIMITED, StopReason
from plyward_engine.search.alpha_beta import AlphaBeta
from plyward_engine.search.minimax import Minimax
from plyward_engine.search.table import Table
from tests.engine.support import position, random_positions
from tests.harness import connect4_set


def minimax(state, depth=None):
    return Minimax(state, UNLIMITED, depth, hurried=False)


def alpha_beta(state, table=None, **options):
    return AlphaBeta(state, table or Table.of_size(1 << 20), UNLIMITED, **options)


def evaluations(analysis):
    return {candidate.move: candidate.evaluation for candidate in analysis.candidates}


def test_the_whole_tictactoe_tree():
    full, pruned = minimax(position("tictactoe")), alpha_beta(position("tictactoe"))
    analysis = finish(full, 1000)
    assert (full.iterations, analysis.finished_games) == (549_946, 255_168)
    assert analysis.candidates[0].evaluation.outcome == 0
    assert finish(pruned).candidates[0].evaluation.outcome == 0
    assert pruned.iterations < 10_000
    assert full.stop_reason is pruned.stop_reason is StopReason.SOLVED


@pytest.mark.parametrize(("depth", "scores"), [(1, (4, 3, 2)), (2, (1, -1, -2))])
def test_open_lines_for_centre_corner_and_edge(depth, scores):
    for search in (
        minimax(position("tictactoe"), depth),
        alpha_beta(position("tictactoe"), depth=depth, top_k=9),
    ):
        found = evaluations(finish(search))
        assert (found[4].score, found[0].score, found[1].score) == scores
        assert search.stop_reason is StopReason.DEPTH


@pytest.mark.parametrize("game", ["tictactoe", "connect4"])
@pytest.mark.parametrize("depth", [1, 2, 3, 4, 6])
def test_equals_minimax_at_a_depth(game, depth):
    for state in random_positions(game, 40, range(position(game).plies_left() - 1), seed=depth):
        expected = evaluations(finish(minimax(state, depth)))
        assert evaluations(finish(alpha_beta(state, depth=depth, top_k=9))) == expected


@pytest.mark.parametrize("table_size", [64, 1 << 20])
@pytest.mark.parametrize(
    ("game", "plies"), [("tictactoe", range(2, 9)), ("connect4", range(30, 42))]
)
def test_proofs_equal_minimax_even_on_a_used_table(game, plies, table_size):
    table = Table.of_size(table_size)
    for number, state in enumerate(random_positions(game, 150, plies)):
        expected = finish(minimax(state))
        found = finish(alpha_beta(state, table, top_k=3, variant=number % 4), 50)
        assert evaluations(found).items() <= evaluations(expected).items()
        assert list(evaluations(found).values()) == list(evaluations(expected).values())[:3]


def test_a_proven_line_is_legal_and_ends_the_game_when_it_says():
    for state in random_positions("connect4", 60, range(18, 30)):
        best, plies = finish(alpha_beta(state)).candidates[0], state.plies_left()
        for move in best.line:
            assert move in legal_moves(state)
            state = after(state, move)
        assert not legal_moves(state)
        assert len(best.line) == (best.evaluation.plies_to_end or plies)


def test_slicing_changes_nothing():
    state = position("connect4", "226744515337")
    searches = [AlphaBeta(state, Table.of_size(1 << 20), 150_000, top_k=2) for _ in range(3)]
    assert (
        len(
            {finish(search, size) for search, size in zip(searches, (37, 5000, 10**9), strict=True)}
        )
        == 1
    )
    assert len({search.iterations for search in searches}) == 1


@pytest.mark.parametrize("limit", [1, 2, 10, 1000, 1_100_000])
def test_any_iteration_limit_is_kept_and_leaves_a_move(limit):
    state = position("connect4")
    for search in (
        AlphaBeta(state, Table.of_size(1 << 16), limit),
        Minimax(state, limit, None, hurried=True),
    ):
        assert finish(search).candidates[0].move in legal_moves(state)
        assert (search.iterations, search.stop_reason) == (limit, StopReason.ITERATIONS)


def test_searches_that_trade_findings_stay_exact(data):
    for moves, score in connect4_set("L2_R2")[:40]:
        state = position("connect4", moves)
        first, second = alpha_beta(state), alpha_beta(state, variant=1)
        while not first.stop_reason:
            first.advance(500)
            second.absorb(first.take_findings())
            if not second.stop_reason:
                second.advance(700)
            first.absorb(second.take_findings())
        assert first.report().candidates[0].evaluation.score == score
        assert finish(second).candidates[0].evaluation.score == score
