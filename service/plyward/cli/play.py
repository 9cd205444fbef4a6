"""Commands for whole games: `uci`, `gtp`, `match`, and `check` for a plug-in."""

import argparse
import asyncio
import functools
import json
import math
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

from plyward.cli import searching
from plyward.cli.searching import Commands
from plyward.client import AsyncClient
from plyward.errors import InvalidRequestError, PlywardError
from plyward.requests import MoveOptions

if TYPE_CHECKING:
    from plyward.engines.session import Session

_PLAYER_HELP = """A player is 'default'; or settings, as in 'algorithm=uct iterations=5000'; or a
program, as in 'uci=stockfish UCI_LimitStrength=true UCI_Elo=2000' or "gtp='gnugo --mode gtp'"."""


def add_commands(commands: Commands) -> None:
    uci = commands.add_parser("uci", help="be a chess engine for a GUI")
    uci.set_defaults(run=_uci)
    searching.add_connection_options(uci)

    gtp = commands.add_parser("gtp", help="be a Go engine for a GUI")
    gtp.set_defaults(run=_gtp)
    searching.add_connection_options(gtp)
    searching.add_rule_option(gtp)
    gtp.add_argument("--time", type=searching.seconds, help="a move, with no clock (default: 1s)")
    gtp.add_argument("--parallelism", type=int, metavar="N", help="default: all idle workers")

    match = commands.add_parser("match", help="play two players off", epilog=_PLAYER_HELP)
    match.set_defaults(run=_match)
    match.add_argument("game")
    match.add_argument("players", nargs=2, metavar="PLAYER")
    match.add_argument("--games", type=searching.positive, default=100, help="default: 100")
    match.add_argument("--time", type=searching.seconds, default=0.1, help="a move (default: 0.1s)")
    match.add_argument(
        "--opening", type=int, default=2, metavar="PLIES", help="random (default: 2)"
    )
    match.add_argument("--seed", type=int, help="of the openings")
    match.add_argument("--concurrency", type=searching.positive, default=1, help="games at once")
    searching.add_rule_option(match)
    searching.add_connection_options(match)
    searching.add_json_option(match)

    check = commands.add_parser("check", help="run the conformance suite on a game")
    check.set_defaults(run=_check)
    check.add_argument("game")
    searching.add_rule_option(check)


def _converse(options: argparse.Namespace, begin: Callable[[AsyncClient], "Session"]) -> None:
    async def run() -> None:
        async with AsyncClient(**searching.connection(options)) as client:
            await begin(client).run()

    asyncio.run(run())


def _uci(options: argparse.Namespace) -> None:
    from plyward.engines.uci import UciSession

    _converse(options, UciSession)


def _gtp(options: argparse.Namespace) -> None:
    from plyward.engines.gtp import GtpSession

    _converse(options, lambda client: GtpSession(client, searching.chosen(options, MoveOptions)))


def _match(options: argparse.Namespace) -> None:
    from plyward.engines.match import elo, play_match
    from plyward.engines.players import Terms, open_player

    terms = Terms(options.game, options.rules or {}, options.time)
    with searching.connect(options) as client:
        first, second = (functools.partial(open_player, p, terms, client) for p in options.players)
        for standing in play_match(
            client,
            terms,
            (first, second),
            pairs=math.ceil(options.games / 2),
            opening_plies=options.opening,
            seed=options.seed,
            concurrency=options.concurrency,
        ):
            print(standing, file=sys.stderr if options.json else sys.stdout, flush=True)
    if options.json:
        scores = {
            "elo": standing.score,
            "elo_low": standing.interval[0],
            "elo_high": standing.interval[1],
        }
        counts = {
            "wins": standing.count(1),
            "draws": standing.count(0.5),
            "losses": standing.count(0),
        }
        ratings = {name: elo(score) if 0 < score < 1 else None for name, score in scores.items()}
        print(json.dumps(counts | {"score": standing.score} | ratings, indent=2))


def _check(options: argparse.Namespace) -> None:
    from plyward_engine.conformance import CHECKS
    from plyward_engine.errors import InputError
    from plyward_engine.games.position import replay
    from plyward_engine.games.registry import find_game

    try:
        initial = replay(find_game(options.game), rules=options.rules).state
    except InputError as fault:
        raise InvalidRequestError(fault.field, fault.cause) from None
    for check in CHECKS:
        name = check.__name__.removeprefix("check_").replace("_", " ")
        try:
            check(initial)
        except AssertionError as fault:
            raise PlywardError(f"{name}: {fault}") from None
        print(f"passed: {name}", flush=True)
