"""The least that a gRPC call can cost: `/bare/Echo` returns its bytes, and `/bare/Actor` has a Ray
actor return them. Prints its address, and serves until its standard input closes."""

import asyncio
import sys
import tempfile
from pathlib import Path

import grpc
import uvloop

from plyward_workers.cluster.driver import prepare_local


class Echo:
    async def echo(self, body):
        return body


async def serve(actor):
    async def echo(body, context):
        return body

    async def through_actor(body, context):
        return await actor.echo.remote(body)

    handlers = {"Echo": echo, "Actor": through_actor}
    handlers = {name: grpc.unary_unary_rpc_method_handler(call) for name, call in handlers.items()}
    server = grpc.aio.server(handlers=[grpc.method_handlers_generic_handler("bare", handlers)])
    port = server.add_insecure_port("127.0.0.1:0")
    await server.start()
    await through_actor(b"", None)
    print(f"127.0.0.1:{port}", flush=True)
    await asyncio.to_thread(sys.stdin.read)
    await server.stop(None)


with tempfile.TemporaryDirectory(prefix="bare-", dir="/tmp") as folder:
    options = prepare_local(Path(folder), 1)
    import ray

    ray.init(logging_level="ERROR", log_to_driver=False, _temp_dir=folder, **options)
    uvloop.run(serve(ray.remote(Echo).remote()))
    ray.shutdown()
