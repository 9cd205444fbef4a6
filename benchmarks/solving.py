"""Exact Connect Four scores through gRPC, and what Redis and a second worker save."""

import statistics

from benchmarks.figures import Figure, timed
from tests.harness import Redis, Server, connect4_set

HARD_POSITIONS = 8


def measure():
    with Server("--workers=1") as server:
        for name in ("L3_R1", "L2_R1", "L2_R2", "L1_R1"):
            positions, wrong, total = connect4_set(name), 0, 0
            for moves, score in positions:
                seconds, answer = timed(server.client.best_move, "connect4", moves, time=60)
                wrong += not answer.evaluation.outcome or answer.evaluation.score != score
                total += seconds
            detail = f"{len(positions)} positions, {1e3 * total / len(positions):.2f} ms each"
            yield Figure(f"{name}, wrong scores", wrong, detail, at_most=0)
    yield from _shared_entries()
    yield from _second_worker()


def _hard_positions():
    return [moves for moves, _ in connect4_set("L1_R3") if len(moves) >= 7][:HARD_POSITIONS]


def _solve_afresh(positions, *server_options, **options):
    with Server(*server_options) as server:
        return [
            server.client.best_move("connect4", moves, time=600, **options) for moves in positions
        ]


def _shared_entries():
    positions = _hard_positions()
    with Redis() as redis:
        options = ("--workers=1", f"--redis={redis.url}")
        lines = [answer.candidates[0].line for answer in _solve_afresh(positions, *options)]
        later = [moves + "".join(line[:2]) for moves, line in zip(positions, lines, strict=True)]
        helped = _solve_afresh(later, *options)
        alone = _solve_afresh(later, *options, skip_cache=True)
    ratios = [a.stats.iterations / b.stats.iterations for a, b in zip(helped, alone, strict=True)]
    detail = f"median {statistics.median(ratios):.2g} over {len(ratios)} positions"
    yield Figure(
        "nodes two plies on, with Redis over without, worst", max(ratios), detail, at_most=0.5
    )


def _second_worker():
    one, two = (
        sum(answer.stats.elapsed.ToTimedelta().total_seconds() for answer in answers)
        for answers in (_solve_afresh(_hard_positions(), f"--workers={count}") for count in (1, 2))
    )
    yield Figure("alpha-beta's speed-up on two workers", one / two, f"{one:.1f} s to {two:.1f} s")
