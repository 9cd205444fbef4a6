"""Requests about games: from protobuf to jobs, and from their results back."""

import functools
from collections.abc import Sequence
from typing import Any

from plyward.server.clock import seconds_for_move
from plyward.server.question import (
    Question,
    check_enum,
    given_fields,
    read_settings,
    settings_identity,
)
from plyward.v1 import common_pb2, games_pb2
from plyward_engine.errors import InputError, check_count
from plyward_engine.games.game import Game
from plyward_engine.games.position import Position, legal_moves, replay
from plyward_engine.games.registry import find_game
from plyward_engine.games.values import UNDECIDED
from plyward_engine.resumable import StopReason
from plyward_engine.search.analysis import Analysis, Evaluation
from plyward_engine.search.final_move import FinalMove
from plyward_engine.search.mcts import MctsOptions
from plyward_engine.sources import content_digest, digest
from plyward_workers.execution import Outcome
from plyward_workers.jobs.moves import AlphaBetaJob, MctsJob, MinimaxJob, MoveJob

LARGEST_POSITION_BYTES = 1 << 20

_OUTCOMES = {
    None: games_pb2.OUTCOME_UNSPECIFIED,
    1: games_pb2.OUTCOME_WIN,
    0: games_pb2.OUTCOME_DRAW,
    -1: games_pb2.OUTCOME_LOSS,
}
_MONTE_CARLO = (games_pb2.GAME_ALGORITHM_UCT, games_pb2.GAME_ALGORITHM_MCTS)


def read_position(position: games_pb2.Position, games: Sequence[str]) -> Position:
    check_count("position", position.ByteSize(), LARGEST_POSITION_BYTES, " bytes")
    return replay(find_game(position.game, games), position.start, position.moves, position.rules)


def inspect(
    request: games_pb2.InspectPositionRequest, games: Sequence[str]
) -> games_pb2.InspectPositionResponse:
    state = read_position(request.position, games).state
    columns, rows = state.labels()
    answer = games_pb2.InspectPositionResponse(
        legal_moves=[state.move_name(move) for move in legal_moves(state)],
        side_to_move=state.PLAYERS[state.player()],
        rows=state.rows(),
        column_labels=columns,
        row_labels=rows,
    )
    if ending := _ending(state):
        answer.game_over, answer.outcome, answer.static_score = True, ending.outcome, ending.score
        answer.dead_stones.extend(state.dead_stones())
    else:
        answer.static_score = state.estimated_score(state.evaluate())
    return answer


class MoveQuestion(Question[games_pb2.BestMoveResponse]):
    answer_type = games_pb2.BestMoveResponse
    job: MoveJob[Any]

    def __init__(self, request: games_pb2.BestMoveRequest, games: Sequence[str]) -> None:
        by_clock = seconds_for_move(request.clock) if request.HasField("clock") else None
        position, settings = (
            read_position(request.position, games),
            read_settings(request, by_clock),
        )
        self._state = position.state
        self._algorithm = _choose_algorithm(request, self._state)
        if request.top_k < 0:
            raise InputError("top_k", "must not be negative")
        self._options: object = None
        if self._algorithm in _MONTE_CARLO:
            self._options = options = _read_mcts_options(request.mcts, self._algorithm)
            self.job = MctsJob(settings, position, options)
        elif self._algorithm == games_pb2.GAME_ALGORITHM_ALPHA_BETA:
            top_k, use_book = request.top_k or 1, not (request.skip_book or settings.budget.depth)
            self._options = top_k, use_book
            self.job = AlphaBetaJob(settings, position, top_k, use_book)
        else:
            self.job = MinimaxJob(settings, position)

    @functools.cached_property
    def _subject(self) -> str:
        """A position's bytes hold its rules, and all the history that they depend on."""
        game = type(self._state)
        version = content_digest(__name__) + content_digest(game.__module__)
        method = repr((version, self._algorithm, self._options))
        return f"{game.NAME}:{digest(method.encode(), bytes(self._state))}"

    @functools.cached_property
    def key(self) -> str:
        settings = repr(settings_identity(self.job.settings))
        return f"move:{self._subject}:{digest(settings.encode())}"

    @property
    def proof_key(self) -> str | None:
        """A seed or a depth asks for one particular search's answer."""
        settings = self.job.settings
        if settings.is_reproducible or settings.budget.depth:
            return None
        return f"proof:{self._subject}"

    def is_proof(self, answer: games_pb2.BestMoveResponse) -> bool:
        return answer.stop_reason == common_pb2.STOP_REASON_SOLVED

    def settled(self) -> games_pb2.BestMoveResponse | None:
        if self._state.result() == UNDECIDED:
            return None
        return self.answer(Outcome(Analysis(()), StopReason.GAME_OVER))

    def _encode(self, outcome: Outcome[Analysis]) -> games_pb2.BestMoveResponse:
        analysis = outcome.result
        candidates = [
            games_pb2.Candidate(
                move=self._state.move_name(candidate.move),
                evaluation=_encode_evaluation(candidate.evaluation),
                visits=candidate.visits,
                line=[self._state.move_name(move) for move in candidate.line],
            )
            for candidate in analysis.candidates
        ]
        return games_pb2.BestMoveResponse(
            move=candidates[0].move if candidates else "",
            evaluation=candidates[0].evaluation if candidates else _ending(self._state),
            candidates=candidates,
            algorithm=self._algorithm,
            depth=analysis.depth,
            finished_games=analysis.finished_games,
            max_robust_agreed=analysis.max_robust_agreed,
        )


def _choose_algorithm(
    request: games_pb2.BestMoveRequest, state: Game
) -> games_pb2.GameAlgorithm.ValueType:
    check_enum("algorithm", games_pb2.GameAlgorithm, request.algorithm)
    has_mcts_options = bool(request.mcts.ListFields())
    if request.algorithm:
        if has_mcts_options and request.algorithm not in _MONTE_CARLO:
            raise InputError("mcts", "these options apply only to UCT and MCTS")
        return request.algorithm
    wants_depth = given_fields(request.budget).keys() == {"depth"}
    if has_mcts_options or (state.prefers_monte_carlo() and not wants_depth):
        return games_pb2.GAME_ALGORITHM_MCTS
    return games_pb2.GAME_ALGORITHM_ALPHA_BETA


def _read_mcts_options(options: games_pb2.MctsOptions, algorithm: int) -> MctsOptions:
    check_enum("mcts.final_move", games_pb2.FinalMove, options.final_move)
    given = given_fields(options)
    if options.final_move:
        name = games_pb2.FinalMove.Name(options.final_move)
        given["final_move"] = FinalMove[name.removeprefix("FINAL_MOVE_")]
    return MctsOptions(improved=algorithm == games_pb2.GAME_ALGORITHM_MCTS, **given)


def _ending(state: Game) -> games_pb2.Evaluation | None:
    if state.result() == UNDECIDED:
        return None
    return _encode_evaluation(Evaluation.proven(state, state.verdict()))


def _encode_evaluation(evaluation: Evaluation) -> games_pb2.Evaluation:
    return games_pb2.Evaluation(
        outcome=_OUTCOMES[evaluation.outcome],
        score=evaluation.score,
        win_probability=evaluation.win_probability,
        plies_to_end=evaluation.plies_to_end,
    )
