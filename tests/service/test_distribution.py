"""Splitting, sharing, streaming, deadlines and the queue, on real workers."""

import asyncio

import pytest

from plyward import AsyncClient, Client, DeadlineExceededError, OverloadedError
from plyward.v1.common_pb2 import STOP_REASON_DEADLINE, STOP_REASON_SOLVED, STOP_REASON_TIME
from tests.harness import wait_until

LONG = {"algorithm": "uct", "time": 600, "skip_cache": True}


def parts(client):
    return sum(worker.parts for worker in client.status().workers)


@pytest.mark.parametrize("algorithm", ["uct", "mcts", "alpha_beta"])
def test_a_search_takes_the_idle_workers(client, algorithm):
    answer = client.best_move("connect4", algorithm=algorithm, time=0.3, skip_cache=True)
    assert answer.stats.workers == 2
    if algorithm != "alpha_beta":
        assert sum(candidate.visits for candidate in answer.candidates) == answer.stats.iterations


def test_annealing_takes_the_idle_workers(client):
    assert client.minimize("x^2", {"x": None}, iterations=4_000_000).stats.workers == 2


@pytest.mark.parametrize(
    ("method", "arguments", "options"),
    [
        ("best_move", ("connect4", "44"), {"algorithm": "uct", "iterations": 900_000}),
        (
            "best_move",
            ("connect4", "44"),
            {"algorithm": "mcts", "iterations": 999, "parallelism": 5},
        ),
        ("best_move", ("connect4", "226744515337"), {"iterations": 30_000, "top_k": 2}),
        ("minimize", ("sin(9*x)+abs(x*y)", {"x": (-9, 9), "y": (1, 2)}), {"iterations": 10**6}),
    ],
)
def test_a_seed_fixes_the_answer_whatever_the_pool_or_cache(client, method, arguments, options):
    client.best_move("connect4", "226744515337", top_k=2)
    with Client(workers=1) as single:
        answers = [getattr(c, method)(*arguments, seed=7, **options) for c in (client, single)]
    assert answers[0].stats.iterations == answers[1].stats.iterations
    for answer in answers:
        answer.ClearField("stats")
    assert answers[0] == answers[1]


def test_a_cached_answer_serves_only_its_own_budget_unless_it_is_a_proof(client):
    def is_hit(moves, **options):
        return client.best_move("connect4", moves, **options).stats.cache_hit

    assert [is_hit("4351", iterations=n) for n in (900, 900, 901)] == [False, True, False]
    assert is_hit("5143", iterations=900)  # the same position by another order
    assert not is_hit("4351", iterations=900, skip_cache=True)
    assert not is_hit("4351", iterations=900, top_k=2)
    assert [is_hit("7422341735647741166133573473242566", time=t) for t in (5, 1)] == [False, True]


def test_a_stream_has_progress_and_then_one_answer(client):
    *progress, answer = client.watch_best_move("connect4", "1", algorithm="uct", time=1)
    assert progress
    assert all(update.move and not update.stop_reason for update in progress)
    counts = [update.stats.iterations for update in (*progress, answer)]
    assert counts == sorted(counts)
    assert answer.stop_reason == STOP_REASON_TIME
    *progress, answer = client.watch_minimize(
        "x^2", {"x": None}, target=-1, iterations=10**11, time=0.6
    )
    assert progress
    assert progress[-1].value >= answer.value


def test_a_deadline_gives_the_best_so_far_which_is_not_cached(client):
    for _ in range(2):
        answer = client.best_move("connect4", "2", time=600, timeout=1)
        assert (answer.stop_reason, answer.stats.cache_hit) == (STOP_REASON_DEADLINE, False)
        assert answer.depth > 4
    wait_until(lambda: parts(client) == 0)


def test_a_client_that_leaves_frees_its_workers(server):
    workers = server.workers()
    updates = server.client.watch_best_move("connect4", **LONG)
    next(updates)
    updates.close()
    wait_until(lambda: parts(server.client) == 0)
    wait_until(lambda: all(worker.cpu_percent(0.1) < 20 for worker in workers))


async def test_identical_requests_share_a_search_that_outlives_its_first_caller(server):
    async with AsyncClient(server.address) as client:
        first = client.watch_best_move("connect4", "7", algorithm="mcts", time=1.5)
        second = client.watch_best_move("connect4", "7", algorithm="mcts", time=1.5)
        seeds = {(await anext(first)).seed, (await anext(second)).seed}
        assert (await client.status()).searches == 1
        await first.aclose()
        answer = [update async for update in second][-1]
    assert answer.stop_reason == STOP_REASON_TIME
    assert seeds == {answer.seed}


def test_a_short_search_is_not_kept_waiting_by_long_ones(client):
    updates = client.watch_best_move("connect4", parallelism=2, **LONG)
    next(updates)
    solved = client.best_move("connect4", "226744515337", skip_cache=True, time=2, timeout=30)
    assert solved.stop_reason == STOP_REASON_SOLVED
    shared = client.best_move("connect4", "3", algorithm="uct", time=0.2)
    assert (shared.stats.workers, shared.stats.degraded) == (1, True)
    updates.close()
    wait_until(lambda: parts(client) == 0)
    assert not client.best_move("connect4", "3", algorithm="uct", time=0.2).stats.cache_hit


def test_a_helper_gives_way_to_another_search(client):
    first, second = (client.watch_best_move("connect4", **LONG) for _ in range(2))
    assert next(first).stats.workers == 2
    assert next(second).stats.workers == 1
    assert [worker.parts for worker in client.status().workers] == [1, 1]
    first.close()
    second.close()
    wait_until(lambda: parts(client) == 0)


async def test_the_queue_knows_deadlines():
    async with AsyncClient(workers=1) as client:

        def search(**options):
            return client.best_move(
                "connect4", algorithm="uct", time=0.2, skip_cache=True, **options
            )

        await search()
        queued = [asyncio.create_task(search()) for _ in range(6)]
        await asyncio.sleep(0.01)
        with pytest.raises(OverloadedError, match="too long for the deadline") as refusal:
            await search(timeout=0.5)
        assert 0.5 < refusal.value.retry_after < 5
        assert all(
            answer.stop_reason == STOP_REASON_TIME for answer in await asyncio.gather(*queued)
        )


def test_a_deadline_that_passes_in_the_queue_is_an_error():
    with Client(workers=1) as client:
        updates = client.watch_best_move("connect4", **LONG)
        next(updates)
        with pytest.raises(DeadlineExceededError):
            client.best_move("connect4", timeout=0.2, **LONG)
        updates.close()
        wait_until(lambda: client.status().searches == 0)
        assert client.status().queued == 0
