"""What the search commands share: their options, the client, and progress."""

import argparse
import contextlib
import gc
import importlib.util
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from google.protobuf import json_format
from google.protobuf.message import Message
from rich.console import Console
from rich.status import Status
from rich.text import Text

from plyward.client import Client
from plyward.errors import InvalidRequestError, PlywardError
from plyward.v1 import common_pb2
from plyward.v1.games_pb2 import BestMoveResponse
from plyward.v1.minima_pb2 import MinimizeResponse
from plyward.v1.paths_pb2 import FindPathResponse

if TYPE_CHECKING:
    Commands: TypeAlias = argparse._SubParsersAction[argparse.ArgumentParser]
else:
    Commands = Any

Answer = TypeVar("Answer", BestMoveResponse, MinimizeResponse, FindPathResponse)

_STARTING = "starting; the first use of a search on this machine compiles it"

console = Console(highlight=False, markup=False, emoji=False)


def add_connection_options(parser: argparse.ArgumentParser, default: str | None = None) -> None:
    group = parser.add_argument_group("connection", "A token is read from PLYWARD_TOKEN.")
    where = f"default: {default or 'search in this process'}"
    group.add_argument("--server", metavar="HOST:PORT", default=default, help=where)
    group.add_argument("--token-file", type=Path, metavar="FILE", help="read the token from a file")
    group.add_argument("--tls", action="store_true", help="use TLS, trusting the system's roots")
    group.add_argument("--tls-ca", type=Path, metavar="FILE", help="use TLS, trusting this file")


def add_json_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the answer as JSON")


def add_decimal_option(parser: "argparse._ActionsContainer") -> None:
    parser.add_argument(
        "--decimal", choices=".,", metavar="MARK", help="a CSV's, if it is in doubt"
    )


def add_plot_option(parser: "argparse._ActionsContainer", subject: str) -> None:
    parser.add_argument(
        "--plot", type=_picture, metavar="FILE", help=f"{subject}, as PNG, SVG or PDF"
    )


def _picture(text: str) -> Path:
    """Checked before the search, so that none is wasted."""
    path = Path(text)
    if path.suffix.lower() not in (".png", ".svg", ".pdf") or not path.parent.is_dir():
        raise argparse.ArgumentTypeError(
            f"{text!r} is no .png, .svg or .pdf in a folder that exists"
        )
    if not importlib.util.find_spec("matplotlib"):
        raise argparse.ArgumentTypeError("needs Matplotlib; install plyward[plot]")
    return path


def add_rule_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--rule", dest="rules", action=_AddRule, metavar="NAME=VALUE", help="such as size=9"
    )


class _AddRule(argparse.Action):
    def __call__(self, parser: Any, options: Any, text: Any, _: object = None) -> None:
        name, _, value = text.partition("=")
        options.rules = (options.rules or {}) | {name: value or "true"}


def add_search_options(
    parser: argparse.ArgumentParser, usual: str = "1s"
) -> "argparse._ArgumentGroup":
    add_connection_options(parser)
    add_json_option(parser)
    parser.add_argument("--seed", type=int, help="with no --time, fixes the answer")
    parser.add_argument("--parallelism", type=int, metavar="N", help="parts to split the work into")
    parser.add_argument("--skip-cache", action="store_true", help="use no shared cache")
    budget = parser.add_argument_group("budget", "The first limit reached ends the search.")
    budget.add_argument("--time", type=seconds, help=f"such as 2, 0.5s or 50ms (default: {usual})")
    budget.add_argument("--iterations", type=count, metavar="N", help="such as 100000 or 1e6")
    budget.add_argument("--timeout", type=seconds, help="a deadline that includes waiting")
    return budget


def seconds(text: str) -> float:
    return float(text[:-2]) / 1000 if text.endswith("ms") else float(text.removesuffix("s"))


def count(text: str) -> int:
    if not float(text).is_integer():
        raise ValueError(text)
    return int(float(text))


def positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def read_tokens(options: argparse.Namespace) -> list[str]:
    if not options.token_file:
        return os.environ.get("PLYWARD_TOKEN", "").split()
    tokens: list[str] = options.token_file.read_text(encoding="utf-8-sig", errors="replace").split()
    if not tokens:
        raise PlywardError(f"{options.token_file} holds no token")
    return tokens


def connection(options: argparse.Namespace) -> dict[str, Any]:
    """The arguments of a client."""
    token = next(iter(read_tokens(options)), None)
    return {"address": options.server, "token": token, "tls": options.tls_ca or options.tls}


def connect(options: argparse.Namespace) -> Client:
    return Client(**connection(options), networks=take_networks(options))


def add_network_option(parser: "argparse._ActionsContainer") -> None:
    parser.add_argument("--network", metavar="NAME", help="for puct; in-process, also a .onnx file")


def take_networks(options: argparse.Namespace) -> list[str]:
    """The file that --network names, if it names one. The option is left with its name."""
    name = getattr(options, "network", None) or ""
    if not name.endswith(".onnx"):
        return []
    if options.server:
        raise InvalidRequestError("--network", "a server uses only its own; give one's name")
    options.network = Path(name).stem
    return [name]


def chosen(options: argparse.Namespace, known: Any) -> Any:
    """The options that were given, of those that a request's TypedDict knows."""
    given = vars(options).items()
    return {
        name: value
        for name, value in given
        if name in known.__optional_keys__ and value is not None
    }


@contextlib.contextmanager
def reading_files() -> Iterator[None]:
    """Garbage collection would scan a large file's rows again and again."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def spinner() -> Status:
    return Console(stderr=True, quiet=not sys.stderr.isatty()).status(_STARTING)


def follow(updates: Iterable[Answer], describe: Callable[[Answer], str]) -> Answer:
    """Show progress on a terminal, and return the last update."""
    with spinner() as status:
        for update in updates:
            status.update(Text(describe(update)))
    return update


def print_json(answer: Message, indent: int | None = 2) -> None:
    print(
        json_format.MessageToJson(answer, preserving_proto_field_name=True, indent=indent),
        flush=True,
    )


def spoken(enum: Any, value: int) -> str:
    """STOP_REASON_STEP_LIMIT as 'step limit'. Every enum's zero shows what its prefix is."""
    prefix = enum.Name(0).removesuffix("UNSPECIFIED")
    return str(enum.Name(value)).removeprefix(prefix).lower().replace("_", " ")


def print_footer(answer: Answer, algorithm: str, unit: str) -> None:
    stats: common_pb2.Stats = answer.stats
    facts = [
        algorithm,
        f"stopped: {spoken(common_pb2.StopReason, answer.stop_reason)}",
        f"{stats.iterations:,} {unit} in {stats.elapsed.ToTimedelta().total_seconds():.3g} s",
        f"{stats.workers} worker{'' if stats.workers == 1 else 's'}",
        f"seed {answer.seed}",
        *(["from the cache"] if stats.cache_hit else []),
        *(["degraded"] if stats.degraded else []),
    ]
    console.print("; ".join(facts), style="dim", soft_wrap=True)
