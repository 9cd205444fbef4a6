"""The winning chance over a game."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from plyward.v1 import review_pb2

_MARKS = {
    review_pb2.MOVE_LABEL_INACCURACY: ("inaccuracy", "#e0b000"),
    review_pb2.MOVE_LABEL_MISTAKE: ("mistake", "#e07000"),
    review_pb2.MOVE_LABEL_BLUNDER: ("blunder", "#d02010"),
}


def draw(reviews: Sequence[review_pb2.MoveReview], player: str) -> Figure:
    chances = {
        move.ply: 100 * abs((move.player != player) - move.evaluation.win_probability)
        for move in reviews
    }
    figure = Figure(figsize=(10, 4), dpi=120, layout="constrained")
    axes = figure.subplots()
    axes.fill_between(list(chances), 50, list(chances.values()), alpha=0.2)
    axes.plot(list(chances), list(chances.values()))
    for label, (name, colour) in _MARKS.items():
        plies = [move.ply for move in reviews if move.label == label]
        axes.plot(plies, [chances[ply] for ply in plies], "o", color=colour, label=name)
    axes.set(xlabel="ply", ylabel=f"{player}'s winning chance, %", ylim=(-3, 103))
    axes.legend()
    return figure
