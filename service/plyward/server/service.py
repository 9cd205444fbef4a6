"""The calls of the API, with no transport. Each takes a request and the seconds it may take."""

import asyncio
import contextlib
import functools
import importlib.metadata
import math
import time
from collections.abc import AsyncGenerator, AsyncIterator, Iterator, Sequence
from pathlib import Path
from typing import Any

from plyward import errors
from plyward.server import levels, objectives, positions
from plyward.server.atlas import Atlas
from plyward.server.metrics import Metrics
from plyward.server.minima import MinimumQuestion
from plyward.server.moves import MoveQuestion
from plyward.server.paths import MOST_QUERIES, read_path_question
from plyward.server.positions import Offer
from plyward.server.question import Answer, Ask, SearchRequest
from plyward.server.readers import Readers
from plyward.server.review import Review
from plyward.server.road import PROGRESS_SECONDS, Road
from plyward.v1 import common_pb2, games_pb2, minima_pb2, paths_pb2, review_pb2, search_pb2
from plyward.wire import LARGEST_REQUEST_BYTES
from plyward_engine.errors import InputError
from plyward_engine.formulas import parser
from plyward_engine.games.position import MOST_MOVES_PLAYED
from plyward_engine.games.registry import find_game, game_names
from plyward_engine.learn.library import Library
from plyward_engine.optimize.binary import problem as quadratics
from plyward_engine.optimize.continuous import problem as formulas
from plyward_engine.optimize.continuous.plug_ins import objective_names
from plyward_engine.optimize.tours import problem as tours
from plyward_engine.paths import graph, grid, line, routes
from plyward_engine.search.forest import MOST_NODES
from plyward_workers.cores import usable_cores
from plyward_workers.jobs.budget import LONGEST_SECONDS, MOST_PARTS
from plyward_workers.jobs.minima import MOST_RESTARTS
from plyward_workers.pool import IN_THE_BACKGROUND, Pool, QueueFullError
from plyward_workers.store import MemoryStore, RedisStore, Store
from plyward_workers.threads import thread_workers

_LIMITS = {
    "request_bytes": LARGEST_REQUEST_BYTES,
    "budget_seconds": LONGEST_SECONDS,
    "parallelism": MOST_PARTS,
    "position_bytes": positions.LARGEST_POSITION_BYTES,
    "moves": MOST_MOVES_PLAYED,
    "tree_nodes": MOST_NODES,
    "formula_characters": parser.LONGEST_FORMULA,
    "formula_nesting": parser.DEEPEST_NESTING,
    "variables": formulas.MOST_VARIABLES,
    "constraints": formulas.MOST_CONSTRAINTS,
    "columns": formulas.MOST_COLUMNS,
    "rows": formulas.MOST_ROWS,
    "quadratic_variables": quadratics.MOST_VARIABLES,
    "quadratic_entries": quadratics.MOST_ENTRIES,
    "quadratic_solutions": quadratics.MOST_SOLUTIONS,
    "tour_points": tours.MOST_POINTS,
    "tour_matrix_cities": tours.MOST_TABLED,
    "restarts": MOST_RESTARTS,
    "grid_side": grid.LONGEST_SIDE,
    "graph_nodes": graph.MOST_NODES,
    "graph_edges": graph.MOST_EDGES,
    "line_steps": line.MOST_STEPS,
    "path_queries": MOST_QUERIES,
    "path_steps": routes.MOST_REPORTED_NODES,
}


