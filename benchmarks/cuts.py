"""Max-cut beside dwave-samplers' annealer, and the best known values of the bqp problems.

The peer gets one second, with the best of three hand-set temperature ranges. Ours gets a quarter of
the peer's time for the whole call, through gRPC on one worker. Real weights are Gset's, each times
a random number from 0.5 to 1.5.
"""

import statistics

import dimod
import numpy as np
from dwave.samplers import SimulatedAnnealingSampler

from benchmarks.figures import Figure, timed
from plyward.files.quadratics import read_graph, read_qubo
from plyward.files.text import TextFile
from tests.harness import DATA, Server
from tests.problems import known_values

TRIALS = 7
BETA_RANGES = ((0.1, 3), (0.3, 3), (0.1, 1))


def peer_cuts(graph):
    """Its cuts with its best range, and the median seconds for one."""
    edges = zip(zip(graph.rows, graph.columns, strict=True), graph.values, strict=True)
    model = dimod.BQM({}, dict(edges), 0, "SPIN")

    def anneal(betas, sweeps):
        seconds, found = timed(
            SimulatedAnnealingSampler().sample, model, num_sweeps=sweeps, beta_range=betas
        )
        return (sum(graph.values) - found.first.energy) / 2, seconds

    betas = max(BETA_RANGES, key=lambda betas: sum(anneal(betas, 1000)[0] for _ in range(4)))
    sweeps = int(3000 / anneal(betas, 3000)[1])
    cuts, times = zip(*(anneal(betas, sweeps) for _ in range(TRIALS)), strict=True)
    return cuts, statistics.median(times)


def compare(client, name, graph):
    cuts, seconds = peer_cuts(graph)
    overhead = timed(client.minimize, graph, iterations=1)[0]
    answers = [
        timed(client.minimize, graph, maximize=True, time=seconds / 4 - overhead - 0.002)
        for _ in range(TRIALS)
    ]
    ours, theirs = statistics.median(answer.value for _, answer in answers), statistics.median(cuts)
    spent = statistics.median(spent for spent, _ in answers)
    detail = f"{ours:.6g} in {spent:.2f} s against {theirs:.6g} in {seconds:.2f} s"
    return Figure(f"{name}, lead in the median cut", round(ours - theirs, 6), detail, at_least=0)


def measure():
    with Server("--workers=1", "--games=tictactoe") as server:
        for name in known_values("gset", "best_known.csv"):
            graph = read_graph(TextFile.read(DATA / "gset" / f"{name}.txt"))
            yield compare(server.client, name, graph)
            graph.values[:] = (
                np.random.default_rng().uniform(0.5, 1.5, len(graph.values)) * graph.values
            ).tolist()
            yield compare(server.client, f"{name} with real weights", graph)
        for name, best in known_values("bqp", "best_known.csv").items():
            problem, _ = read_qubo(TextFile.read(DATA / "bqp" / f"{name}.sparse"), None)
            seconds, answer = timed(server.client.minimize, problem, target=best)
            yield Figure(
                f"{name}, above the best", answer.value - best, f"{1e3 * seconds:.1f} ms", at_most=0
            )
