"""Runs the named benchmarks, or all but the slow ones, and prints a line for each target."""

import argparse
import importlib
import platform
import sys

from plyward_workers.cores import usable_cores

QUICK = [
    "uct",
    "solving",
    "connect4",
    "annealing",
    "minima",
    "fits",
    "tours",
    "paths",
    "growth",
    "scaling",
    "starting",
    "overhead",
    "overload",
    "costs",
    "interfaces",
]
SLOW = [
    "bbob",
    "cuts",
    "strength",
    "tactics",
    "chess_match",
    "go",
    "othello",
    "gomoku",
    "book",
    "networks",
    "self_play",
    "ladder",
    "reviews",
    "limits",
    "chaos",
    "soak",
]

parser = argparse.ArgumentParser(prog="start.py bench", description=__doc__)
parser.add_argument("names", nargs="*", help=f"quick: {' '.join(QUICK)}; slow: {' '.join(SLOW)}")
names = parser.parse_args().names or QUICK
if unknown := set(names) - {*QUICK, *SLOW}:
    parser.error(f"no such benchmark: {', '.join(unknown)}")

print(f"{platform.platform()}, Python {platform.python_version()}, {usable_cores()} cores")
missed = 0
for name in names:
    benchmark = importlib.import_module(f"benchmarks.{name}")
    print(f"\n{name}: {benchmark.__doc__.splitlines()[0]}", flush=True)
    for figure in benchmark.measure():
        print(figure, flush=True)
        missed += not figure.is_met
sys.exit(1 if missed else 0)
