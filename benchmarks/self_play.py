"""Connect Four from random weights: each generation's network against the same textbook UCT."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.figures import Figure
from benchmarks.matches import match
from plyward import Client
from plyward.engines.players import Terms
from tests.harness import PLYWARD

TRAINING = "connect4 --generations=5 --games=192 --simulations=24 --reuse=4 --gate-games=32"
RIVAL = "algorithm=uct iterations=300"


def measure():
    with tempfile.TemporaryDirectory() as folder:
        command = [*PLYWARD, "train", *TRAINING.split()]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        files, scores = sorted(Path(folder).glob("*/generation-*.onnx")), []
        with Client(networks=files) as client:
            for file in files:
                players = f"network={file.stem} iterations=30", RIVAL
                yield (
                    figure := match(file.stem, client, Terms("connect4", {}, 0), players, 100, 0)
                )
                scores.append(figure.value)
    trend = np.polyfit(range(len(scores)), scores, 1)[0]
    yield Figure("gain in the score for each network that passed the gate", trend, at_least=0.02)
