"""The Python clients. Answers are the API's protobuf messages.

With an address they call a server. Without one they search in this process, on threads.
"""

import contextlib
from collections.abc import AsyncGenerator, Generator, Sequence
from pathlib import Path
from typing import Any, Self, Unpack, cast

from plyward import requests
from plyward.errors import MapNotFoundError
from plyward.objectives import Objective, Variables
from plyward.requests import (
    MinimizeOptions,
    MoveOptions,
    PathOptions,
    PositionOptions,
    ReviewOptions,
)
from plyward.spaces import Map, Space
from plyward.transports import AsyncGrpc, AsyncInProcess, Remote, SyncGrpc, SyncInProcess
from plyward.v1.games_pb2 import BestMoveResponse, InspectPositionRequest, InspectPositionResponse
from plyward.v1.minima_pb2 import MinimizeResponse
from plyward.v1.paths_pb2 import FindPathRequest, FindPathResponse
from plyward.v1.review_pb2 import ReviewGameResponse
from plyward.v1.search_pb2 import (
    GetCapabilitiesRequest,
    GetCapabilitiesResponse,
    GetStatusRequest,
    GetStatusResponse,
)

Moves = str | Sequence[str | int]


def _content(update: Any) -> Any:
    return getattr(update, update.WhichOneof("update"))


def _with_map(request: FindPathRequest, space: Any) -> FindPathRequest:
    message = getattr(request, str(request.WhichOneof("space")))
    message.ClearField("map_id")
    message.MergeFrom(space.content)
    return request


def _noting_id(answer: FindPathResponse, space: Space) -> FindPathResponse:
    if isinstance(space, Map):
        space.id = answer.map_id
    return answer


class Client:
    def __init__(
        self,
        address: str | None = None,
        *,
        token: str | None = None,
        tls: bool | str | Path = False,
        workers: int | None = None,
        networks: Sequence[str | Path] = (),
    ) -> None:
        """`tls` is True to trust the system's authorities, or the path of a certificate to trust.
        With no address, `workers` is the number of threads, by default one for each core, and
        `networks` are files that requests can name without their endings.
        """
        self._transport = (
            SyncGrpc(Remote(address, token, tls)) if address else SyncInProcess(workers, networks)
        )

    def best_move(
        self, game: str, moves: Moves = (), **options: Unpack[MoveOptions]
    ) -> BestMoveResponse:
        request = requests.best_move_request(game, moves, **options)
        answer = self._transport.call("BestMove", request, options.get("timeout"))
        return cast(BestMoveResponse, answer)

    def watch_best_move(
        self, game: str, moves: Moves = (), **options: Unpack[MoveOptions]
    ) -> Generator[BestMoveResponse]:
        """Progress, and last the answer, which alone has a `stop_reason`."""
        request = requests.best_move_request(game, moves, **options)
        return self._watch("WatchBestMove", request, options.get("timeout"))

    def review_game(
        self, game: str, moves: Moves = (), **options: Unpack[ReviewOptions]
    ) -> Generator[ReviewGameResponse]:
        """A `move` for each of a record in `start` and of `moves`, and last a `summary`."""
        request = requests.review_request(game, moves, **options)
        return self._transport.stream("ReviewGame", request, options.get("timeout"))

    def minimize(
        self,
        objective: Objective,
        variables: Variables | None = None,
        **options: Unpack[MinimizeOptions],
    ) -> MinimizeResponse:
        """The objective is a formula, or comes from `quadratic`, `tour` or `registered`.
        `variables` gives each name its (lower, upper), a `Variable`, or None for no bounds."""
        request = requests.minimize_request(objective, variables, **options)
        answer = self._transport.call("Minimize", request, options.get("timeout"))
        return cast(MinimizeResponse, answer)

    def watch_minimize(
        self,
        objective: Objective,
        variables: Variables | None = None,
        **options: Unpack[MinimizeOptions],
    ) -> Generator[MinimizeResponse]:
        """Progress, and last the answer, which alone has a `stop_reason`."""
        request = requests.minimize_request(objective, variables, **options)
        return self._watch("WatchMinimize", request, options.get("timeout"))

    def find_path(
        self, space: Space, start: Any = None, goal: Any = None, **options: Unpack[PathOptions]
    ) -> FindPathResponse:
        """The space comes from `grid`, `graph`, `puzzle` or `line`. The ends are (x, y) on a grid,
        and names in a graph. A map that the server has forgotten is sent again."""
        request, timeout = (
            requests.path_request(space, start, goal, **options),
            options.get("timeout"),
        )
        try:
            answer = self._transport.call("FindPath", request, timeout)
        except MapNotFoundError:
            answer = self._transport.call("FindPath", _with_map(request, space), timeout)
        return _noting_id(answer, space)

    def inspect_position(
        self, game: str, moves: Moves = (), **options: Unpack[PositionOptions]
    ) -> InspectPositionResponse:
        request = InspectPositionRequest(position=requests.position(game, moves, **options))
        return cast(InspectPositionResponse, self._transport.call("InspectPosition", request, None))

    def capabilities(self) -> GetCapabilitiesResponse:
        answer = self._transport.call("GetCapabilities", GetCapabilitiesRequest(), None)
        return cast(GetCapabilitiesResponse, answer)

    def status(self, timeout: float | None = None) -> GetStatusResponse:
        answer = self._transport.call("GetStatus", GetStatusRequest(), timeout)
        return cast(GetStatusResponse, answer)

    def close(self) -> None:
        self._transport.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _watch(self, method: str, request: Any, timeout: float | None) -> Generator[Any]:
        with contextlib.closing(self._transport.stream(method, request, timeout)) as updates:
            yield from map(_content, updates)


