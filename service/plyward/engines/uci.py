"""The Universal Chess Interface."""

import contextlib
import itertools
import re
from typing import Any

from plyward.client import AsyncClient
from plyward.engines.session import NAME, Session, say, version
from plyward.errors import PlywardError
from plyward.v1.games_pb2 import (
    OUTCOME_LOSS,
    OUTCOME_WIN,
    BestMoveResponse,
    Evaluation,
    InspectPositionResponse,
)

_MATE_SCORE = 30_000
_FOR_EVER = {"time": 3600}
_A_GLANCE = {"iterations": 1000}
_SPINS = {"Threads": ("parallelism", 1, 256), "MultiPV": ("top_k", 1, 256)}


class UciSession(Session):
    def __init__(self, client: AsyncClient) -> None:
        super().__init__(client)
        self._settings: dict[str, Any] = {"parallelism": 1, "skip_cache": True}
        self._position: dict[str, Any] = {"moves": []}
        self._latest: BestMoveResponse | None = None
        self._owes_a_move = False
        self._is_open_ended = False
        self._after_ponder: dict[str, Any] | None = None

    async def _obey(self, line: str) -> bool:
        command, *words = line.split() or [""]
        try:
            match command:
                case "uci":
                    self._introduce()
                case "isready":
                    if not self._owes_a_move:
                        await self._client.best_move("chess", iterations=1)  # loads the kernels
                    say("readyok")
                case "setoption":
                    self._set_option(" ".join(words))
                case "position":
                    self._set_position(words)
                case "go":
                    await self._stop()
                    await self._go(words)
                case "ponderhit" if self._after_ponder is not None:
                    await self._cancel()
                    self._search(self._after_ponder, is_open_ended=False)
                case "stop":
                    await self._stop()
                case "quit":
                    await self._stop()
                    return False
        except (PlywardError, ValueError) as fault:
            say(f"info string {fault}")
            if command == "isready":
                say("readyok")
            elif command == "go":
                say("bestmove 0000")
        return True

    async def _finish(self) -> None:
        """A script may send `go` and close its end; it still gets the search that it asked for."""
        if self._background and not self._is_open_ended:
            await self._background
        await self._stop()

    def _introduce(self) -> None:
        say(f"id name {NAME} {version()}\nid author the {NAME} maintainers")
        for name, (_, least, most) in _SPINS.items():
            say(f"option name {name} type spin default {least} min {least} max {most}")
        say("option name Ponder type check default false\nuciok")

    def _set_option(self, text: str) -> None:
        for name, (setting, least, most) in _SPINS.items():
            if found := re.fullmatch(rf"name {name} value (\d+)", text, re.IGNORECASE):
                self._settings[setting] = min(max(int(found[1]), least), most)

    def _set_position(self, words: list[str]) -> None:
        start = list(itertools.takewhile(lambda word: word != "moves", words))
        self._position = {"start": " ".join(start[1:]), "moves": words[len(start) + 1 :]}

    async def _go(self, words: list[str]) -> None:
        given = {
            name: int(number) for name, number in re.findall(r"(\w+) (-?\d+)\b", " ".join(words))
        }
        budget: dict[str, Any] = {"depth": given.get("depth"), "iterations": given.get("nodes")}
        board = await self._client.inspect_position("chess", **self._position)
        if board.game_over:  # a GUI may play on past a draw that nobody has claimed
            self._position = {"start": _fen_without_history(board), "moves": []}
        if "mate" in given:
            budget["depth"] = 2 * given["mate"] + 8  # room for what a selective search puts off
        if "movetime" in given:
            budget["time"] = max(given["movetime"], 1) / 1000
        elif given.keys() & {"wtime", "btime"}:
            side = board.side_to_move[0].lower()
            budget["time_left"] = max(given.get(f"{side}time", 1), 1) / 1000
            budget["increment"] = given.get(f"{side}inc", 0) / 1000
            budget["moves_to_go"] = given.get("movestogo")
        is_open_ended = bool({"infinite", "ponder"} & set(words)) or not any(budget.values())
        self._latest = None
        self._search(_FOR_EVER if is_open_ended else budget, is_open_ended=is_open_ended)
        self._after_ponder = budget if "ponder" in words else None

    def _search(self, budget: dict[str, Any], *, is_open_ended: bool) -> None:
        self._owes_a_move, self._is_open_ended, self._after_ponder = True, is_open_ended, None
        self._begin(self._think(self._position | self._settings | budget))

    async def _think(self, request: dict[str, Any]) -> None:
        try:
            async with contextlib.aclosing(
                self._client.watch_best_move("chess", **request)
            ) as updates:
                async for update in updates:
                    if update.stop_reason or not self._latest or update.depth != self._latest.depth:
                        _report(update)
                    self._latest = update
        except PlywardError as fault:
            say(f"info string {fault}")
        if not self._is_open_ended:  # else the move must wait for `stop`
            self._announce()

    async def _stop(self) -> None:
        await self._cancel()
        if self._owes_a_move and not self._latest:
            await self._think(self._position | _A_GLANCE)
        self._announce()

    def _announce(self) -> None:
        if self._owes_a_move:
            line = (
                self._latest.candidates[0].line if self._latest and self._latest.move else ["0000"]
            )
            say("bestmove " + " ponder ".join(line[:2]))
        self._owes_a_move, self._after_ponder = False, None


def _fen_without_history(board: InspectPositionResponse) -> str:
    ranks = re.sub(r"\.+", lambda gap: str(len(gap[0])), "/".join(board.rows))
    return f"{ranks} {board.side_to_move[0].lower()} - - 0 1"


def _report(update: BestMoveResponse) -> None:
    nodes, milliseconds = update.stats.iterations, update.stats.elapsed.ToMilliseconds()
    effort = f"nodes {nodes} nps {1000 * nodes // max(milliseconds, 1)} time {milliseconds}"
    for rank, candidate in enumerate(update.candidates, 1):
        score, line = _score(candidate.evaluation), " ".join(candidate.line)
        say(f"info depth {update.depth} multipv {rank} score {score} {effort} pv {line}")


def _score(evaluation: Evaluation) -> str:
    if evaluation.outcome not in (OUTCOME_WIN, OUTCOME_LOSS):
        return f"cp {round(evaluation.score)}"
    moves = (_MATE_SCORE - abs(round(evaluation.score)) + 1) // 2
    return f"mate {moves if evaluation.outcome == OUTCOME_WIN else -moves}"
