"""TSPLIB problems through gRPC on one worker. The time is that of the whole call."""

from benchmarks.figures import Figure, timed
from plyward import tour
from tests.harness import DATA, Server
from tests.problems import known_values

LARGE = ("pr2392.tsp", "pla7397.tsp")
SHOWN = ("kroA100.tsp", "a280.tsp", "gr666.tsp", "pr1002.tsp")


def measure():
    small = {}
    with Server("--workers=1", "--games=tictactoe") as server:
        for name, best in known_values("tsplib", "optima.csv").items():
            problem = tour(tsplib=(DATA / "tsplib" / name).read_text())
            seconds, answer = timed(
                server.client.minimize, problem, time=9.5 if name in LARGE else 1.9
            )
            gap = 100 * (answer.value / best - 1)
            if name in LARGE:
                yield Figure(f"{name}, % over the optimum", gap, f"{seconds:.1f} s", at_most=2)
            else:
                small[name] = gap
            if name in SHOWN:
                seconds, _ = timed(server.client.minimize, problem, target=1.01 * best)
                yield Figure(f"{name}, ms to within 1%", 1e3 * seconds, f"{gap:.2f}% after 1.9 s")
    worst = max(small, key=small.get)
    detail = f"{worst}; {list(small.values()).count(0)} of {len(small)} optimal"
    yield Figure("the others, worst % over the optimum", small[worst], detail, at_most=1)