class AsyncClient:
    """`Client` for asyncio."""

    def __init__(
        self,
        address: str | None = None,
        *,
        token: str | None = None,
        tls: bool | str | Path = False,
        workers: int | None = None,
        networks: Sequence[str | Path] = (),
    ) -> None:
        self._transport = (
            AsyncGrpc(Remote(address, token, tls)) if address else AsyncInProcess(workers, networks)
        )

    async def best_move(
        self, game: str, moves: Moves = (), **options: Unpack[MoveOptions]
    ) -> BestMoveResponse:
        request = requests.best_move_request(game, moves, **options)
        answer = await self._transport.call("BestMove", request, options.get("timeout"))
        return cast(BestMoveResponse, answer)

    def watch_best_move(
        self, game: str, moves: Moves = (), **options: Unpack[MoveOptions]
    ) -> AsyncGenerator[BestMoveResponse]:
        request = requests.best_move_request(game, moves, **options)
        return self._watch("WatchBestMove", request, options.get("timeout"))

    def review_game(
        self, game: str, moves: Moves = (), **options: Unpack[ReviewOptions]
    ) -> AsyncGenerator[ReviewGameResponse]:
        request = requests.review_request(game, moves, **options)
        return self._transport.stream("ReviewGame", request, options.get("timeout"))

    async def minimize(
        self,
        objective: Objective,
        variables: Variables | None = None,
        **options: Unpack[MinimizeOptions],
    ) -> MinimizeResponse:
        request = requests.minimize_request(objective, variables, **options)
        answer = await self._transport.call("Minimize", request, options.get("timeout"))
        return cast(MinimizeResponse, answer)

    def watch_minimize(
        self,
        objective: Objective,
        variables: Variables | None = None,
        **options: Unpack[MinimizeOptions],
    ) -> AsyncGenerator[MinimizeResponse]:
        request = requests.minimize_request(objective, variables, **options)
        return self._watch("WatchMinimize", request, options.get("timeout"))

    async def find_path(
        self, space: Space, start: Any = None, goal: Any = None, **options: Unpack[PathOptions]
    ) -> FindPathResponse:
        request, timeout = (
            requests.path_request(space, start, goal, **options),
            options.get("timeout"),
        )
        try:
            answer = await self._transport.call("FindPath", request, timeout)
        except MapNotFoundError:
            answer = await self._transport.call("FindPath", _with_map(request, space), timeout)
        return _noting_id(answer, space)

    async def inspect_position(
        self, game: str, moves: Moves = (), **options: Unpack[PositionOptions]
    ) -> InspectPositionResponse:
        request = InspectPositionRequest(position=requests.position(game, moves, **options))
        answer = await self._transport.call("InspectPosition", request, None)
        return cast(InspectPositionResponse, answer)

    async def capabilities(self) -> GetCapabilitiesResponse:
        answer = await self._transport.call("GetCapabilities", GetCapabilitiesRequest(), None)
        return cast(GetCapabilitiesResponse, answer)

    async def status(self, timeout: float | None = None) -> GetStatusResponse:
        answer = await self._transport.call("GetStatus", GetStatusRequest(), timeout)
        return cast(GetStatusResponse, answer)

    async def close(self) -> None:
        await self._transport.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def _watch(self, method: str, request: Any, timeout: float | None) -> AsyncGenerator[Any]:
        async with contextlib.aclosing(self._transport.stream(method, request, timeout)) as updates:
            async for update in updates:
                yield _content(update)
