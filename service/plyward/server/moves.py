"""Requests for the best move: from protobuf to jobs, and from their results back."""

import dataclasses
import functools
from typing import Any

from plyward.server import levels
from plyward.server.clock import seconds_for_move
from plyward.server.positions import Offer, encode_evaluation, ending
from plyward.server.question import (
    Question,
    check_enum,
    given_fields,
    read_settings,
    settings_identity,
)
from plyward.v1 import common_pb2, games_pb2
from plyward.v1.games_pb2 import (
    GAME_ALGORITHM_ALPHA_BETA,
    GAME_ALGORITHM_MCTS,
    GAME_ALGORITHM_MINIMAX,
    GAME_ALGORITHM_PUCT,
    GAME_ALGORITHM_UCT,
    BestMoveRequest,
    BestMoveResponse,
)
from plyward_engine.errors import InputError, check_count, quoted
from plyward_engine.games.game import Game
from plyward_engine.games.position import Position
from plyward_engine.games.values import UNDECIDED
from plyward_engine.learn.library import STRONGEST
from plyward_engine.resumable import StopReason
from plyward_engine.search.analysis import Analysis, Branch
from plyward_engine.search.final_move import FinalMove
from plyward_engine.search.mcts import MctsOptions
from plyward_engine.sources import content_digest, digest
from plyward_workers.execution import Outcome
from plyward_workers.jobs.budget import Settings
from plyward_workers.jobs.job import Cargo
from plyward_workers.jobs.moves import AlphaBetaJob, MctsJob, MinimaxJob, MoveJob, PuctJob

_MONTE_CARLO = (GAME_ALGORITHM_UCT, GAME_ALGORITHM_MCTS, GAME_ALGORITHM_PUCT)
_BOUNDS = {-1: games_pb2.BOUND_AT_MOST, 0: games_pb2.BOUND_EXACT, 1: games_pb2.BOUND_AT_LEAST}


class MoveQuestion(Question[BestMoveResponse]):
    answer_type = BestMoveResponse
    job: MoveJob[Any]

    def __init__(
        self, request: BestMoveRequest, offer: Offer, reviewed: Position | None = None
    ) -> None:
        """A review gives the position already read, and its searches give way to all others."""
        position = reviewed or offer.read(request.position)
        self._state = state = position.state
        self._algorithm = algorithm = _choose_algorithm(request, state, offer)
        settings = _read_settings(request, is_monte_carlo=algorithm in _MONTE_CARLO)
        settings = dataclasses.replace(settings, is_background=bool(reviewed))
        allowed = _read_allowed(request, state)
        if request.top_k < 0:
            raise InputError("top_k", "must not be negative")
        if request.explain and algorithm == GAME_ALGORITHM_MINIMAX:
            raise InputError("explain", "minimax leaves nothing out; its candidates are its tree")
        basics = settings, position, allowed, request.explain
        self._options: object = None
        self._network = ""
        if algorithm == GAME_ALGORITHM_PUCT:
            is_default = not (request.algorithm or request.mcts.ListFields())
            network = offer.library.find(request.network or STRONGEST * is_default, state)
            options = _read_mcts_options(request.mcts, algorithm)
            self._options, self._network = (options, network.name, network.identity), network.name
            self.job = PuctJob(
                *basics, options, Cargo(network.identity, len(network.model), network)
            )
        elif algorithm in _MONTE_CARLO:
            self._options = options = _read_mcts_options(request.mcts, algorithm)
            self.job = MctsJob(*basics, options)
        elif algorithm == GAME_ALGORITHM_ALPHA_BETA:
            top_k = max(request.top_k, levels.candidates(request.level) if request.level else 1)
            skips_book = request.skip_book or settings.budget.depth or request.level or allowed
            self._options = top_k, not skips_book
            self.job = AlphaBetaJob(*basics, top_k, not skips_book)
        else:
            self.job = MinimaxJob(*basics)

    @functools.cached_property
    def _subject(self) -> str:
        """A position's bytes hold its rules, and all the history that they depend on."""
        game, job = type(self._state), self.job
        version = content_digest(__name__) + content_digest(game.__module__)
        method = repr((version, self._algorithm, self._options, job.allowed, job.explains))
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

    def is_proof(self, answer: BestMoveResponse) -> bool:
        return answer.stop_reason == common_pb2.STOP_REASON_SOLVED

    def settled(self) -> BestMoveResponse | None:
        if self._state.result() == UNDECIDED:
            return None
        return self.answer(Outcome(Analysis(()), StopReason.GAME_OVER))

    def _encode(self, outcome: Outcome[Analysis]) -> BestMoveResponse:
        analysis, name = outcome.result, self._state.move_name
        candidates = [
            games_pb2.Candidate(
                move=name(candidate.move),
                evaluation=encode_evaluation(candidate.evaluation),
                visits=candidate.visits,
                line=[name(move) for move in candidate.line],
                prior=candidate.prior,
            )
            for candidate in analysis.candidates
        ]
        return BestMoveResponse(
            move=candidates[0].move if candidates else "",
            evaluation=candidates[0].evaluation if candidates else ending(self._state),
            candidates=candidates,
            algorithm=self._algorithm,
            depth=analysis.depth,
            finished_games=analysis.finished_games,
            max_robust_agreed=analysis.max_robust_agreed,
            network=self._network,
            tree=[self._encode_branch(branch) for branch in analysis.tree],
            final_moves={rule.lower(): name(move) for rule, move in analysis.final_moves},
        )

    def _encode_branch(self, branch: Branch) -> games_pb2.Branch:
        return games_pb2.Branch(
            move=self._state.move_name(branch.move),
            replies=[self._encode_branch(reply) for reply in branch.replies],
            evaluation=encode_evaluation(branch.evaluation) if branch.evaluation else None,
            bound=_BOUNDS[branch.bound] if branch.evaluation else games_pb2.BOUND_UNSPECIFIED,
            cut_off=branch.cut_off,
            visits=branch.visits,
            mean=branch.mean,
            exploration=branch.exploration,
        )


