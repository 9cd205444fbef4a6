"""Jobs that play whole games, for training. Parts divide the games among them."""

import contextlib
import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from plyward_engine.games.game import Game
from plyward_engine.learn.architecture import Shape
from plyward_engine.learn.cohort import Harvest
from plyward_engine.learn.lessons import Lessons
from plyward_engine.learn.network import Network
from plyward_engine.learn.self_play import SelfPlay
from plyward_engine.resumable import Search
from plyward_engine.search.forest import Forest
from plyward_engine.search.puct import Judge
from plyward_workers.jobs.job import Job, Part
from plyward_workers.workspace import Workspace


@dataclass(frozen=True)
class GamesJob(Job[Harvest, Sequence[Harvest]]):
    PARTS_RACE = False

    initial: Game
    games: int
    """In each part."""

    @property
    def kernels(self) -> str:
        return f"{self.initial.NAME} Puct"

    def merge(self, reports: Sequence[Harvest]) -> Sequence[Harvest]:
        return reports


@dataclass(frozen=True)
class LessonsJob(GamesJob):
    @contextlib.contextmanager
    def start(self, part: Part, workspace: Workspace) -> Iterator[Search[Harvest]]:
        with workspace.borrow(Forest) as forest:
            yield Lessons(
                self.initial, self.games, self._stream(part.index), workspace.table, forest
            )


@dataclass(frozen=True)
class SelfPlayJob(GamesJob):
    """With two networks it is a match, in which the first begins in the even parts."""

    networks: tuple[Network, ...]
    shape: Shape
    simulations: int
    is_on_gpu: bool = False

    @contextlib.contextmanager
    def start(self, part: Part, workspace: Workspace) -> Iterator[Search[Harvest]]:
        judges = [self._judge(network) for network in self.networks[:: (-1) ** part.index]]
        yield SelfPlay(self.initial, self.games, self._stream(part.index), self.simulations, judges)

    def _judge(self, network: Network) -> Judge:
        if not self.is_on_gpu:
            return functools.partial(network.judge, self.shape.encoding)
        from plyward_engine.learn.fitting import gpu_judge  # loads JAX

        return gpu_judge(self.shape, network, self.games)
