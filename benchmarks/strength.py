"""Two workers against one, at 20 ms a move."""

from benchmarks.matches import match
from plyward.engines.players import Terms
from tests.harness import Server

# The game, its rules, the algorithm, and the number of games.
MATCHES = [("go", {"size": "9"}, "mcts", 120), ("connect4", {}, "uct", 400)]


def measure():
    with Server("--workers=2", "--games=go,connect4") as server:
        for game, rules, algorithm, games in MATCHES:
            players = [f"algorithm={algorithm} parallelism={count}" for count in (2, 1)]
            terms = Terms(game, rules, 0.02)
            yield match(game, server.client, terms, players, games, 0.501, concurrency=1)
