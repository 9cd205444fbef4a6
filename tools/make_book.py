"""Writes the opening book of a game that can be solved. It needs 2.5 GB of memory.

python tools/make_book.py connect4
"""

import argparse

from plyward_engine.games.position import replay
from plyward_engine.games.registry import find_game
from plyward_engine.search import book

parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("game")
game = find_game(parser.parse_args().game)

entries = {}
for board, entry in book.hard_positions(replay(game).state):
    entries[board] = entry
    print(f"\r{len(entries):,} positions", end="", flush=True)
print(f"\nWrote {book.write_book(game.NAME, entries)}")
