"""A tour, a fit over its data, or else how the best value fell."""

import re

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from plyward.cli.problems import Problem
from plyward.files.columns import names_in
from plyward.v1 import minima_pb2
from plyward_engine.formulas.tabulate import tabulate
from plyward_engine.optimize.tours.distances import Metric
from plyward_engine.optimize.tours.tsplib import read_tsplib

_SUM_OF_SQUARES = re.compile(r"(?:sum|mean)\(\((.+)\)(?:\^2|\*\*2|²)\)")
_MOST_DOTS = 5_000
_CURVE_POINTS = 400


def draw(problem: Problem, answer: minima_pb2.MinimizeResponse) -> Figure:
    figure = Figure(figsize=(8, 6), dpi=120, layout="constrained")
    axes = figure.subplots()
    axes.set_title(
        f"Best value: {answer.value:.10g}" if answer.feasible else "No feasible point was found"
    )
    if isinstance(problem.objective, minima_pb2.Tour) and len(cities := _places(problem.objective)):
        _draw_tour(axes, cities[[*answer.order, 0]])
    elif not _draw_fit(axes, problem, answer):
        _draw_history(axes, answer)
    return figure


def _places(tour: minima_pb2.Tour) -> NDArray[np.float64]:
    """Empty if the cities have only distances."""
    if not tour.tsplib:
        return np.array([(point.x, point.y) for point in tour.points])
    metric, numbers = read_tsplib(tour.tsplib)
    return (
        np.empty(0)
        if metric is Metric.TABLE
        else numbers[:, [1, 0] if metric is Metric.GEO else [0, 1]]
    )


def _draw_tour(axes: Axes, route: NDArray[np.float64]) -> None:
    weight = min(20 / np.sqrt(len(route)), 1.5)
    axes.plot(*route.T, "o-", linewidth=max(weight, 0.2), markersize=2.5 * weight)
    axes.set_aspect("equal", "datalim")


def _draw_fit(axes: Axes, problem: Problem, answer: minima_pb2.MinimizeResponse) -> bool:
    """False unless the formula compares a column with a model of each row."""
    data = problem.options.get("data")
    if not (
        data and isinstance(problem.objective, str) and (sides := _sides(problem.objective, data))
    ):
        return False
    observed, model = sides
    model = re.sub(r"(\w+)\[(\d+)\]", lambda at: f"({answer.point.get(at[0], at[0])})", model)
    stride = len(data[observed]) // _MOST_DOTS + 1
    inputs = {name: np.array(data[name][::stride]) for name in names_in([model]) if name in data}
    known, values = {name: answer.point[name] for name in answer.point}, data[observed][::stride]
    try:
        if len(inputs) == 1:
            ((label, places),) = inputs.items()
            grid = np.linspace(places.min(), places.max(), _CURVE_POINTS)
            curve = tabulate(model, known | {label: grid})
        else:
            label, places = "model", tabulate(model, known | inputs) * np.ones(len(values))
            grid = curve = np.sort(places)
    except ValueError:
        return False
    axes.plot(places, values, "o", markersize=3, alpha=0.7, label="data")
    axes.plot(grid, curve, label="fit")
    axes.set(xlabel=label, ylabel=observed)
    axes.legend()
    return True


def _sides(formula: str, data: dict[str, list[float]]) -> tuple[str, str] | None:
    """The observed column, and the model."""
    formula = re.sub(r"\s", "", formula)
    observed, _, model = formula.partition("~")
    if squared := _SUM_OF_SQUARES.fullmatch(formula):
        observed, _, rest = squared[1].partition("-")
        model = f"-(-{rest})"
        if observed not in data:
            model, _, observed = squared[1].rpartition("-")
    return (observed, model) if observed in data and model else None


def _draw_history(axes: Axes, answer: minima_pb2.MinimizeResponse) -> None:
    iterations = [mark.iterations for mark in answer.history] + [max(answer.stats.iterations, 1)]
    values = [mark.value for mark in answer.history] + [answer.value]
    axes.step(iterations, values, where="post")
    axes.set(xscale="log", xlabel="iterations", ylabel="best value")
    if min(values) >= 0 and max(values) > 100 * min(values):
        axes.set_yscale("symlog", linthresh=max(min(filter(None, values)), 1e-30))
    axes.grid(alpha=0.3)
