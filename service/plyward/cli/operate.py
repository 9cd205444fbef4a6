"""The operator's commands: `serve`, `node`, `compile` and `status`."""

import argparse
import dataclasses
import os
import shlex
import shutil
import sys
from pathlib import Path

from rich.table import Table

from plyward.cli import searching
from plyward.cli.searching import Commands, console, spoken
from plyward.errors import PlywardError
from plyward.v1 import common_pb2, search_pb2
from plyward.wire import DEFAULT_PORT


def add_commands(commands: Commands) -> None:
    serve = commands.add_parser("serve", help="run the service, over gRPC and HTTP")
    serve.set_defaults(run=_serve)
    serve.add_argument("--host", help="default: 127.0.0.1")
    serve.add_argument("--port", type=_port, help=f"default: {DEFAULT_PORT}; 0 picks a free one")
    serve.add_argument(
        "--http-port", type=_port, metavar="PORT", help="default: 1000 more, or else a free one"
    )
    serve.add_argument("--no-http", action="store_true", help="serve no JSON and no playground")
    serve.add_argument(
        "--workers", type=searching.positive, metavar="N", help="default: one for each core"
    )
    serve.add_argument(
        "--network", dest="networks", action="append", type=Path, metavar="FILE", help="offer it"
    )
    serve.add_argument(
        "--redis",
        type=_redis_url,
        metavar="URL",
        default=os.environ.get("PLYWARD_REDIS"),
        help="default: PLYWARD_REDIS, else a private redis-server, else memory",
    )
    serve.add_argument("--ray", type=_address, metavar="HOST:PORT", help="join this Ray cluster")
    serve.add_argument("--games", type=_names, metavar="A,B", help="serve only these games")
    serve.add_argument("--metrics-port", type=_port, metavar="PORT", help="serve Prometheus here")
    serve.add_argument(
        "--max-queue", type=searching.positive, metavar="N", help="default: 256 in each class"
    )
    serve.add_argument("--drain-seconds", type=float, metavar="S", help="on SIGTERM (default: 20)")
    serve.add_argument("--log-level", choices=["debug", "info", "warning"], default="info")
    access = serve.add_argument_group("access", "Accepted tokens are read from PLYWARD_TOKEN.")
    access.add_argument(
        "--token-file", type=Path, metavar="FILE", help="or from a file, one a line"
    )
    access.add_argument("--allow-anonymous", action="store_true", help="need no token on any host")
    access.add_argument(
        "--allow-origin",
        dest="origins",
        action="append",
        metavar="URL",
        help="a site that may call",
    )
    access.add_argument("--tls-cert", type=Path, metavar="FILE", help="a PEM certificate chain")
    access.add_argument("--tls-key", type=Path, metavar="FILE", help="its PEM key")

    node = commands.add_parser("node", help="run a node of a Ray cluster")
    node.set_defaults(run=_node)
    node.add_argument("head", type=_address, metavar="HOST:PORT", help="the head's address")
    node.add_argument("--head", dest="is_head", action="store_true", help="be that head")
    node.add_argument(
        "--workers", type=searching.positive, metavar="N", help="default: one for each core"
    )

    commands.add_parser("compile", help="compile the kernels ahead of use").set_defaults(
        run=_compile
    )

    status = commands.add_parser("status", help="show how a server is doing")
    status.set_defaults(run=_status)
    searching.add_connection_options(status, f"127.0.0.1:{DEFAULT_PORT}")
    searching.add_json_option(status)


def _names(text: str) -> list[str]:
    return text.lower().replace(",", " ").split()


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"{text!r} is not a port")
    return int(text)


def _address(text: str) -> str:
    host, _, port = text.rpartition(":")
    if not host or "/" in host:
        raise argparse.ArgumentTypeError(f"{text!r} is not HOST:PORT")
    return f"{host}:{_port(port)}"


def _redis_url(text: str) -> str:
    if not text.startswith(("redis://", "rediss://", "unix://")):
        raise argparse.ArgumentTypeError("must begin with redis://, rediss:// or unix://")
    return text


def _serve(options: argparse.Namespace) -> None:
    from plyward.server.logs import configure_logs
    from plyward.server.serve import ServerOptions, serve

    def announce(address: str, page: str | None) -> None:
        program = Path(sys.executable).with_name("plyward")
        command = (
            "plyward" if shutil.which("plyward") == str(program) else shlex.quote(str(program))
        )
        print(f"Plyward is serving on {address}. In another terminal, try:\n")
        print(f"  {command} move connect4 --moves 226744515337 --server {address}")
        print(f"  {command} minimize '(x-3)^2' --var x=-10:10 --server {address}\n")
        print(f"Or open the playground at {page}\n" * bool(page), flush=True)

    configure_logs(options.log_level)
    names = (field.name for field in dataclasses.fields(ServerOptions))
    given = {name: value for name in names if (value := vars(options).get(name)) is not None}
    serve(ServerOptions(**given, tokens=searching.read_tokens(options)), announce)


def _node(options: argparse.Namespace) -> None:
    from plyward_workers.cluster.keep_node import keep_head, keep_member
    from plyward_workers.cores import usable_cores

    if not (os.environ.get("RAY_AUTH_TOKEN") or os.environ.get("RAY_AUTH_TOKEN_PATH")):
        raise PlywardError("whoever reaches a Ray node can run code on it: set RAY_AUTH_TOKEN")
    if options.is_head:
        keep_head(options.head)
    else:
        _compile(options)
        keep_member(options.head, options.workers or usable_cores())


def _compile(_: argparse.Namespace) -> None:
    from plyward.server.logs import configure_logs
    from plyward_workers import precompile, warm_up

    configure_logs("info")
    precompile.precompile(warm_up.kernel_sets())


def _status(options: argparse.Namespace) -> None:
    with searching.connect(options) as client:
        status = client.status(timeout=5)
    (searching.print_json if options.json else _print_status)(status)
    if not status.workers:
        raise PlywardError(f"{options.server} has no workers")


def _print_status(status: search_pb2.GetStatusResponse) -> None:
    console.print(f"Workers: {len(status.workers)}", style="bold")
    console.print(f"Now: {status.searches} searches, {status.queued} parts queued")
    console.print(f"Cache: {spoken(common_pb2.CacheState, status.cache)}")
    totals = f"{status.requests:,} calls, {status.cache_hits:,} cached, {status.refused:,} refused"
    console.print(f"Since start: {totals}\n")
    table = Table("Worker", "Host", "Process", "Parts", "For others", box=None, pad_edge=False)
    for worker in status.workers:
        figures = (worker.process_id, worker.parts, worker.foreign_parts)
        table.add_row(worker.name, worker.host, *map(str, figures))
    console.print(table)
