"""The Go Text Protocol, version 2, with `lz-analyze` for analysis.

The game is kept as SGF, because GTP lets either colour move at any time.
"""

import contextlib
import inspect
import re
from string import ascii_lowercase
from typing import Any

from plyward.client import AsyncClient
from plyward.engines.session import NAME, Session, say, version
from plyward.errors import InvalidRequestError, PlywardError
from plyward.v1.games_pb2 import BestMoveResponse, InspectPositionResponse

_COLUMNS = "ABCDEFGHJKLMNOPQRST"
_COLOURS = {"b": "B", "black": "B", "w": "W", "white": "W"}
_ANALYSED_MOVES = 20
_PREFIX = "_gtp_"


class GtpSession(Session):
    """Each `_gtp_` method is a command. It returns its reply, or raises ValueError."""

    def __init__(self, client: AsyncClient, options: dict[str, Any]) -> None:
        """`options` go with every search. Their budget holds where there is no clock."""
        super().__init__(client)
        self._rules = options.pop("rules", {})
        self._options: dict[str, Any] = options | {"skip_cache": True}
        self._size, self._komi = 19, 7.5
        self._nodes: list[str] = []
        self._clocks: dict[str, dict[str, Any]] = {}
        self._overtime = (0.0, 0)  # seconds, and the stones to play in them

    async def _obey(self, line: str) -> bool:
        words = line.partition("#")[0].split()
        if not words:
            return True
        await self._finish()
        number = words.pop(0) if words[0].isdecimal() else ""
        command, *arguments = words or [""]
        try:
            if not (handler := getattr(self, _PREFIX + command.replace("-", "_"), None)):
                raise ValueError("unknown command")
            try:
                inspect.signature(handler).bind(*arguments)
            except TypeError:
                raise ValueError("syntax error") from None
            reply = await handler(*arguments)
        except (ValueError, PlywardError) as fault:
            say(f"?{number} {fault}\n")
        else:  # an analysis is one reply that goes on until the next command
            say(f"={number}" if self._background else f"={number} {reply}\n")
        return command != "quit"

    async def _finish(self) -> None:
        if self._background:
            await self._cancel()
            say("")

    async def _gtp_protocol_version(self) -> str:
        return "2"

    async def _gtp_name(self) -> str:
        return NAME

    async def _gtp_version(self) -> str:
        return version()

    async def _gtp_list_commands(self) -> str:
        names = (name.removeprefix(_PREFIX) for name in dir(self) if name.startswith(_PREFIX))
        return "\n".join(name.replace("lz_", "lz-") for name in names)

    async def _gtp_known_command(self, name: str) -> str:
        return str(name in (await self._gtp_list_commands()).split()).lower()

    async def _gtp_quit(self) -> str:
        return ""

    async def _gtp_boardsize(self, size: str) -> str:
        if not 5 <= int(size) <= len(_COLUMNS):
            raise ValueError("unacceptable size")
        self._size = int(size)
        return await self._gtp_clear_board()

    async def _gtp_clear_board(self) -> str:
        self._nodes = []
        await self._client.best_move("go", rules={"size": "5"}, iterations=1)  # loads the kernels
        return ""

    async def _gtp_komi(self, komi: str) -> str:
        await self._client.inspect_position("go", rules={"komi": komi})
        self._komi = float(komi)
        return ""

    async def _gtp_fixed_handicap(self, stones: str) -> str:
        rules = {"size": str(self._size), "handicap": stones}
        vertices = self._stones(await self._client.inspect_position("go", rules=rules))
        await self._gtp_set_free_handicap(*vertices)
        return " ".join(vertices)

    _gtp_place_free_handicap = _gtp_fixed_handicap

    async def _gtp_set_free_handicap(self, *vertices: str) -> str:
        if self._nodes:
            raise ValueError("board not empty")
        if len(set(vertices)) != len(vertices) or len(vertices) < 2:
            raise ValueError("bad vertex list")
        await self._add(f"AB{''.join(map(self._point, vertices))}PL[W]")
        return ""

    async def _gtp_play(self, colour: str, vertex: str) -> str:
        await self._add(_colour(colour) + self._point(vertex))
        return ""

    async def _gtp_undo(self) -> str:
        if not self._nodes or self._nodes[-1].startswith("AB"):
            raise ValueError("cannot undo")
        self._nodes.pop()
        return ""

    async def _gtp_genmove(self, colour: str) -> str:
        options = self._options
        if clock := self._clocks.get(_colour(colour)):
            options = options | {"time": None} | clock
        place = self._place(f"PL[{_colour(colour)}]")
        move = (await self._client.best_move("go", **place, **options)).move or "pass"
        await self._gtp_play(colour, move)
        return move

    async def _gtp_time_settings(self, main: str, period: str, stones: str) -> str:
        self._overtime, self._clocks = (float(period), int(stones)), {}
        if int(stones) or not float(period):  # a period with no stones means no limit
            for colour in "bw":
                await self._gtp_time_left(
                    colour, *((main, "0") if float(main) else (period, stones))
                )
        return ""

    async def _gtp_time_left(self, colour: str, seconds: str, stones: str) -> str:
        period, period_stones = self._overtime
        if int(stones):
            clock = {"time_left": max(float(seconds), 0.1), "moves_to_go": int(stones)}
        else:
            each = period / period_stones if period_stones else 0
            clock = {"time_left": max(float(seconds) + each, 0.1), "increment": each}
        self._clocks[_colour(colour)] = clock
        return ""

    async def _gtp_showboard(self) -> str:
        board = await self._inspect()
        rows = zip(board.row_labels, board.rows, strict=True)
        lines = [f"{label:>2} {' '.join(row)}" for label, row in rows]
        return "\n".join(["", f"   {' '.join(board.column_labels)}", *lines])

    async def _gtp_final_score(self) -> str:
        lead = (await self._inspect("B[]", "W[]")).static_score
        return f"{'B' if lead > 0 else 'W'}+{abs(lead):g}" if lead else "0"

    async def _gtp_final_status_list(self, status: str) -> str:
        board = await self._inspect("B[]", "W[]")
        alive = [stone for stone in self._stones(board) if stone not in board.dead_stones]
        groups = {"dead": list(board.dead_stones), "alive": alive, "seki": []}
        if status not in groups:
            raise ValueError("syntax error")
        return " ".join(groups[status])

    async def _gtp_lz_analyze(self, *arguments: str) -> str:
        nodes = [f"PL[{_colour(word)}]" for word in arguments[:1] if word.lower() in _COLOURS]
        self._begin(self._analyse(self._place(*nodes) | self._options | {"time": 3600}))
        return ""

    async def _analyse(self, request: dict[str, Any]) -> None:
        async with contextlib.aclosing(self._client.watch_best_move("go", **request)) as updates:
            async for update in updates:
                if line := _analysis_line(update):
                    say(line)

    def _place(self, *further_nodes: str) -> dict[str, Any]:
        nodes = ";".join([f"SZ[{self._size}]KM[{self._komi}]", *self._nodes, *further_nodes])
        return {"start": f"(;{nodes})", "rules": self._rules}

    async def _inspect(self, *further_nodes: str) -> InspectPositionResponse:
        return await self._client.inspect_position("go", **self._place(*further_nodes))

    async def _add(self, node: str) -> None:
        try:
            await self._inspect(node)
        except InvalidRequestError:
            raise ValueError("illegal move") from None
        self._nodes.append(node)

    def _point(self, vertex: str) -> str:
        if vertex.lower() == "pass":
            return "[]"
        found = re.fullmatch(rf"([{_COLUMNS[: self._size]}])([1-9][0-9]?)", vertex.upper())
        if not found or int(found[2]) > self._size:
            raise ValueError("illegal move")
        column, row = _COLUMNS.index(found[1]), self._size - int(found[2])
        return f"[{ascii_lowercase[column]}{ascii_lowercase[row]}]"

    @staticmethod
    def _stones(board: InspectPositionResponse) -> list[str]:
        return [
            column + label
            for label, row in zip(board.row_labels, board.rows, strict=True)
            for column, cell in zip(board.column_labels, row, strict=True)
            if cell != "."
        ]


def _colour(name: str) -> str:
    if name.lower() not in _COLOURS:
        raise ValueError("syntax error")
    return _COLOURS[name.lower()]


def _analysis_line(update: BestMoveResponse) -> str:
    return " ".join(
        f"info move {candidate.move} visits {candidate.visits} "
        f"winrate {round(10_000 * candidate.evaluation.win_probability)} "
        f"order {order} pv {' '.join(candidate.line)}"
        for order, candidate in enumerate(update.candidates[:_ANALYSED_MOVES])
        if candidate.visits
    )
