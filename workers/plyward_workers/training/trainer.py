"""The training loop. While one generation is fitted and gated, the next one's games are played."""

import asyncio
import math
import time
from collections.abc import AsyncIterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from plyward_engine.errors import InputError
from plyward_engine.games.game import Game
from plyward_engine.learn.architecture import Shape
from plyward_engine.learn.cohort import Harvest
from plyward_engine.learn.fitting import Fitter
from plyward_engine.learn.network import Network
from plyward_engine.learn.replay import Replay
from plyward_engine.learn.saving import to_network
from plyward_workers.execution import Execution
from plyward_workers.jobs.budget import LONGEST_SECONDS, MOST_PARTS, Budget, Settings
from plyward_workers.jobs.games import GamesJob, LessonsJob, SelfPlayJob
from plyward_workers.pool import Pool
from plyward_workers.store import MemoryStore
from plyward_workers.training.checkpoint import Checkpoint, write_whole
from plyward_workers.training.plan import Generation, Plan

_GAMES_IN_A_PART, _GAMES_ON_A_GPU = 64, 512
_LESSON_REUSE = 3
"""Lessons are dear, so they are fitted this many times as often."""
_LEAST_STEPS = 50
_LAST_PACE = 0.05


class Trainer:
    def __init__(
        self,
        initial: Game,
        plan: Plan,
        output: Path,
        held_out: Sequence[Game] = (),
        start: Network | None = None,
    ) -> None:
        """The best network so far is always at `output`. All else is in a folder beside it."""
        encoding = initial.encoding()
        if not encoding:
            raise InputError("game", f"{initial.NAME} has no encoding for a network")
        self._initial, self._plan, self._output = initial, plan, output
        self._shape = Shape(encoding, plan.blocks, plan.channels)
        self.folder = output.with_suffix(".training")
        if output.exists() and not self.folder.exists():
            raise InputError(str(output), "it exists, and has no run to go on from")
        self.folder.mkdir(parents=True, exist_ok=True)
        subject = f"{initial.NAME} ({encoding}), {plan.blocks} blocks of {plan.channels} channels"
        self._checkpoint = Checkpoint(self.folder, subject)
        self._fitter = Fitter(self._shape, plan.seed)
        self._replay = Replay(encoding, self.folder, held_out)
        if start:
            start.check(initial)
            self._fitter.adopt(start)
        self._best = self._candidate()
        self.history: list[Generation] = []
        if saved := self._checkpoint.load(self._fitter.state):
            self._fitter.state, self._best, self.history = saved
            self._replay.restore(len(self.history))
        self._random = np.random.default_rng([plan.seed, len(self.history)])
        self._began = 0.0
        self._is_on_gpu = False

    @property
    def progress(self) -> float:
        by_time = (time.monotonic() - self._began) / (60 * self._plan.minutes) if self._began else 0
        return max(by_time, len(self.history) / (self._plan.generations or math.inf))

    async def run(self, pool: Pool, *, plays_on_gpu: bool) -> AsyncIterator[Generation]:
        self._began = time.monotonic() - (self.history[-1].seconds if self.history else 0)
        self._is_on_gpu, next_games = plays_on_gpu, None
        try:
            while self.progress < 1:
                is_lesson = bool(self._plan.lessons and not self.history)
                harvests = await (next_games or self._play(pool, is_lesson=is_lesson))
                # The first network is worth waiting for.
                next_games = asyncio.ensure_future(self._play(pool)) if self.history else None
                yield await self._learn(pool, harvests, _LESSON_REUSE if is_lesson else 1)
        finally:
            if next_games:
                next_games.cancel()

    async def _learn(self, pool: Pool, harvests: Sequence[Harvest], zeal: float) -> Generation:
        number, plan = len(self.history) + 1, self._plan
        count = await asyncio.to_thread(self._replay.add, number, harvests)
        steps = max(round(zeal * plan.reuse * count / plan.batch), _LEAST_STEPS)
        losses = await asyncio.to_thread(self._fit, steps)
        candidate = await asyncio.to_thread(self._candidate)
        score = await self._gate(pool, candidate)
        last = self.history[-1] if self.history else Generation(0, 0, 0, 0, 0, 0, 0, 0)
        gain = 400 * math.log10(max(score, 0.5) / max(min(1 - score, 0.5), 1 / plan.gate_games))
        games = last.games + sum(len(harvest.results) for harvest in harvests)
        totals = time.monotonic() - self._began, games, last.examples + count
        self.history.append(Generation(number, *totals, *losses, score, last.elo + gain))
        if score >= 0.5:
            self._best = candidate
            write_whole(self.folder / f"generation-{number}.onnx", candidate.model)
        write_whole(self._output, self._best.model)
        await asyncio.to_thread(self._checkpoint.save, self._fitter.state, self._best, self.history)
        return self.history[-1]

    def _fit(self, steps: int) -> tuple[float, float]:
        """Steps shrink over the run, and towards the end of each generation."""
        views, pace, losses = self._shape.encoding.views, max(1 - self.progress, _LAST_PACE), []
        for step in range(steps):
            batch = self._replay.sample(self._random, self._plan.batch)
            fading = min(2 * (1 - step / steps), 1)
            losses.append(self._fitter.step(batch, views[step % len(views)], pace * fading))
        policy, value = np.mean(losses[-20:], 0).tolist()
        return policy, value

    def _candidate(self) -> Network:
        weights = self._fitter.weights, self._replay.rollout_weights()
        return to_network(self._output.stem, self._initial.NAME, self._shape, *weights)

    async def _play(self, pool: Pool, *, is_lesson: bool = False) -> Sequence[Harvest]:
        if is_lesson:
            basics = self._basics(self._plan.lessons, _GAMES_IN_A_PART, len(pool.workers))
            return await _run(LessonsJob(*basics), pool)
        return await _run(self._self_play(pool, self._plan.games, self._best), pool)

    async def _gate(self, pool: Pool, candidate: Network) -> float:
        job = self._self_play(pool, self._plan.gate_games, candidate, self._best)
        harvests = await _run(job, pool)
        leads = [(-1) ** part * harvest.results for part, harvest in enumerate(harvests)]
        return float(0.5 + np.concatenate(leads).mean() / 2)

    def _self_play(self, pool: Pool, games: int, *networks: Network) -> SelfPlayJob:
        size, least = (
            (_GAMES_ON_A_GPU, 1) if self._is_on_gpu else (_GAMES_IN_A_PART, len(pool.workers))
        )
        basics = self._basics(games, size, least, len(networks))
        return SelfPlayJob(*basics, networks, self._shape, self._plan.simulations, self._is_on_gpu)

    def _basics(
        self, games: int, size: int, least: int, sides: int = 1
    ) -> tuple[Settings, Game, int]:
        """Parts have at most `size` games. There are `least` or more, and as many for each side."""
        parts = min(sides * math.ceil(max(games / size, least) / sides), MOST_PARTS)
        seed = int(self._random.integers(2**52))
        settings = Settings(Budget(iterations=2**60), seed, parts, skip_cache=True)
        return settings, self._initial, math.ceil(games / parts)


async def _run(job: GamesJob, pool: Pool) -> Sequence[Harvest]:
    outcome = await Execution[Any](job, pool, MemoryStore()).task
    if outcome.degraded:
        cause = f"a generation took over {LONGEST_SECONDS} s; ask for fewer, or add workers"
        raise InputError("games", cause)
    harvests: Sequence[Harvest] = outcome.result
    return harvests
