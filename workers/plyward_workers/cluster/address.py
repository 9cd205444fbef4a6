"""How a server reaches a worker."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class WorkerAddress:
    name: str
    host: str
    port: int
    process_id: int
    secret: str = field(repr=False)
