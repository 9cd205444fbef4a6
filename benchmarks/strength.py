"""Connect Four at 20 ms a move: two workers against one."""

from benchmarks.matches import match
from plyward.engines.players import Terms
from tests.harness import Server


def measure():
    with Server("--workers=2", "--games=connect4") as server:
        players = [f"algorithm=uct parallelism={count}" for count in (2, 1)]
        terms = Terms("connect4", {}, 0.02)
        yield match("two workers' score", server.client, terms, players, 400, 0.501, concurrency=1)
