"""The grids and graphs that callers have sent, by id.

An id is a hash of the map. A server keeps the maps that it has used lately, ready to search, and
Redis keeps them as they were sent, for the other servers.
"""

import asyncio
import zlib
from typing import Any

import cachetools

from plyward.errors import MapNotFoundError
from plyward.server.readers import Readers
from plyward.v1 import paths_pb2
from plyward_engine.errors import InputError, check_count, quoted
from plyward_engine.paths.graph import MOST_EDGES, MOST_NODES, NamedGraph
from plyward_engine.paths.grid import Grid
from plyward_engine.sources import digest
from plyward_workers.store import RedisStore, Store

ATLAS_BYTES = 768 << 20

Map = Grid | NamedGraph
MapMessage = paths_pb2.Grid | paths_pb2.Graph

_MAP_FIELDS = {"grid": ("rows", "costs", "terrain"), "graph": ("edges", "nodes", "directed")}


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


def _take_map(kind: str, message: Any) -> bytes:
    """Swap the map's own fields for its id, and return them."""
    bare = type(message)()
    bare.CopyFrom(message)
    for field, _ in bare.ListFields():
        (message if field.name in _MAP_FIELDS[kind] else bare).ClearField(field.name)
    body: bytes = bare.SerializeToString(deterministic=True)
    message.map_id = f"{kind}-{digest(body)}"
    return body


def _read_map(message: MapMessage) -> Map:
    if isinstance(message, paths_pb2.Grid):
        return Grid(list(message.rows), message.costs, message.terrain)
    check_count("graph.edges", len(message.edges), MOST_EDGES)
    check_count("graph.nodes", len(message.nodes), MOST_NODES)
    edges, nodes = message.edges, message.nodes
    is_placed = [node.HasField("x") or node.HasField("y") for node in nodes]
    if any(is_placed) and not all(is_placed):
        at = is_placed.index(False)
        cause = f"{quoted(nodes[at].name)} has no coordinates; give them for all nodes or none"
        raise InputError(f"graph.nodes[{at}]", cause)
    return NamedGraph(
        [edge.source for edge in edges],
        [edge.target for edge in edges],
        [edge.weight or float(not edge.HasField("weight")) for edge in edges],
        [node.name for node in nodes],
        [(node.x, node.y, node.z) for node in nodes] if any(is_placed) else (),
        directed=message.directed,
    )
