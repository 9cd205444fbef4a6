"""What the match benchmarks share."""

import functools
import os
import shutil
import sys

from benchmarks.figures import Figure
from plyward.engines.match import play_match
from plyward.engines.players import open_player
from plyward_workers.cores import usable_cores


def program(name):
    """Debian keeps games outside the usual PATH."""
    path = shutil.which(name, path=f"{os.environ['PATH']}:/usr/games")
    return path or sys.exit(f"install {name}, which is in Debian's gnugo, grhino or stockfish")


def match(name, client, terms, players, games, target, opening_plies=2, concurrency=None):
    """Players are descriptions, or entrants. By default, each core plays one game at a time."""
    entrants = tuple(
        functools.partial(open_player, player, terms, client) if isinstance(player, str) else player
        for player in players
    )
    *_, standing = play_match(
        client,
        terms,
        entrants,
        pairs=games // 2,
        opening_plies=opening_plies,
        concurrency=concurrency or usable_cores(),
    )
    return Figure(name, standing.score, str(standing), at_least=target)
