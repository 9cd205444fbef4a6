"""`plyward train`."""

import argparse
import asyncio
import contextlib
import dataclasses
import importlib.util
from pathlib import Path
from typing import Any

from rich.progress import Progress

from plyward import requests
from plyward.cli import searching
from plyward.cli.searching import Commands, console, positive
from plyward.errors import InvalidRequestError, PlywardError
from plyward.files.text import TextFile
from plyward_workers.training.plan import Generation, Plan

_COUNTS = {
    "generations": "stop after so many",
    "lessons": "games by the game's own search, to learn from first",
    "games": "of self-play in a generation",
    "simulations": "for each of their moves",
    "gate_games": "in the match that a new network must not lose",
    "blocks": "of the network",
    "channels": "of the network",
    "batch": "examples in a step of fitting",
}
_HEADINGS = "Generation  Minutes     Games  Policy loss  Value loss  Gate    Elo"


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("train", help="train a network by self-play")
    parser.set_defaults(run=_run)
    parser.add_argument("game")
    searching.add_rule_option(parser)
    parser.add_argument("--output", type=Path, metavar="FILE", help="default: GAME.onnx")
    parser.add_argument("--minutes", type=_above_zero, help=f"in all (default: {Plan.minutes:g})")
    for name, meaning in _COUNTS.items():
        usual = f" (default: {getattr(Plan, name)})" if getattr(Plan, name) else ""
        parser.add_argument(f"--{name.replace('_', '-')}", type=positive, help=meaning + usual)
    parser.add_argument("--reuse", type=_above_zero, help="times that an example is fitted")
    parser.add_argument("--start", type=Path, metavar="FILE", help="a network to train further")
    parser.add_argument("--seed", type=positive)
    parser.add_argument(
        "--hold-out", nargs="+", default=[], metavar="FILE", help="move lists never to train on"
    )
    parser.add_argument("--ray", metavar="HOST:PORT", help="play on this cluster, or on 'local'")
    parser.add_argument("--workers", type=positive, metavar="N", help="default: one for each core")


def _above_zero(text: str) -> float:
    if not 0 < float(text) < 1e9:
        raise ValueError(text)
    return float(text)


def _run(options: argparse.Namespace) -> None:
    if not all(map(importlib.util.find_spec, ("jax", "optax", "onnx", "matplotlib"))):
        raise PlywardError("training needs its extra; install plyward[train]")
    from plyward_engine.errors import InputError

    try:
        asyncio.run(_train(options))
    except InputError as fault:
        raise InvalidRequestError(fault.field, fault.cause) from None


async def _train(options: argparse.Namespace) -> None:
    from plyward.plots.training import draw
    from plyward_engine.games.position import replay
    from plyward_engine.games.registry import find_game
    from plyward_engine.learn.fitting import has_gpu
    from plyward_engine.learn.network import Network
    from plyward_workers.training.trainer import Trainer

    game = find_game(options.game)
    held_out = [
        replay(game, "", requests.position(game.NAME, line.partition(" ")[0]).moves, options.rules)
        for path in options.hold_out
        for line in TextFile.read(path).text.splitlines()
        if line.strip()
    ]
    given = {field.name: getattr(options, field.name) for field in dataclasses.fields(Plan)}
    plan = Plan(**{name: value for name, value in given.items() if value})
    initial, output = (
        replay(game, rules=options.rules).state,
        options.output or Path(f"{game.NAME}.onnx"),
    )
    start = options.start and Network.read(options.start)
    trainer = Trainer(initial, plan, output, [position.state for position in held_out], start)
    async with _workers(options, game.NAME) as pool:
        console.print(_HEADINGS, style="bold")
        with Progress(console=console, transient=True) as display:
            bar = display.add_task(f"Fitting on the {'GPU' if has_gpu() else 'processor'}", total=1)
            async for generation in trainer.run(pool, plays_on_gpu=has_gpu() and not options.ray):
                console.print(_row(generation))
                display.update(bar, completed=trainer.progress)
                draw(trainer.history).savefig(trainer.folder / "curve.png")
    console.print(f"The network is {output}, and its learning curve {trainer.folder}/curve.png")


@contextlib.asynccontextmanager
async def _workers(options: argparse.Namespace, game: str) -> Any:
    from plyward.server.logs import configure_logs
    from plyward_workers import warm_up
    from plyward_workers.cluster.membership import ray_workers
    from plyward_workers.cores import usable_cores
    from plyward_workers.pool import Pool
    from plyward_workers.precompile import precompile
    from plyward_workers.threads import thread_workers

    configure_logs("info")
    pool, count = Pool(), options.workers or usable_cores()
    if not options.ray:
        precompile(kernels := [name for name in warm_up.kernel_sets([game]) if " " in name])
        warm_up.load(*kernels)
        workers = thread_workers(pool, count)
    elif options.ray == "local":
        precompile(warm_up.kernel_sets([game]))
        workers = ray_workers(pool, None, count, [game])
    else:
        workers = ray_workers(pool, options.ray, options.workers, None)
    async with workers:
        while not pool.workers:
            await asyncio.sleep(0.1)
        yield pool


def _row(row: Generation) -> str:
    losses = f"{row.policy_loss:11.3f}  {row.value_loss:10.3f}"
    gate = f"{row.score:4.0%}  {row.elo:5.0f}"
    return f"{row.number:10}  {row.seconds / 60:7.1f}  {row.games:8,}  {losses}  {gate}"
