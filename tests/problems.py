"""Public minimisation problems with their known answers, for tests and benchmarks."""

import contextlib
import csv
import re
import tempfile
from pathlib import Path

import numpy as np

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
