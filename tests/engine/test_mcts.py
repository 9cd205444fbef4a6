import math

import pytest

from plyward_engine.conformance import finish
from plyward_engine.games.position import after, legal_moves
from plyward_engine.games.values import LOSS, WIN
from plyward_engine.resumable import UNLIMITED, StopReason
from plyward_engine.search.alpha_beta import AlphaBeta
from plyward_engine.search.final_move import FinalMove, MoveTally, choose, pool
from plyward_engine.search.forest import Forest
from plyward_engine.search.mcts import Mcts, MctsOptions
from plyward_engine.search.table import Table
from tests.engine.support import position, random_positions

FOREST = Forest(1 << 18)


def mcts(state, simulations, seed=0, **options):
    return Mcts(state, FOREST, MctsOptions(**options), seed, simulations)


def analyse(state, simulations, **options):
    return choose(state, finish(mcts(state, simulations, **options)), FinalMove.ROBUST)


@pytest.mark.parametrize("exploration", [0.3, math.sqrt(2), 5])
def test_every_selection_at_the_root_maximises_ucb1(exploration):
    search = mcts(position("connect4"), 3000, improved=False, exploration=exploration)
    search.advance(7)
    before = search.report()
    assert [tally.visits for tally in before] == [1] * 7
    while not search.stop_reason:
        log_visits = math.log(search.iterations)
        ucb1 = [t.mean + exploration * math.sqrt(log_visits / t.visits) for t in before]
        search.advance(1)
        now = search.report()
        (taken,) = (index for index in range(7) if now[index].visits > before[index].visits)
        assert ucb1[taken] == pytest.approx(max(ucb1), abs=1e-5)
        before = now


def test_uct_means_agree_with_openspiel():
    pyspiel = pytest.importorskip("pyspiel")
    game, seeds, simulations = pyspiel.load_game("connect_four"), range(10), 10_000
    ours = pool(
        finish(mcts(position("connect4"), simulations, seed, improved=False)) for seed in seeds
    )
    totals = [[0, 0] for _ in range(7)]
    for seed in seeds:
        rollouts = pyspiel.RandomRolloutEvaluator(1, seed)
        bot = pyspiel.MCTSBot(
            game, rollouts, 2 * math.sqrt(2), simulations, 100, False, seed, False
        )
        for child in bot.mcts_search(game.new_initial_state()).children:
            totals[child.action][0] += child.total_reward
            totals[child.action][1] += child.explore_count
    for tally in ours:
        reward, visits = totals[tally.line[0]]
        assert tally.mean == pytest.approx((1 + reward / visits) / 2, abs=0.03)


@pytest.mark.parametrize("game", ["tictactoe", "connect4"])
def test_the_improved_form_never_misses_a_win_in_one(game):
    seen = 0
    for state in random_positions(game, 200, range(4, position(game).plies_left() - 1)):
        wins = [move for move in legal_moves(state) if after(state, move).result() == LOSS]
        if wins:
            seen += 1
            best = analyse(state, 1).candidates[0]
            assert best.move in wins
            assert best.evaluation.plies_to_end == 1
    assert seen > 20


@pytest.mark.parametrize(("game", "plies"), [("tictactoe", range(9)), ("connect4", range(20, 41))])
def test_its_proofs_agree_with_alpha_beta(game, plies):
    table, proofs = Table.of_size(1 << 20), 0
    for state in random_positions(game, 100, plies):
        exact = finish(AlphaBeta(state, table, UNLIMITED, top_k=9)).candidates
        outcomes = {candidate.move: candidate.evaluation.outcome for candidate in exact}
        found = analyse(state, 20_000).candidates
        for candidate in found:
            assert candidate.evaluation.outcome in (None, outcomes[candidate.move])
        assert found[0].evaluation.outcome in (None, exact[0].evaluation.outcome)
        assert found[0].evaluation.plies_to_end in (None, exact[0].evaluation.plies_to_end)
        proofs += found[0].evaluation.outcome is not None
    assert proofs > 70


@pytest.mark.parametrize("improved", [False, True])
@pytest.mark.parametrize("max_nodes", [1, 8, 50])
def test_a_full_tree_goes_on_searching(improved, max_nodes):
    state = position("connect4", "44")
    search = mcts(state, 20_000, improved=improved, max_nodes=max_nodes)
    assert sum(tally.visits for tally in finish(search)) == 20_000
    assert search.stop_reason is StopReason.ITERATIONS


@pytest.mark.parametrize("rule", list(FinalMove))
def test_slicing_changes_nothing(rule):
    reports = {
        finish(mcts(position("connect4"), 5000, final_move=rule), size) for size in (1, 77, 10**6)
    }
    assert len(reports) == 1


TALLIES = [
    MoveTally((0,), 4, 0.9, None),  # the best mean
    MoveTally((1,), 1000, 0.6, None),  # the most visits
    MoveTally((2,), 400, 0.7, None),  # the best lower bound
    MoveTally((3,), 5000, 0.95, LOSS + 2),
    MoveTally((4,), 0, 1e9, None),
]


@pytest.mark.parametrize(
    ("rule", "move"),
    [(FinalMove.MAX, 0), (FinalMove.ROBUST, 1), (FinalMove.SECURE, 2), (FinalMove.MAX_ROBUST, 1)],
)
def test_final_move_rules(rule, move):
    analysis = choose(position("connect4"), TALLIES, rule)
    assert analysis.candidates[0].move == move
    assert analysis.candidates[-1].move == 3
    assert analysis.max_robust_agreed is (False if rule is FinalMove.MAX_ROBUST else None)
    wins = [MoveTally((5,), 9, 1.0, WIN - 5), MoveTally((6,), 1, 1.0, WIN - 3)]
    assert choose(position("connect4"), TALLIES + wins, rule).candidates[0].move == 6


def test_max_robust_searches_on_until_its_rules_agree_or_says_they_never_did():
    endings = set()
    for seed in range(200):
        search = mcts(
            position("connect4"),
            60,
            seed,
            improved=False,
            exploration=0.3,
            final_move=FinalMove.MAX_ROBUST,
        )
        agreed = choose(
            position("connect4"), finish(search), FinalMove.MAX_ROBUST
        ).max_robust_agreed
        assert agreed == (search.stop_reason is StopReason.CONVERGED)
        assert 54 <= search.iterations <= 60
        endings.add("never" if not agreed else "later" if search.iterations > 54 else "at once")
    assert endings == {"never", "later", "at once"}


def test_pooling_weighs_means_by_visits_and_keeps_proofs():
    first = [MoveTally((0, 1), 30, 0.5, None), MoveTally((1,), 10, 0.2, None)]
    second = [MoveTally((1, 2), 5, 0.9, WIN - 3), MoveTally((0, 2), 10, 0.9, None)]
    open_move, won = pool([first, second])
    assert open_move == MoveTally((0, 1), 40, pytest.approx(0.6), None)
    assert (won.line, won.visits, won.proven) == ((1, 2), 15, WIN - 3)


@pytest.mark.parametrize("reuse", [False, True])
def test_a_tree_is_reused_two_plies_on(reuse):
    state, options = position("go", size=7), MctsOptions()
    best = max(finish(Mcts(state, FOREST, options, 0, 3000)), key=lambda tally: tally.visits)
    later = after(after(state, best.line[0]), best.line[1])
    tallies = finish(Mcts(later, FOREST, options, 0, 10, reuse=reuse))
    assert {tally.line[0] for tally in tallies} == set(legal_moves(later))
    assert (sum(tally.visits for tally in tallies) > 50) == reuse