class Service:
    def __init__(self, pool: Pool, store: Store, offer: Offer) -> None:
        self._offer = offer
        self.metrics = metrics = Metrics()
        readers = Readers()
        self.road = road = Road(pool, store, metrics, readers)
        self._atlas = Atlas(store, readers)
        self._ask_move = functools.partial(MoveQuestion, offer=offer)
        self._pool, self._store = pool, store
        metrics.watch("workers", "Workers in the pool.", lambda: len(pool.workers))
        metrics.watch("busy_workers", "Workers that run a search.", lambda: pool.busy_workers)
        metrics.watch("queued_parts", "Parts that wait for a worker.", lambda: pool.queued)
        metrics.watch("searches", "Searches admitted and not yet answered.", lambda: road.searches)
        metrics.watch(
            "redis_up",
            "1 while Redis answers.",
            lambda: self._cache_state() == common_pb2.CACHE_STATE_REDIS,
        )

    async def BestMove(
        self, request: games_pb2.BestMoveRequest, timeout: float | None
    ) -> games_pb2.BestMoveResponse:
        answer = await self._search(self._ask_move, games_pb2.BestMoveResponse, request, timeout)
        levels.draw_move(request, answer)
        return answer

    async def WatchBestMove(
        self, request: games_pb2.BestMoveRequest, timeout: float | None
    ) -> AsyncGenerator[games_pb2.WatchBestMoveResponse]:
        updates = self._watch(self._ask_move, games_pb2.WatchBestMoveResponse, request, timeout)
        async with contextlib.aclosing(updates):
            async for update in updates:
                levels.draw_move(request, update.answer)
                yield update

    async def ReviewGame(
        self, request: review_pb2.ReviewGameRequest, timeout: float | None
    ) -> AsyncGenerator[review_pb2.ReviewGameResponse]:
        with _public_errors():
            self._pool.admit(IN_THE_BACKGROUND, math.inf)
            review = await asyncio.to_thread(Review, request, self._offer)
            updates = review.run(self.road, len(self._pool.workers), timeout)
            async with contextlib.aclosing(updates):
                async for update in updates:
                    yield update

    async def Minimize(
        self, request: minima_pb2.MinimizeRequest, timeout: float | None
    ) -> minima_pb2.MinimizeResponse:
        return await self._search(MinimumQuestion, minima_pb2.MinimizeResponse, request, timeout)

    def WatchMinimize(
        self, request: minima_pb2.MinimizeRequest, timeout: float | None
    ) -> AsyncGenerator[minima_pb2.WatchMinimizeResponse]:
        return self._watch(MinimumQuestion, minima_pb2.WatchMinimizeResponse, request, timeout)

    async def FindPath(
        self, request: paths_pb2.FindPathRequest, timeout: float | None
    ) -> paths_pb2.FindPathResponse:
        began = time.monotonic()
        with _public_errors():
            ask = functools.partial(read_path_question, chart=await self._atlas.resolve(request))
        left = timeout and max(timeout - (time.monotonic() - began), 1e-6)
        return await self._search(ask, paths_pb2.FindPathResponse, request, left)

    async def InspectPosition(
        self, request: games_pb2.InspectPositionRequest, timeout: float | None
    ) -> games_pb2.InspectPositionResponse:
        with _public_errors():
            return await asyncio.to_thread(positions.inspect, request.position, self._offer)

    async def TabulateFormula(
        self, request: minima_pb2.TabulateFormulaRequest, timeout: float | None
    ) -> minima_pb2.TabulateFormulaResponse:
        with _public_errors():
            return await asyncio.to_thread(objectives.tabulate_formula, request)

    async def GetCapabilities(
        self, request: search_pb2.GetCapabilitiesRequest, timeout: float | None
    ) -> search_pb2.GetCapabilitiesResponse:
        return search_pb2.GetCapabilitiesResponse(
            version=importlib.metadata.version("plyward"),
            games=[
                search_pb2.GameInfo(name=g.NAME, notation=g.NOTATION)
                for g in map(find_game, self._offer.games)
            ],
            game_algorithms=games_pb2.GameAlgorithm.values()[1:],
            minimize_algorithms=minima_pb2.MinimizeAlgorithm.values()[1:],
            functions=sorted([*parser.FUNCTIONS, *parser.REDUCTIONS]),
            objectives=objective_names(),
            networks=[
                search_pb2.NetworkInfo(name=n.name, game=n.game, board=n.board, identity=n.identity)
                for n in self._offer.library.networks.values()
            ],
            limits=_LIMITS,
            workers=len(self._pool.workers),
            cache=self._cache_state(),
        )

    async def GetStatus(
        self, request: search_pb2.GetStatusRequest, timeout: float | None
    ) -> search_pb2.GetStatusResponse:
        workers = [
            search_pb2.WorkerStatus(
                name=worker.name,
                host=worker.host,
                process_id=worker.process_id,
                parts=len(worker.seats),
                foreign_parts=worker.foreign_parts,
            )
            for worker in self._pool.workers
        ]
        return search_pb2.GetStatusResponse(
            workers=workers,
            queued=self._pool.queued,
            searches=self.road.searches,
            cache=self._cache_state(),
            requests=self.metrics.calls(),
            cache_hits=self.metrics.hits(),
            refused=self.metrics.calls("RESOURCE_EXHAUSTED"),
        )

    async def _search(
        self,
        ask: Ask[Answer],
        answer_type: type[Answer],
        request: SearchRequest,
        timeout: float | None,
    ) -> Answer:
        if known := self.road.recall(answer_type, request):
            return known
        with _public_errors():
            (answer,) = [answer async for answer in self.road.follow(ask, request, timeout)]
        return answer

    async def _watch(
        self,
        ask: Ask[Answer],
        update_type: Any,
        request: SearchRequest,
        timeout: float | None,
    ) -> AsyncGenerator[Any]:
        if known := self.road.recall(type(update_type().answer), request):
            yield update_type(answer=known)
            return
        answers = self.road.follow(ask, request, timeout, PROGRESS_SECONDS)
        with _public_errors():
            async with contextlib.aclosing(answers):
                async for item in answers:
                    yield (
                        update_type(answer=item) if item.stop_reason else update_type(progress=item)
                    )

    def _cache_state(self) -> common_pb2.CacheState.ValueType:
        if not isinstance(self._store, RedisStore):
            return common_pb2.CACHE_STATE_MEMORY
        if self._store.is_reachable:
            return common_pb2.CACHE_STATE_REDIS
        return common_pb2.CACHE_STATE_REDIS_UNREACHABLE


@contextlib.contextmanager
def _public_errors() -> Iterator[None]:
    try:
        yield
    except InputError as fault:
        raise errors.InvalidRequestError(fault.field, fault.cause) from None
    except QueueFullError as fault:
        raise errors.OverloadedError(str(fault), fault.retry_seconds) from None


@contextlib.asynccontextmanager
async def in_process(
    workers: int | None, networks: Sequence[str | Path] = ()
) -> AsyncIterator[Service]:
    """The same service, with threads in place of Ray and memory in place of Redis."""
    with _public_errors():
        pool, offer = Pool(), Offer(game_names(), Library(networks))
    async with thread_workers(pool, workers or usable_cores()):
        service = Service(pool, MemoryStore(), offer)
        try:
            yield service
        finally:
            service.road.wrap_up()