def _choose_algorithm(
    request: BestMoveRequest, state: Game, offer: Offer
) -> games_pb2.GameAlgorithm.ValueType:
    check_enum("algorithm", games_pb2.GameAlgorithm, request.algorithm)
    has_mcts_options = bool(request.mcts.ListFields())
    needs_network = bool(request.network) or request.mcts.HasField("rollout_share")
    if request.algorithm:
        if has_mcts_options and request.algorithm not in _MONTE_CARLO:
            raise InputError("mcts", "these options apply only to UCT, MCTS and PUCT")
        if needs_network and request.algorithm != GAME_ALGORITHM_PUCT:
            field = "network" if request.network else "mcts.rollout_share"
            raise InputError(field, "applies only to PUCT")
        return request.algorithm
    if needs_network:
        return GAME_ALGORITHM_PUCT
    limits = given_fields(request.budget).keys()
    if not has_mcts_options and (limits == {"depth"} or not state.prefers_monte_carlo()):
        return GAME_ALGORITHM_ALPHA_BETA
    # A network's simulation is many times as slow, so a count of them would mean something else.
    is_by_time = not (has_mcts_options or request.level or "iterations" in limits)
    has_network = is_by_time and offer.library.is_strongest(state)
    return GAME_ALGORITHM_PUCT if has_network else GAME_ALGORITHM_MCTS


def _read_settings(request: BestMoveRequest, *, is_monte_carlo: bool) -> Settings:
    by_clock = seconds_for_move(request.clock) if request.HasField("clock") else None
    settings = read_settings(request, by_clock)
    if not request.HasField("level"):
        return settings
    levels.check_level(request.level)
    budget = settings.budget
    if not request.budget.ListFields():
        work = levels.budget(request.level, is_monte_carlo=is_monte_carlo)
        budget = dataclasses.replace(work, seconds=by_clock)
    # The search is the same for every seed, and on every server. Only the draw differs.
    return dataclasses.replace(settings, budget=budget, given_seed=0, parallelism=1)


def _read_allowed(request: BestMoveRequest, state: Game) -> tuple[int, ...]:
    check_count("search_moves", len(request.search_moves), state.MOST_MOVES)
    allowed = set()
    for index, name in enumerate(request.search_moves if state.result() == UNDECIDED else ()):
        try:
            allowed.add(state.read_move(name.strip()))
        except ValueError as fault:
            cause = f"{quoted(name)} is illegal: {fault}"
            raise InputError(f"search_moves[{index}]", cause) from None
    return tuple(sorted(allowed))


def _read_mcts_options(options: games_pb2.MctsOptions, algorithm: int) -> MctsOptions:
    check_enum("mcts.final_move", games_pb2.FinalMove, options.final_move)
    given = given_fields(options)
    if options.final_move:
        name = games_pb2.FinalMove.Name(options.final_move)
        given["final_move"] = FinalMove[name.removeprefix("FINAL_MOVE_")]
    return MctsOptions(improved=algorithm != GAME_ALGORITHM_UCT, **given)
