"""The example plug-in, which must be installed: `pip install examples/hex`."""

import csv
import re
import subprocess

import pytest

from tests.harness import PLYWARD

pytest.importorskip("plyward_hex")

LARGEST_PUZZLE = 5
OUT_OF_REACH = "5x5-henderson-12.sgf"  # needs knowledge of connections that the example leaves out


def small_puzzles(data):
    with (data / "hex/puzzles.tsv").open() as file:
        for puzzle in csv.DictReader(file, delimiter="\t"):
            size = int(re.search(r"SZ\[(\d+)", puzzle["sgf"])[1])
            stones = re.findall(r"(?<![A-Z])A?([BW])((?:\s*\[[a-z]\d+\])+)", puzzle["sgf"])
            start = " ".join(f"{colour} {re.sub(r'[][]', ' ', cells)}" for colour, cells in stones)
            start += " " + puzzle["to_move"][0].upper()
            if size <= LARGEST_PUZZLE and puzzle["file"] != OUT_OF_REACH:
                yield (
                    puzzle,
                    {
                        "start": start.replace("B", "X").replace("W", "O"),
                        "rules": {"size": str(size)},
                    },
                )


def test_small_puzzles_on_the_cluster(client, data):
    puzzles = list(small_puzzles(data))
    assert len(puzzles) == 6
    for puzzle, place in puzzles:
        answer = client.best_move(
            "hex", iterations=4_000_000, exploration=0.3, seed=0, parallelism=1, **place
        )
        if puzzle["question"] == "winner":
            assert (answer.evaluation.win_probability > 0.5) == (
                puzzle["answer"] == puzzle["to_move"]
            )
        else:
            assert answer.move in puzzle["answer"].split(), puzzle["file"]


@pytest.mark.parametrize("algorithm", ["minimax", "alpha_beta", "uct", "mcts"])
def test_it_gets_every_algorithm(client, algorithm):
    answer = client.best_move("hex", rules={"size": "3"}, algorithm=algorithm, iterations=900_000)
    assert answer.move in {"c1", "a2", "b2", "c2", "a3"}  # the winning openings
    assert answer.evaluation.win_probability > 0.9


def test_it_gets_the_conformance_suite():
    result = subprocess.run(
        [*PLYWARD, "check", "hex", "--rule=size=4"], capture_output=True, text=True
    )
    assert (result.returncode, result.stdout.count("passed")) == (0, 6)
