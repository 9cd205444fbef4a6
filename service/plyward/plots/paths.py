"""A grid map, the cells that were expanded, and the paths."""

from typing import Any

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from plyward.v1.paths_pb2 import FindPathResponse
from plyward_engine.paths.grid import Grid


def draw(space: Any, answer: FindPathResponse) -> Figure:
    grid = Grid(space.content.rows, space.content.costs, space.content.terrain)
    figure = Figure(figsize=(8, 8), dpi=120, layout="constrained")
    axes = figure.subplots()
    axes.set_title(f"Cost {answer.cost:.10g}" if answer.found else "No path was found")
    axes.set_facecolor("#27303f")  # walls
    costs = np.ma.array(np.ones(grid.is_open.shape) if grid.costs is None else grid.costs)
    costs[~grid.is_open] = np.ma.masked
    axes.imshow(costs, "Greys", vmin=grid.least_cost, vmax=2.5 * costs.max() + 1e-9)
    if answer.trace:
        x, y, f = np.array([(row.cell.x, row.cell.y, row.f) for row in answer.trace]).T
        size = max(380 / max(grid.width, grid.height), 2) ** 2
        dots = axes.scatter(x, y, size, f, marker="s", cmap="summer", alpha=0.7, linewidths=0)
        figure.colorbar(dots, label="f of the expanded cells", shrink=0.5)
    routes: list[Any] = [*answer.routes, answer]
    paths = [[(cell.x, cell.y) for cell in route.path] for route in routes if route.path]
    axes.add_collection(LineCollection(paths, colors="#d9381e", linewidths=2 / len(routes) ** 0.3))
    if answer.path:
        axes.plot(*paths[0][0], "o", *paths[0][-1], "*", color="#d9381e", markersize=10)
    return figure
