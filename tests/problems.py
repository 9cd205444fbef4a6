"""Public problems with their known answers, for tests and benchmarks."""

import contextlib
import csv
import itertools
import re
import tempfile
from pathlib import Path

import numpy as np
import scipy.sparse

from tests.harness import DATA


def known_values(folder, name):
    """The first and the last column of a table of answers."""
    rows = list(csv.reader((DATA / folder / name).read_text().splitlines()))
    return {row[0]: float(row[-1]) for row in rows[1:]}


def nist_fits():
    """For each: its name, the arguments of `minimize` from the far start, and the certified sum."""
    for path in sorted((DATA / "nist_strd").glob("*.dat")):
        text = path.read_text()
        model = re.search(r"^ +(?:y|log\[y\]) += .*?(?=\+ +e\s)", text, re.MULTILINE | re.DOTALL)[0]
        model = " ".join(model.translate(str.maketrans("[]=", "()~")).split())
        start = {
            name: float(value) for name, value in re.findall(r"(b\d) += +(\S+) +\S+ +\S+E", text)
        }
        names, rows = text.splitlines()[59].split()[1:], np.loadtxt(path, skiprows=60)
        options = {"start": start, "data": dict(zip(names, rows.T, strict=True))}
        yield path.stem, model, options, float(re.search(r"Sum of Squares: +(\S+)", text)[1])


def is_certified(value, certified):
    """To six digits. Lanczos1's residuals are all rounding."""
    return value < 1e-20 if certified < 1e-20 else abs(value / certified - 1) < 1e-6


@contextlib.contextmanager
def installed_objectives(**targets):
    """A folder that, on Python's path, registers these `module:function` targets."""
    with tempfile.TemporaryDirectory() as folder:
        about = Path(folder, "objectives-1.dist-info")
        about.mkdir()
        (about / "METADATA").write_text("Name: objectives\nVersion: 1\n")
        lines = [f"{name} = {target}" for name, target in targets.items()]
        (about / "entry_points.txt").write_text("\n".join(["[plyward.objectives]", *lines]))
        yield folder


def grid_edges(costs, diagonal=False, cut_corners=False):
    """A grid's steps as a sparse matrix. Walls cost infinity."""
    (height, width), padded = costs.shape, np.pad(costs, 1, constant_values=np.inf)
    parts = []
    for across, down in itertools.product((-1, 0, 1), repeat=2):
        here, there, *beside = (
            padded[1 + y : 1 + y + height, 1 + x : 1 + x + width].ravel()
            for x, y in ((0, 0), (across, down), (across, 0), (0, down))
        )
        is_clear = np.isfinite(beside).sum(0) >= (1 if cut_corners else 2)
        is_allowed = diagonal & is_clear if across and down else bool(across or down)
        cells = np.flatnonzero(np.isfinite(here + there) & is_allowed)
        parts.append((there[cells] * np.hypot(across, down), cells, cells + down * width + across))
    weights, tails, heads = map(np.concatenate, zip(*parts, strict=True))
    return scipy.sparse.csr_array((weights, (tails, heads)), shape=(costs.size, costs.size))


def korf_boards():
    """The tiles of each, and the least number of moves."""
    rows = np.loadtxt(DATA / "korf100" / "korf100.txt", int)
    return [(row[1:17], row[17]) for row in rows.tolist()]
