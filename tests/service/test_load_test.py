import random

from deploy.workload import KINDS
from tests.harness import load_test


def test_a_short_run_is_all_right_and_repeats_are_cached(server):
    report = load_test(server.address, "--rate=30", "--seconds=4", "--repeats=0.5", "--timeout=30")
    assert report["sent"] == report["right"] == 120
    assert 20 < report["cached"] < 90
    assert 0 < report["p50_ms"] <= report["p99_ms"]


def test_its_checks_reject_the_answer_to_another_request(client):
    choose = random.Random(0)
    for make in KINDS.values():
        cases = [make(choose, 0.01) for _ in range(30)]
        answer = getattr(client, cases[0].method)(*cases[0].arguments, **cases[0].options)
        assert cases[0].is_right(answer)
        assert not all(case.is_right(answer) for case in cases)
