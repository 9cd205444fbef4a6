"""Positions and evaluations, to and from protobuf."""

from collections.abc import Sequence
from dataclasses import dataclass

from plyward.v1 import games_pb2
from plyward_engine.errors import check_count
from plyward_engine.games.game import Game
from plyward_engine.games.position import Position, legal_moves, replay
from plyward_engine.games.records import Ply
from plyward_engine.games.registry import find_game
from plyward_engine.games.values import UNDECIDED
from plyward_engine.learn.library import Library
from plyward_engine.search.analysis import Evaluation

LARGEST_POSITION_BYTES = 1 << 20

_OUTCOMES = {
    None: games_pb2.OUTCOME_UNSPECIFIED,
    1: games_pb2.OUTCOME_WIN,
    0: games_pb2.OUTCOME_DRAW,
    -1: games_pb2.OUTCOME_LOSS,
}


@dataclass(frozen=True)
class Offer:
    """What a server plays, and with which networks."""

    games: Sequence[str]
    library: Library

    def read(self, position: games_pb2.Position, plies: list[Ply] | None = None) -> Position:
        check_count("position", position.ByteSize(), LARGEST_POSITION_BYTES, " bytes")
        game = find_game(position.game, self.games)
        return replay(game, position.start, position.moves, position.rules, plies)


def inspect(position: games_pb2.Position, offer: Offer) -> games_pb2.InspectPositionResponse:
    state = offer.read(position).state
    columns, rows = state.labels()
    answer = games_pb2.InspectPositionResponse(
        legal_moves=[state.move_name(move) for move in legal_moves(state)],
        side_to_move=state.PLAYERS[state.player()],
        rows=state.rows(),
        column_labels=columns,
        row_labels=rows,
    )
    if last := ending(state):
        answer.game_over, answer.outcome, answer.static_score = True, last.outcome, last.score
        answer.dead_stones.extend(state.dead_stones())
    else:
        answer.static_score = state.estimated_score(state.evaluate())
    return answer


def ending(state: Game) -> games_pb2.Evaluation | None:
    if state.result() == UNDECIDED:
        return None
    return encode_evaluation(Evaluation.proven(state, state.verdict()))


def encode_evaluation(evaluation: Evaluation) -> games_pb2.Evaluation:
    return games_pb2.Evaluation(
        outcome=_OUTCOMES[evaluation.outcome],
        score=evaluation.score,
        win_probability=evaluation.win_probability,
        plies_to_end=evaluation.plies_to_end,
    )
