"""The sides of a match: Plyward with some settings, or another program over UCI or GTP."""

import contextlib
import shlex
import subprocess
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from plyward.client import Client
from plyward.errors import InvalidRequestError, PlywardError

RESIGN = "resign"

_SETTINGS: dict[str, Callable[[str], Any]] = {
    "algorithm": str,
    "final_move": str,
    "time": float,
    "exploration": float,
    "iterations": int,
    "depth": int,
    "parallelism": int,
    "level": int,
    "network": str,
    "rollout_share": float,
}


@dataclass(frozen=True)
class Terms:
    """What both sides agree to."""

    game: str
    rules: Mapping[str, str]
    seconds: float
    """For each move, unless a player's own settings say otherwise."""


class Player(Protocol):
    def choose(self, moves: Sequence[str]) -> str:
        """A move after these, or RESIGN."""


@contextlib.contextmanager
def open_player(description: str, terms: Terms, client: Client) -> Iterator[Player]:
    """From words such as `algorithm=uct time=0.1`, or `uci=stockfish UCI_Elo=2000`."""
    settings = dict(
        word.partition("=")[::2] for word in shlex.split(description) if word != "default"
    )
    protocol = next((name for name in ("uci", "gtp") if name in settings), None)
    if not protocol:
        yield _Plyward(client, terms, settings)
        return
    command = shlex.split(settings.pop(protocol))
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            yield (_Uci if protocol == "uci" else _Gtp)(
                _Program(process, command[0]), terms, settings
            )
        finally:
            process.kill()


class _Plyward:
    def __init__(self, client: Client, terms: Terms, settings: Mapping[str, str]) -> None:
        try:
            given = {name: _SETTINGS[name](text) for name, text in settings.items()}
        except (KeyError, ValueError) as fault:
            cause = f"{fault} does not fit; give uci, gtp or some of {', '.join(_SETTINGS)}"
            raise InvalidRequestError("player", cause) from None
        budget = {} if given.keys() & {"iterations", "depth", "level"} else {"time": terms.seconds}
        self._client, self._game = client, terms.game
        self._options: Any = (
            {"parallelism": 1, "skip_cache": True, "rules": terms.rules} | budget | given
        )

    def choose(self, moves: Sequence[str]) -> str:
        return self._client.best_move(self._game, moves, **self._options).move


@dataclass(frozen=True)
class _Program:
    process: "subprocess.Popen[str]"
    name: str

    def ask(self, command: str, *openings: str) -> str:
        """Send a command, and wait for the line that begins with one of `openings`."""
        assert self.process.stdout
        with contextlib.suppress(BrokenPipeError):
            print(command, file=self.process.stdin, flush=True)
            for line in self.process.stdout:
                if line.startswith(openings):
                    return line.strip()
        raise PlywardError(f"{self.name} ended without answering {command.splitlines()[-1]!r}")


class _Uci:
    def __init__(self, program: _Program, terms: Terms, settings: dict[str, str]) -> None:
        self._program = program
        self._milliseconds = round(1000 * float(settings.pop("time", terms.seconds)))
        program.ask("uci", "uciok")
        options = "".join(
            f"setoption name {name} value {value}\n" for name, value in settings.items()
        )
        program.ask(f"{options}ucinewgame\nisready", "readyok")

    def choose(self, moves: Sequence[str]) -> str:
        command = f"position startpos moves {' '.join(moves)}\ngo movetime {self._milliseconds}"
        return self._program.ask(command, "bestmove").split()[1]


class _Gtp:
    """Its strength is set on its command line."""

    def __init__(self, program: _Program, terms: Terms, settings: dict[str, str]) -> None:
        if settings:
            raise InvalidRequestError("player", "put a GTP program's options in its command")
        self._program, self._is_go, self._told = program, terms.game == "go", 0
        if self._is_go:
            self._ask(f"boardsize {terms.rules.get('size', 19)}")
            self._ask(f"komi {terms.rules.get('komi', 7.5)}")
        self._ask("clear_board")

    def choose(self, moves: Sequence[str]) -> str:
        colours = ("black", "white")
        for ply in range(self._told, len(moves)):
            if self._is_go or moves[ply] != "pass":  # Othello programs see a forced pass themselves
                self._ask(f"play {colours[ply % 2]} {moves[ply]}")
        self._told = len(moves) + 1
        return self._ask(f"genmove {colours[len(moves) % 2]}").lower()

    def _ask(self, command: str) -> str:
        reply = self._program.ask(command, "=", "?")
        if reply.startswith("?"):
            raise PlywardError(f"{self._program.name} refused {command!r}: {reply[1:].strip()}")
        return reply[1:].strip()
