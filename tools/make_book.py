"""Writes the opening book of a game that the first player wins. It needs 2.5 GB of memory.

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
for board, move in book.hard_wins(replay(game).state):
    entries[board] = move
    print(f"\r{len(entries):,} positions", end="", flush=True)
path = book.FOLDER / f"{game.NAME}.json"
path.write_text(book.book_text(game.NAME, entries))
print(f"\nWrote {path}")
