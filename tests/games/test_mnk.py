import re

import pytest

from plyward_engine.conformance import finish
from plyward_engine.games.position import after, legal_moves
from plyward_engine.games.values import LOSS, UNDECIDED, WIN
from plyward_engine.native import I16, Span
from plyward_engine.resumable import UNLIMITED
from plyward_engine.search.alpha_beta import AlphaBeta
from plyward_engine.search.minimax import Minimax
from plyward_engine.search.table import Table
from tests.engine.support import position, random_positions


def solve(state, nodes=UNLIMITED):
    return finish(
        AlphaBeta(state, Table.of_size(1 << 24), nodes, affordable_nodes=nodes)
    ).candidates[0]


@pytest.mark.parametrize(("exact_five", "result"), [(False, LOSS), (True, UNDECIDED)])
def test_six_in_a_row(exact_five, result):
    moves = "a1 a9 b1 c9 c1 e9 e1 g9 f1 i9"
    assert position("gomoku", f"{moves} d1", exact_five=exact_five).result() == result
    assert (position("gomoku", moves, exact_five=exact_five).bounds()[0] == WIN - 1) != exact_five


@pytest.mark.parametrize(
    ("width", "height", "k", "outcome"), [(4, 3, 3, 1), (4, 4, 4, 0), (5, 4, 4, 0)]
)
def test_the_known_values_of_small_boards(width, height, k, outcome):
    assert solve(position("mnk", width=width, height=height, k=k)).evaluation.outcome == outcome


@pytest.mark.parametrize("exact_five", [False, True])
def test_threat_hints_agree_with_minimax(exact_five):
    listed, narrowed = Span.zeros(I16, 401), 0
    for state in random_positions("gomoku", 250, range(20, 36), size=7, exact_five=exact_five):
        candidates = finish(Minimax(state, UNLIMITED, 4, hurried=False)).candidates
        values = {
            c.move: (c.evaluation.outcome or 0) * (WIN - (c.evaluation.plies_to_end or 0))
            for c in candidates
        }
        least, most = state.bounds()
        best, sound = max(values.values()), listed.array[: state.sound_moves(listed)].tolist()
        assert least <= best <= most
        assert (least == most) == (best in (WIN - 1, WIN - 3, LOSS + 2)) or state.is_threatened()
        assert max(values[move] for move in sound) == best
        narrowed += len(sound) < len(values)
    assert narrowed > 50


def test_a_double_three_is_proven_to_win():
    state = position("gomoku", "g8 a1 h8 a15 i9 o1 i10 o15")
    best = solve(state, 2_000_000)
    assert (best.evaluation.outcome, best.evaluation.plies_to_end) == (1, 5)
    assert legal_moves(after(state, best.move))


def test_every_gomocup_opening_loads(data):
    for line in (data / "gomoku/pos_freestyle_20x20.txt").read_text().split():
        moves = re.findall(r"[a-t]\d+", line)
        assert position("gomoku", moves, size=20).count == len(moves) > 0
