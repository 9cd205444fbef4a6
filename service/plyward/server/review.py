"""Reviews a game: searches for each move, which give way to all other searches."""

import asyncio
import contextlib
import functools
import math
import time
from collections.abc import AsyncGenerator, Sequence
from datetime import timedelta

from plyward.server.moves import MoveQuestion
from plyward.server.positions import Offer
from plyward.server.question import read_settings
from plyward.server.road import Road
from plyward.v1 import common_pb2, games_pb2, review_pb2
from plyward.v1.games_pb2 import BestMoveRequest, BestMoveResponse, Evaluation
from plyward.v1.review_pb2 import MoveReview, ReviewGameRequest, ReviewGameResponse
from plyward_engine.errors import InputError
from plyward_engine.games.position import Position, after, trimmed
from plyward_engine.games.records import Note, Ply
from plyward_engine.games.rules import Rules
from plyward_engine.games.values import UNDECIDED
from plyward_engine.sources import digest
from plyward_workers.jobs.moves import PLIES_BACK

_USUAL_TIME = timedelta(seconds=0.25)
_FALLS = (0.06, 0.12, 0.2)
"""In the winning chance, that make an inaccuracy, a mistake and a blunder."""
_LONGEST_LINE = 8
_SUMMARY_SECONDS = 0.1


class Review:
    def __init__(self, request: ReviewGameRequest, offer: Offer) -> None:
        """Reads the game, which takes too long for the event loop."""
        self._request, self._offer = request, offer
        self._plies: list[Ply] = []
        self._last = offer.read(request.position, self._plies).state
        self._common = BestMoveRequest(skip_cache=request.skip_cache, budget=request.budget)
        if not request.budget.ListFields():
            self._common.budget.time.FromTimedelta(_USUAL_TIME)
        if request.HasField("seed"):
            self._common.seed = request.seed
        self._at_once = read_settings(request).parallelism
        self._common.parallelism = 1
        if not self._plies:
            raise InputError("position", "has no moves to review")

    async def run(
        self, road: Road, workers: int, timeout: float | None
    ) -> AsyncGenerator[ReviewGameResponse]:
        """The moves in order, as far as the time allows, and then the summary."""
        deadline = time.monotonic() + (timeout or math.inf) - _SUMMARY_SECONDS
        turns, reviews = asyncio.Semaphore(self._at_once or max(workers, 1)), []

        async def judge(index: int) -> MoveReview:
            async with turns:
                return await self._judge(road, index)

        tasks = [asyncio.create_task(judge(index)) for index in range(len(self._plies))]
        try:
            with contextlib.suppress(TimeoutError):
                for task in tasks:
                    reviews.append(
                        await asyncio.wait_for(task, timeout and deadline - time.monotonic())
                    )
                    yield ReviewGameResponse(move=reviews[-1])
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
        yield ReviewGameResponse(summary=await asyncio.to_thread(self._summarise, reviews))

    async def _judge(self, road: Road, index: int) -> MoveReview:
        """The played move is searched from the same root as the best, and to the same depth."""
        ply = self._plies[index]
        state, name = ply.state, ply.state.move_name(ply.move)
        review = MoveReview(
            ply=index + 1,
            player=state.PLAYERS[state.player()],
            move=name,
            notation=state.written_move(ply.move),
        )
        answer = await self._search(road, index)
        if state.result() != UNDECIDED:  # the record plays on past a draw, or two passes
            review.evaluation.CopyFrom(answer.evaluation)
            return review
        best = played = answer.candidates[0]
        second = answer
        if best.move != name:
            # Beside the best, Monte Carlo search would give a poor move too few visits.
            rivals = [best.move] * (answer.algorithm == games_pb2.GAME_ALGORITHM_ALPHA_BETA)
            second = await self._search(road, index, [*rivals, name])
            played = next(candidate for candidate in second.candidates if candidate.move == name)
            best = second.candidates[0] if rivals and not best.evaluation.outcome else best
        review.label = _label(best.evaluation, played.evaluation)
        if review.label == review_pb2.MOVE_LABEL_BLUNDER:
            review.proven = bool(best.evaluation.outcome and played.evaluation.outcome)
        else:
            review.proven = _is_solved(answer) and _is_solved(second)
        if _standing(played.evaluation) >= _standing(best.evaluation):
            best = played
        review.evaluation.CopyFrom(played.evaluation)
        review.best.CopyFrom(best)
        review.best_notation.extend(at.state.written_move(at.move) for at in _line(ply, best.line))
        return review

    async def _search(self, road: Road, index: int, moves: Sequence[str] = ()) -> BestMoveResponse:
        state, request = self._plies[index].state, BestMoveRequest(search_moves=moves)
        request.MergeFrom(self._common)
        request.top_k = len(moves)
        request.position.start = f"review of {digest(state.NAME.encode(), bytes(state))}"  # a key
        earlier = tuple(ply.state.key() for ply in self._plies[max(index - PLIES_BACK, 0) : index])
        ask = functools.partial(MoveQuestion, offer=self._offer, reviewed=Position(state, earlier))
        (answer,) = [answer async for answer in road.follow(ask, request, None)]
        return answer

    def _summarise(self, reviews: Sequence[MoveReview]) -> review_pb2.ReviewSummary:
        notes = [_note(ply, review) for ply, review in zip(self._plies, reviews, strict=False)]
        notes += map(Note, self._plies[len(notes) :])
        position = self._request.position
        return review_pb2.ReviewSummary(
            annotated=self._last.annotate(trimmed(position.start), Rules(position.rules), notes),
            players=self._last.PLAYERS,
            reviewed_moves=len(reviews),
            total_moves=len(notes),
        )


def _is_solved(answer: BestMoveResponse) -> bool:
    return answer.stop_reason == common_pb2.STOP_REASON_SOLVED


def _standing(evaluation: Evaluation) -> tuple[float, float]:
    return evaluation.win_probability, evaluation.score if evaluation.outcome else 0


def _label(best: Evaluation, played: Evaluation) -> review_pb2.MoveLabel.ValueType:
    labels, fall = review_pb2.MoveLabel.values()[1:], best.win_probability - played.win_probability
    if best.outcome and best.outcome == played.outcome:
        has_scores = best.HasField("score") and played.HasField("score")
        return labels[has_scores and played.score < best.score]
    return labels[sum(fall >= least for least in _FALLS)]


def _line(ply: Ply, names: Sequence[str]) -> list[Ply]:
    line, state = [], ply.state
    for name in names[:_LONGEST_LINE]:
        line.append(Ply(state, state.read_move(name)))
        state = after(state, line[-1].move)
    return line


def _note(ply: Ply, review: MoveReview) -> Note:
    chance = f"{review.evaluation.win_probability:.0%} for {review.player}."
    if review.label <= review_pb2.MOVE_LABEL_BEST:
        return Note(ply, 0, chance)
    label = review_pb2.MoveLabel.Name(review.label).removeprefix("MOVE_LABEL_").capitalize()
    basis = "proven" if review.proven else "estimated"
    comment = f"{label} ({basis}): {review.best.evaluation.win_probability:.0%} falls to {chance}"
    return Note(ply, review.label - 1, comment, _line(ply, review.best.line))
