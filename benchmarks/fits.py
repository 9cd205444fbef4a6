"""NIST's nonlinear regressions from the far start, with no bounds, through gRPC on one worker."""

import statistics

from benchmarks.figures import Figure, timed
from tests.harness import Server
from tests.problems import is_certified, nist_fits


def measure():
    missed, missed_blind, times, waits = [], [], [], []
    with Server("--workers=1", "--games=tictactoe") as server:
        minimize = server.client.minimize
        for name, model, options, certified in nist_fits():
            seconds, answer = timed(minimize, model, **options)
            waits.append(seconds)
            missed += [name] * (not is_certified(answer.value, certified))
            times.append(
                timed(minimize, model, target=max(certified * (1 + 1e-6), 1e-20), **options)[0]
            )
            blind = minimize(model, dict.fromkeys(options["start"]), data=options["data"])
            missed_blind += [name] * (not is_certified(blind.value, certified))
    yield Figure(f"of {len(times)}, missed", len(missed), " ".join(missed), at_most=0)
    yield Figure("missed with no start at all", len(missed_blind), " ".join(missed_blind))
    yield Figure(
        "median ms to the certified sum",
        1e3 * statistics.median(times),
        f"worst {1e3 * max(times):.0f}",
    )
    yield Figure("median ms until it stops by itself", 1e3 * statistics.median(waits))
