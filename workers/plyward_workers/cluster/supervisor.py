"""Keeps an actor on every core of the cluster, and prints a JSON line when one comes or goes.

Actors have fixed names, so the supervisors of several servers find and share the same ones.
"""

import asyncio
import dataclasses
import json
from typing import Any, TextIO

import ray
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from plyward_workers.cluster.actor import WorkerActor

_POLL_SECONDS = 1.0
_RETRY_SECONDS = 0.2
_FROZEN_SECONDS = 8
_STARTING_SECONDS = 600
"""A node with no kernels on disk compiles them first."""


async def supervise(most_workers: int | None, kernels: list[str], output: TextIO) -> None:
    own_node = ray.get_runtime_context().get_node_id()
    keepers: dict[str, asyncio.Task[None]] = {}
    async with asyncio.TaskGroup() as tasks:
        while True:
            nodes = await asyncio.to_thread(ray.nodes)
            if not any(node["Alive"] and node["NodeID"] == own_node for node in nodes):
                raise ConnectionError("the driver's own Ray node has died")
            places = [
                (f"{node['NodeID'][:8]}-{core}", node)
                for node in sorted(nodes, key=lambda node: node["NodeID"])
                if node["Alive"]
                for core in range(int(node["Resources"].get("CPU", 0)))
            ]
            wanted = dict(places[:most_workers])
            for name in keepers.keys() - wanted.keys():
                keepers.pop(name).cancel()
            for name in wanted.keys() - keepers.keys():
                keepers[name] = tasks.create_task(_keep_actor(name, wanted[name], kernels, output))
            await asyncio.sleep(_POLL_SECONDS)


async def _keep_actor(name: str, node: dict[str, Any], kernels: list[str], output: TextIO) -> None:
    actor_class = ray.remote(WorkerActor).options(
        name=name,
        get_if_exists=True,
        lifetime="detached",
        num_cpus=1,
        scheduling_strategy=NodeAffinitySchedulingStrategy(node["NodeID"], soft=False),
    )
    while True:
        actor = actor_class.remote(name, node["NodeManagerAddress"], kernels)
        try:
            address = await asyncio.wait_for(actor.address.remote(0), _STARTING_SECONDS)
            print(json.dumps(dataclasses.asdict(address)), file=output, flush=True)
            while True:
                await asyncio.wait_for(actor.address.remote(2 * _POLL_SECONDS), _FROZEN_SECONDS)
        except (ray.exceptions.RayError, TimeoutError) as fault:
            print(
                json.dumps({"name": name, "fault": str(fault)[-2000:] or "frozen"}),
                file=output,
                flush=True,
            )
            ray.kill(actor)
        await asyncio.sleep(_RETRY_SECONDS)
