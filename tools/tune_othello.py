"""Fits the weights of the Othello evaluation to its own play, and rewrites its `weights.py`.

    python -m tools.tune_othello --seconds 120

The engine plays itself from random openings. Each position is labelled with the values that
searches found from there on, fading towards the game's result (TD(lambda)). A logistic model is
then fitted to those labels, held near the old weights where the games say little. Run it a few
times, and confirm a gain with `plyward match`.
"""

import argparse
import itertools
import multiprocessing
import random
import time
from pathlib import Path

import numpy as np

from plyward_engine.conformance import finish
from plyward_engine.games.othello import evaluation, weights
from plyward_engine.games.othello.game import Othello
from plyward_engine.games.othello.linear import LATEST
from plyward_engine.games.position import legal_moves, replay
from plyward_engine.games.values import margin_of
from plyward_engine.native import F64, Span
from plyward_engine.search.alpha_beta import AlphaBeta
from plyward_engine.search.table import Table

HEADER = '"""The early and the late weight of each feature. Written by tools/tune_othello.py."""'
NODES = 3000
UNITS = 10
"""Of the evaluation, in a disc."""
SCALE = 300
"""The value at which the odds are e to 1."""
FADE = 0.75
STIFFNESS = 25.0
"""How hard weights are held to their old values, in positions' worth."""


def chance(value):
    return (1 + np.tanh(value / (2 * SCALE))) / 2


def current_weights():
    return np.array([pair for group in weights.WEIGHTS.values() for pair in group], float).T.ravel()


def features(state):
    size = sum(map(len, weights.WEIGHTS.values()))
    own, theirs = Span.zeros(F64, size), Span.zeros(F64, size)
    evaluation.appraise(state.own, state.other, state.moves, own, theirs)
    late = ((state.own | state.other) % 2**64).bit_count() / LATEST
    return np.outer([1 - late, late], own.array - theirs.array).ravel().astype(np.float32)


def self_play(seconds):
    """A row of early and late features, and a label, for each position."""
    table = Table.of_size(1 << 24)
    rows, labels, deadline = [], [], time.monotonic() + seconds
    while time.monotonic() < deadline:
        state, opening, seen = replay(Othello).state, random.randint(6, 12), []
        for ply in itertools.count():
            if not (moves := legal_moves(state)):
                break
            if ply < opening:
                state.play(random.choice(moves))
                continue
            best = finish(AlphaBeta(state, table, NODES, affordable_nodes=NODES)).candidates[0]
            score = best.evaluation.score
            seen.append((features(state), None if score is None else chance(score * UNITS)))
            state.play(best.move)
        label = chance(margin_of(state.result()) * UNITS)
        for row, searched in reversed(seen):
            label = 1 - label if searched is None else FADE * (1 - label) + (1 - FADE) * searched
            rows.append(row)
            labels.append(label)
    return np.array(rows), np.array(labels)


def fit(rows, labels, old):
    """Newton's method on the cross-entropy."""
    new, stiffness = old.copy(), STIFFNESS * np.eye(len(old))
    for _ in range(5):
        predicted = chance(rows @ new)
        slope = rows.T @ (predicted - labels) + stiffness @ (new - old) / SCALE
        curvature = rows.T @ (rows * (predicted * (1 - predicted))[:, None]) + stiffness
        new -= SCALE * np.linalg.solve(curvature, slope)
    return new


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=float, default=120, help="of self-play")
    parser.add_argument("--processes", type=int, default=multiprocessing.cpu_count())
    options = parser.parse_args()
    with multiprocessing.Pool(options.processes) as pool:
        batches = pool.map(self_play, [options.seconds] * options.processes)
    rows, labels = map(np.concatenate, zip(*batches, strict=True))

    old = current_weights()
    new = fit(rows, labels, old)
    errors = [np.std(chance(rows @ tried) - labels) for tried in (old, new)]
    print(f"{len(rows):,} positions; error from {errors[0]:.4f} to {errors[1]:.4f}")

    pairs = map(tuple, np.rint(new).astype(int).reshape(2, -1).T.tolist())
    groups = "".join(
        f'    "{name}": [{wrapped(itertools.islice(pairs, len(group)))}],\n'
        for name, group in weights.WEIGHTS.items()
    )
    Path(weights.__file__).write_text(f"{HEADER}\n\nWEIGHTS = {{\n{groups}}}  # fmt: skip\n")


def wrapped(pairs):
    """Four to a line, unless all fit on one."""
    texts = list(map(str, pairs))
    if len(texts) <= 4:
        return ", ".join(texts)
    lines = (", ".join(texts[first : first + 4]) for first in range(0, len(texts), 4))
    return "".join(f"\n        {line}," for line in lines) + "\n    "


if __name__ == "__main__":
    main()
