"""Two workers, 50 ms moves and a deadline of one second: capacity is 40 a second."""

from benchmarks.figures import Figure
from benchmarks.memory import growth, watching_memory
from tests.harness import Server, load_test

OPTIONS = ("--mix=timed_move=1", "--repeats=0", "--timeout=1")


def measure():
    with Server("--workers=2") as server:
        rates = (36, 48, 80)
        near = [
            load_test(server.address, f"--rate={rate}", "--seconds=10", *OPTIONS) for rate in rates
        ]
        with watching_memory(server) as readings:
            flood = load_test(server.address, "--rate=400", "--seconds=30", *OPTIONS)
    peak = max(report["right_a_second"] for report in near)
    detail = f"{flood['right_a_second']} against {peak} a second; {flood}"
    yield Figure(
        "full answers at 10 times capacity, over the peak",
        flood["right_a_second"] / peak,
        detail,
        at_least=0.9,
    )
    yield growth(readings)
