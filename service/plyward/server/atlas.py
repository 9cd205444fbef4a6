"""The grids and graphs that callers have sent, by id.

An id is a hash of the map. A server keeps the maps that it has used lately, ready to search, and
Redis keeps them as they were sent, for the other servers.
"""

import asyncio
import zlib
from typing import Any

import cachetools
import numpy as np

from plyward.errors import MapNotFoundError
from plyward.server.question import given_fields
from plyward.server.readers import Readers
from plyward.v1 import paths_pb2
from plyward_engine.errors import InputError, check_count, quoted
from plyward_engine.paths.graph import MOST_EDGES, MOST_NODES, NamedGraph
from plyward_engine.paths.grid import LONGEST_SIDE, Grid
from plyward_engine.sources import digest
from plyward_workers.store import RedisStore, Store

ATLAS_BYTES = 768 << 20

Map = Grid | NamedGraph
MapMessage = paths_pb2.Grid | paths_pb2.Graph

_MAP_FIELDS = {
    "grid": ("rows", "costs", "terrain"),
    "graph": ("edges", "nodes", "directed", "sources", "targets", "weights"),
}


class Atlas:
    def __init__(self, store: Store, readers: Readers) -> None:
        self._store, self._readers = store if isinstance(store, RedisStore) else None, readers
        self._maps = cachetools.LRUCache[str, Map](ATLAS_BYTES, lambda kept: kept.memory + 2000)

    async def resolve(self, request: paths_pb2.FindPathRequest) -> Map | None:
        """The request's map, if it has one. The request is left with only the map's id."""
        kind = request.WhichOneof("space")
        if kind not in _MAP_FIELDS:
            return None
        message = getattr(request, kind)
        if not message.map_id:
            _check_size(message)
            return await self._add(kind, message, is_shared=not request.skip_cache)
        if given := [name for name in _MAP_FIELDS[kind] if getattr(message, name)]:
            raise InputError(f"{kind}.{given[0]}", "is part of the map, so not with a map_id")
        if not message.map_id.startswith(f"{kind}-"):
            raise InputError(f"{kind}.map_id", f"{quoted(message.map_id)} is not a {kind}'s id")
        return self._maps.get(message.map_id) or await self._fetch(kind, message)

    async def _add(self, kind: str, message: MapMessage, *, is_shared: bool) -> Map:
        body = await self._readers.run(message.ByteSize(), _take_map, kind, message)
        found = self._maps.get(message.map_id)
        found = found or await self._read(message.map_id, type(message), body)
        key = f"map:{message.map_id}"
        if self._store and is_shared and not await self._store.renew(key):
            await self._store.keep(key, await self._readers.run(len(body), zlib.compress, body, 1))
        return found

    async def _fetch(self, kind: str, message: MapMessage) -> Map:
        stored = self._store and await self._store.fetch(f"map:{message.map_id}")
        if not stored:
            cause = f"{quoted(message.map_id)} is unknown or has expired; send the {kind} again"
            raise MapNotFoundError(f"{kind}.map_id: {cause}")
        body = await asyncio.to_thread(zlib.decompress, stored)
        return await self._read(message.map_id, type(message), body)

    async def _read(self, map_id: str, message_type: Any, body: bytes) -> Map:
        found = await self._readers.run(len(body), lambda: _read_map(message_type.FromString(body)))
        self._maps[map_id] = found
        return found


def _check_size(message: MapMessage) -> None:
    """Before the map is copied and hashed."""
    if isinstance(message, paths_pb2.Grid):
        check_count("grid.rows", len(message.rows), LONGEST_SIDE)
    else:
        check_count("graph.edges", len(message.edges) + len(message.sources), MOST_EDGES)
        check_count("graph.nodes", len(message.nodes), MOST_NODES)


def _take_map(kind: str, message: Any) -> bytes:
    """Swap the map's own fields for its id, and return them."""
    given = given_fields(message).items()
    others = {name: value for name, value in given if name not in _MAP_FIELDS[kind]}
    rest = type(message)(**others)
    for name in others:
        message.ClearField(name)
    body: bytes = message.SerializeToString(deterministic=True)
    message.CopyFrom(rest)
    message.map_id = f"{kind}-{digest(body)}"
    return body


def _read_map(message: MapMessage) -> Map:
    if isinstance(message, paths_pb2.Grid):
        return Grid(list(message.rows), message.costs, message.terrain)
    edges, nodes, count = message.edges, message.nodes, len(message.sources)
    for name, length in (
        ("targets", len(message.targets)),
        ("weights", len(message.weights) or count),
    ):
        if length != count:
            raise InputError(f"graph.{name}", f"there are {length:,}, for {count:,} sources")
    weights = [edge.weight or float(not edge.HasField("weight")) for edge in edges]
    return NamedGraph(
        [edge.source for edge in edges] + message.sources[:],
        [edge.target for edge in edges] + message.targets[:],
        np.r_[weights, message.weights or np.ones(count)],
        [node.name for node in nodes],
        {at.name: (at.x, at.y, at.z) for at in nodes if at.HasField("x") or at.HasField("y")},
        directed=message.directed,
    )
