"""Trains the chess network by self-play, from a count of material, into `network.npz`.

    python -m tools.train_chess --minutes 100

In each round every core plays games with the latest weights, which are then fitted to the newer
half of the rounds. Searches lengthen and steps shrink as time runs out. Confirm a gain with
`plyward match`.
"""

import argparse
import itertools
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from plyward_engine.games.chess import network
from plyward_engine.native import Span
from plyward_workers.cores import usable_cores
from tools.chess_fit import BATCH, Fitter
from tools.chess_self_play import Example, self_play

FIRST_NODES, LAST_NODES = 20, 220
FIRST_RATE, LAST_RATE = 1.5e-3, 1e-5
REUSE = 25
"""How often an example is fitted, on average."""
ROUNDS = 400
EXAMPLES_A_SECOND = 20_000
"""At most."""


def train(seconds, cores, rounds=ROUNDS):
    """Yields the weights, and a line on progress, after each round. `seconds` is processor time."""
    fitter, seeds, random = Fitter(), itertools.count(), np.random.default_rng(0)
    store, ends = Span.zeros(Example, int(EXAMPLES_A_SECOND * seconds)).array, [0]
    self_play(0, 1, 0)  # compiles
    began = time.process_time()
    with ThreadPoolExecutor(cores) as threads:
        while (progress := (time.process_time() - began) / seconds) < 1:
            network.NETWORK.set_weights(fitter.weights.whole_numbers())
            nodes = int(FIRST_NODES + (LAST_NODES - FIRST_NODES) * progress)
            length = seconds / rounds / cores * min(0.1 + 10 * progress, 1)
            games = [threads.submit(self_play, length, nodes, next(seeds)) for _ in range(cores)]
            examples = np.concatenate([game.result() for game in games])[: len(store) - ends[-1]]
            ends.append(ends[-1] + len(examples))
            store[ends[-2] : ends[-1]] = examples
            rate = LAST_RATE + (FIRST_RATE - LAST_RATE) * (1 - progress) ** 1.5
            errors = [
                fitter.step(store, random.integers(ends[len(ends) // 2 - 1], ends[-1], BATCH), rate)
                for _ in range(1 + REUSE * len(examples) // BATCH)
            ]
            line = f"{progress:4.0%} {ends[-1]:,} examples, error {np.mean(errors):.4f}"
            yield fitter.weights.whole_numbers(), line


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--minutes", type=float, default=100, help="of processor time, in all")
    parser.add_argument("--cores", type=int, default=usable_cores())
    parser.add_argument("--output", type=Path, default=network.DATA_FILES[0])
    options = parser.parse_args()
    for weights, line in train(60 * options.minutes, options.cores):
        np.savez_compressed(options.output, **weights)
        print(line, flush=True)


if __name__ == "__main__":
    main()
