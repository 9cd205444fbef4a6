"""What every game must do. `plyward check GAME` runs these on a plug-in; the tests, on all games.

Each check takes an initial position, and raises AssertionError with the moves that show a fault.
"""

import pickle
import random
from collections.abc import Callable, Iterator

from plyward_engine.games.game import ENDLESS, Game
from plyward_engine.games.hints import GISTS, Rollout
from plyward_engine.games.position import after, legal_moves, play_named
from plyward_engine.games.values import HUNCH, UNDECIDED
from plyward_engine.native import I16, U8, Span
from plyward_engine.native.random import Random
from plyward_engine.resumable import UNLIMITED, Report, Search
from plyward_engine.search.alpha_beta import AlphaBeta
from plyward_engine.search.analysis import Evaluation
from plyward_engine.search.final_move import FinalMove, choose
from plyward_engine.search.forest import Forest
from plyward_engine.search.mcts import Mcts, MctsOptions
from plyward_engine.search.minimax import Minimax
from plyward_engine.search.table import Table

_GAMES = 12
_LONGEST_GAME = 1_000
_ENDGAME_NODES = 3_000

Played = tuple[Game, list[str]]
"""A position, and the names of the moves that led to it."""


def random_game(initial: Game, seed: int) -> Iterator[Played]:
    choose_move, state = random.Random(seed).choice, initial
    names: list[str] = []
    yield state, names
    while len(names) < _LONGEST_GAME and (moves := legal_moves(state)):
        move = choose_move(moves)
        state, names = after(state, move), [*names, state.move_name(move)]
        yield state, names


def finish(search: Search[Report], slice_size: int = 100_000) -> Report:
    while not search.stop_reason:
        search.advance(slice_size)
    return search.report()


def _positions(initial: Game) -> Iterator[Played]:
    for seed in range(_GAMES):
        yield from random_game(initial, seed)


def _require(condition: object, rule: str, names: list[str]) -> None:
    if not condition:
        raise AssertionError(f"{rule}, after: {' '.join(names) or 'no moves'}")


def check_moves_and_their_names(initial: Game) -> None:
    for seed in range(_GAMES):
        replayed = pickle.loads(pickle.dumps(initial))
        for ply, (state, names) in enumerate(random_game(initial, seed)):
            if names:
                play_named(replayed, names[-1], ply)
            moves = legal_moves(state)
            _require(bytes(replayed) == bytes(state), "read_move must undo move_name", names)
            _require(moves or state.result() != UNDECIDED, "an open game must have a move", names)
            _require(
                len(set(map(state.move_name, moves))) == len(moves), "names must differ", names
            )
            _require(state.player() == (initial.player() + ply) % 2, "turns must alternate", names)


def check_boards_and_keys(initial: Game) -> None:
    boards: dict[int, object] = {}
    for state, names in _positions(initial):
        rows, (columns, row_labels) = state.rows(), state.labels()
        _require({len(row) for row in rows} == {len(columns)}, "columns need labels", names)
        _require(len(row_labels) in (0, len(rows)), "all rows need labels, or none", names)
        _require(boards.setdefault(state.key(), rows) == rows, "keys must tell boards apart", names)


def check_the_ranges_of_hints(initial: Game) -> None:
    listed = Span.zeros(I16, initial.MOST_MOVES)
    for state, names in _positions(initial):
        if moves := legal_moves(state):
            _require(abs(state.evaluate()) <= HUNCH, "evaluate must be within HUNCH", names)
            _require(0 <= state.priority(moves[0]) <= 2**30, "priority is out of range", names)
            _require(0 <= state.gist(moves[0]) < GISTS, "gist is out of range", names)
            left, then = state.plies_left(), after(state, moves[0])
            is_kept = left == ENDLESS or (left > 0 and then.plies_left() <= left)
            _require(is_kept, "plies_left must bound the game", names)
            for hint in (state.sound_moves, state.tactical_moves):
                is_legal = set(listed.array[: hint(listed)].tolist()) <= set(moves)
                _require(is_legal, f"{hint.__name__} must be legal", names)


def _endgames(initial: Game) -> Iterator[tuple[Game, list[str], dict[int, Evaluation]]]:
    """Late positions, with what a shallow minimax makes of each move."""
    for seed in range(4 * _GAMES):
        for state, names in list(random_game(initial, seed))[-6:-1]:
            for depth in range(1, 12):
                search = Minimax(state, UNLIMITED, depth, hurried=False)
                candidates = finish(search).candidates
                if search.iterations > _ENDGAME_NODES:
                    break
            yield state, names, {candidate.move: candidate.evaluation for candidate in candidates}


def check_proofs_against_minimax(initial: Game) -> None:
    """This is what catches wrong `bounds` and `sound_moves`."""
    table, forest = Table.of_size(1 << 20), Forest(1 << 16)
    for state, names, known in _endgames(initial):
        best = next(iter(known.values()))
        simulations = finish(Mcts(state, forest, MctsOptions(), 0, 50))
        for name, analysis in (
            ("alpha-beta", finish(AlphaBeta(state, table, _ENDGAME_NODES))),
            ("MCTS", choose(state, simulations, FinalMove.ROBUST)),
        ):
            found = analysis.candidates[0]
            _require(found.move in known, f"{name} must make a legal move", names)
            if best.is_exact and found.evaluation.outcome is not None:
                outcomes = (found.evaluation.outcome, known[found.move].outcome)
                is_right = outcomes[0] == best.outcome and outcomes[1] in (best.outcome, None)
                is_right &= not found.evaluation.is_exact or found.evaluation == best
                _require(is_right, f"{name}'s proof must agree with minimax", names)


def check_rollouts(initial: Game) -> None:
    rollout = Rollout(Random(0), Span.zeros(I16, initial.MOST_MOVES))
    for seed in range(4 * _GAMES):
        *_, (state, names), (end, _) = random_game(initial, seed)
        if len(legal_moves(state)) == 1 and abs(end.result()) > HUNCH:
            for play_out in (type(state).random_rollout, type(state).guided_rollout):
                value = play_out(pickle.loads(pickle.dumps(state)), rollout)
                _require(value * end.result() < 0, "a rollout must score the side to move", names)


def check_the_encoding(initial: Game) -> None:
    for state, names in _positions(initial):
        if encoding := state.encoding():
            size, slots = (
                encoding.planes * encoding.cells,
                list(map(state.slot, legal_moves(state))),
            )
            state.encode(planes := Span.zeros(U8, 2 * size))
            _require(not planes.array[size:].any(), "encode must keep within its planes", names)
            is_apart = len(set(slots) & set(range(encoding.slots))) == len(slots)
            _require(is_apart, "each move needs a slot of its own", names)


CHECKS: list[Callable[[Game], None]] = [
    check_moves_and_their_names,
    check_boards_and_keys,
    check_the_ranges_of_hints,
    check_proofs_against_minimax,
    check_rollouts,
    check_the_encoding,
]
