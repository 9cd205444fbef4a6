"""Parses the command line and reports errors. Commands import the engine only when they need it."""

import argparse
import os
import sys

from plyward.cli import minimize, move, operate, path, play, review, train
from plyward.errors import InvalidRequestError, PlywardError


def main() -> None:
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    parser = argparse.ArgumentParser(
        prog="plyward",
        description="Best moves, minima and shortest paths, from a server or in this process.",
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in (move, review, minimize, path, play, train, operate):
        module.add_commands(commands)
    options, unknown = parser.parse_known_args()
    # A formula such as -x^2 looks like an option.
    if getattr(options, "formula", "") is None and unknown and not unknown[0].startswith("--"):
        options.formula = unknown.pop(0)
    if unknown:
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    try:
        options.run(options)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (PlywardError, OSError) as fault:
        print(f"plyward: {fault}", file=sys.stderr)
        sys.exit(2 if isinstance(fault, InvalidRequestError) else 1)
    except KeyboardInterrupt:
        sys.exit(130)
