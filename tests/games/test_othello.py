import pytest

from plyward_engine.conformance import finish
from plyward_engine.errors import InputError
from plyward_engine.resumable import UNLIMITED
from plyward_engine.search.alpha_beta import AlphaBeta
from plyward_engine.search.table import Table
from tests.engine.support import names, position
from tests.harness import othello_problems


def test_a_forced_pass():
    moves = "d3 c3 b3 b2 f5 a3 a1 c1"
    assert names(position("othello", moves)) == {"pass"}
    with pytest.raises(InputError, match="move 9, 'd6', is illegal: the only move is pass"):
        position("othello", f"{moves} d6")
    with pytest.raises(InputError, match="must"):
        position("othello", ["pass"])


def test_ffo_1_to_19_score_their_best_moves_exactly(data):
    table = Table.of_size(1 << 24)
    for board, scores in othello_problems("1-19"):
        state = position("othello", start=board)
        candidates = finish(AlphaBeta(state, table, UNLIMITED, top_k=3)).candidates
        found = {state.move_name(c.move): c.evaluation.score for c in candidates}
        assert found.items() <= scores.items()
        assert list(found.values()) == list(scores.values())[:3]
