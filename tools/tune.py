"""Fits the weights of a game's evaluation to its own play, and rewrites its `weights.py`.

    python tools/tune.py chess --seconds 120

The engine plays itself from random openings. Each quiet position is labelled with the values that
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
from plyward_engine.games.chess import evaluation as chess_evaluation
from plyward_engine.games.chess import weights as chess_weights
from plyward_engine.games.hints import URGENT
from plyward_engine.games.linear import LATEST
from plyward_engine.games.othello import evaluation as othello_evaluation
from plyward_engine.games.othello import weights as othello_weights
from plyward_engine.games.position import legal_moves, replay
from plyward_engine.games.registry import find_game
from plyward_engine.games.values import WIDEST_MARGIN, margin_of
from plyward_engine.native import F64, Span
from plyward_engine.search.alpha_beta import AlphaBeta
from plyward_engine.search.table import Table

HEADER = '"""The early and the late weight of each feature. Written by tools/tune.py."""'
NODES = 3000
FADE = 0.75
STIFFNESS = 25.0
"""How hard weights are held to their old values, in positions' worth."""


def chess_features(state, own, theirs):
    chess_evaluation.appraise(state, own, theirs)
    return chess_evaluation.lateness(state)


def othello_features(state, own, theirs):
    othello_evaluation.appraise(state.own, state.other, state.moves, own, theirs)
    return ((state.own | state.other) % 2**64).bit_count()


# For each game: its weights, what counts its features and gives the stage of the game, its units
# in a point of score, and the value at which the odds are e to 1.
GAMES = {
    "chess": (chess_weights, chess_features, 1, 160),
    "othello": (othello_weights, othello_features, 10, 300),
}


def chance(value, scale):
    return (1 + np.tanh(value / (2 * scale))) / 2


def self_play(game, seconds):
    """A row of early and late features, and a label, for each position."""
    weights, features, units, scale = GAMES[game]
    size, table = sum(map(len, weights.WEIGHTS.values())), Table.of_size(1 << 24)
    rows, labels, deadline = [], [], time.monotonic() + seconds
    while time.monotonic() < deadline:
        state, opening, seen = replay(find_game(game)).state, random.randint(6, 12), []
        for ply in itertools.count():
            if not (moves := legal_moves(state)):
                break
            if ply < opening:
                state.play(random.choice(moves))
                continue
            best = finish(AlphaBeta(state, table, NODES, affordable_nodes=NODES)).candidates[0]
            score, row = best.evaluation.score, None
            if not (state.is_threatened() or state.priority(best.move) >= URGENT):
                own, theirs = Span.zeros(F64, size), Span.zeros(F64, size)
                late = features(state, own, theirs) / LATEST
                row = np.outer([1 - late, late], own.array - theirs.array).ravel()
            seen.append((row, None if score is None else chance(score * units, scale)))
            state.play(best.move)
        result = state.result()
        label = chance(result if abs(result) > WIDEST_MARGIN else margin_of(result) * units, scale)
        for row, searched in reversed(seen):
            label = 1 - label if searched is None else FADE * (1 - label) + (1 - FADE) * searched
            if row is not None:
                rows.append(row.astype(np.float32))
                labels.append(label)
    return np.array(rows), np.array(labels)


def fit(rows, labels, old, scale):
    """Newton's method on the cross-entropy."""
    weights, stiffness = old.copy(), STIFFNESS * np.eye(len(old))
    for _ in range(5):
        predicted = chance(rows @ weights, scale)
        slope = rows.T @ (predicted - labels) + stiffness @ (weights - old) / scale
        curvature = rows.T @ (rows * (predicted * (1 - predicted))[:, None]) + stiffness
        weights -= scale * np.linalg.solve(curvature, slope)
    return weights


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("game", choices=GAMES)
    parser.add_argument("--seconds", type=float, default=120, help="of self-play")
    parser.add_argument("--processes", type=int, default=multiprocessing.cpu_count())
    options = parser.parse_args()
    with multiprocessing.Pool(options.processes) as pool:
        batches = pool.starmap(self_play, [(options.game, options.seconds)] * options.processes)
    rows, labels = map(np.concatenate, zip(*batches, strict=True))

    module, _, _, scale = GAMES[options.game]
    old = np.array([pair for group in module.WEIGHTS.values() for pair in group], float).T.ravel()
    new = fit(rows, labels, old, scale)
    errors = [np.std(chance(rows @ weights, scale) - labels) for weights in (old, new)]
    print(f"{len(rows):,} positions; error from {errors[0]:.4f} to {errors[1]:.4f}")

    pairs = map(tuple, np.rint(new).astype(int).reshape(2, -1).T.tolist())
    groups = "".join(
        f'    "{name}": [{wrapped(itertools.islice(pairs, len(group)))}],\n'
        for name, group in module.WEIGHTS.items()
    )
    Path(module.__file__).write_text(f"{HEADER}\n\nWEIGHTS = {{\n{groups}}}  # fmt: skip\n")


def wrapped(pairs):
    """Four to a line, unless all fit on one."""
    texts = list(map(str, pairs))
    if len(texts) <= 4:
        return ", ".join(texts)
    lines = (", ".join(texts[first : first + 4]) for first in range(0, len(texts), 4))
    return "".join(f"\n        {line}," for line in lines) + "\n    "


if __name__ == "__main__":
    main()
