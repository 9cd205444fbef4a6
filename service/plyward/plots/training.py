"""A training run's learning curve."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from plyward_workers.training.plan import Generation


def draw(history: Sequence[Generation]) -> Figure:
    figure = Figure(figsize=(8, 6), dpi=100)
    strength, losses = figure.subplots(2, sharex=True)
    games = [row.games for row in history]
    strength.plot([0, *games], [0, *(row.elo for row in history)], "o-")
    strength.set(ylabel="Elo, by the gates")
    losses.plot(games, [row.policy_loss for row in history], label="policy")
    losses.plot(games, [row.value_loss for row in history], label="value")
    losses.set(xlabel="games", ylabel="loss")
    losses.legend()
    return figure
