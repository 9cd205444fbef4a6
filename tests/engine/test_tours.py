"""Tours, against exhaustive search and TSPLIB's published lengths."""

import itertools
import random

import numpy as np
import pytest

from plyward_engine.conformance import finish
from plyward_engine.optimize.restarts import Plan
from plyward_engine.optimize.schedule import Annealing
from plyward_engine.optimize.tours.distances import Metric
from plyward_engine.optimize.tours.problem import TourProblem
from plyward_engine.optimize.tours.search import TourSearch
from plyward_engine.optimize.tours.tsplib import read_tsplib
from tests.problems import known_values


def solve(problem, iterations=3000, slice_size=1000):
    search = TourSearch(problem, Annealing(), Plan(1, iterations))
    minimum = finish(search, slice_size)
    assert sorted(minimum.point) == list(range(len(problem.start)))
    # The length that the moves kept count of is the tour's own.
    assert minimum.history[-1][1] == pytest.approx(minimum.value, rel=0.01)
    kept = search._kicker.search
    assert kept.length == pytest.approx(problem.length(kept.cycle.order.array[:: kept.cycle.way]))
    return minimum


@pytest.mark.parametrize("kind", ["symmetric", "one way", "negative", "longest"])
@pytest.mark.parametrize("size", range(1, 9))
def test_small_tours_agree_with_exhaustive_search(kind, size):
    table = np.random.default_rng(size).random((size, size)) - 0.5 * (kind == "negative")
    table = (table if kind == "one way" else table + table.T) * (1 - np.eye(size))
    orders = np.array([(0, *rest) for rest in itertools.permutations(range(1, size))])
    lengths = table[orders, np.roll(orders, -1, 1)].sum(1)
    minimum = solve(TourProblem.of(Metric.TABLE, table, maximize=kind == "longest"))
    assert minimum.value == pytest.approx(lengths.max() if kind == "longest" else lengths.min())
    assert minimum.value == pytest.approx(table[minimum.point, np.roll(minimum.point, -1)].sum())


@pytest.mark.parametrize(
    ("points", "length"),
    [
        ([(x, y, 0) for x in range(30) for y in range(30)], 900),
        ([(x % 50, 0, 0) for x in range(1500)], 98),
        ([(7, 7, 7)] * 2000, 0),
        ([(0, 0, 0), (0.1, 0.2, 0.2)], 0.6),
    ],
    ids=["a grid", "repeats on a line", "one place", "real distances in space"],
)
def test_degenerate_points(points, length):
    problem = TourProblem.of(Metric.REAL, np.array(points, float))
    assert solve(problem, 60_000).value == pytest.approx(length, rel=0.003)


@pytest.mark.parametrize("iterations", range(1, 400, 19))
def test_a_target_out_of_reach_ends_with_the_budget(iterations):
    problem = TourProblem.of(Metric.REAL, np.random.default_rng(0).random((9, 3)), target=0)
    search = TourSearch(problem, Annealing(), Plan(1, iterations))
    finish(search, 1000)
    assert search.iterations == iterations


def test_slicing_changes_nothing_and_a_start_is_never_made_worse():
    points = np.random.default_rng(0).random((300, 3))
    good = solve(TourProblem.of(Metric.REAL, points), 5000, 1)
    assert good == solve(TourProblem.of(Metric.REAL, points), 5000)
    assert solve(TourProblem.of(Metric.REAL, points, good.point), 10).value <= good.value


def test_tsplib_problems_come_within_a_percent_and_their_optimal_tours_measure_right(data):
    for name, best in known_values("tsplib", "optima.csv").items():
        path = data / "tsplib" / name
        problem = TourProblem.of(*read_tsplib(path.read_text()))
        if (optimal := path.with_suffix(".opt.tour")).exists():
            order = optimal.read_text().partition("TOUR_SECTION")[2].split()[: len(problem.start)]
            assert problem.length(np.array(order, np.int32) - 1) == best
        if name == "gr666.tsp":
            assert problem.length(np.arange(666)) == 423710
        assert best <= solve(problem, 20 * len(problem.start) + 5000).value <= 1.015 * best


def tsplib(kind, body, size=2):
    return f"NAME: test\nDIMENSION: {size}\nEDGE_WEIGHT_TYPE: {kind}\n{body}\nEOF\n"


@pytest.mark.parametrize(
    ("kind", "there", "distance"),
    [
        ("EUC_2D", "3 4.6", 5),
        ("EUC_3D", "2 3 6", 7),
        ("CEIL_2D", "3 4.1", 6),
        ("MAN_2D", "3 -4.6", 8),
        ("MAN_3D", "1 2 3.4", 6),
        ("MAX_2D", "3 4.6", 5),
        ("MAX_3D", "1 -9.4 3", 9),
        ("ATT", "30 40", 16),
        ("XRAY1", "350 2 3", 1000),
        ("XRAY2", "350 30 3", 2000),
    ],
)
def test_distance_types(kind, there, distance):
    origin = " ".join("0" * len(there.split()))
    problem = TourProblem.of(
        *read_tsplib(tsplib(kind, f"NODE_COORD_SECTION\n2 {there}\n1 {origin}"))
    )
    assert problem.length(np.arange(2)) == 2 * distance


@pytest.mark.parametrize(
    ("layout", "numbers"),
    [
        ("FULL_MATRIX", "0 1 2 3 1 0 4 5 2 4 0 6 3 5 6 0"),
        ("UPPER_ROW", "1 2 3 4 5 6"),
        ("LOWER_COL", "1 2 3 4 5 6"),
        ("LOWER_ROW", "1 2 4 3 5 6"),
        ("UPPER_COL", "1 2 4 3 5 6"),
        ("UPPER_DIAG_ROW", "0 1 2 3 0 4 5 0 6 0"),
        ("LOWER_DIAG_COL", "0 1 2 3 0 4 5 0 6 0"),
        ("LOWER_DIAG_ROW", "0 1 0 2 4 0 3 5 6 0"),
        ("UPPER_DIAG_COL", "0 1 0 2 4 0 3 5 6 0"),
    ],
)
def test_matrix_layouts(layout, numbers):
    text = tsplib("EXPLICIT", f"EDGE_WEIGHT_FORMAT : {layout}\nEDGE_WEIGHT_SECTION\n{numbers}", 4)
    assert read_tsplib(text)[1].tolist() == [[0, 1, 2, 3], [1, 0, 4, 5], [2, 4, 0, 6], [3, 5, 6, 0]]


GOOD = tsplib("EUC_2D", "NODE_COORD_SECTION\n1 0 0\n2 3 4.5\n3 9 9", 3)


def test_tsplib_as_people_save_it():
    saved = "\ufeffMy cities\r\n\r\n" + GOOD.lower().replace("\n", " \r\n\r\n").replace(
        "4.5", "4,5"
    )
    assert read_tsplib(saved)[1].tolist() == read_tsplib(GOOD)[1].tolist()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("3 9 9", "3 9 x", "line 7: 'x' is no usable number"),
        ("3 9 9", "3 9 nan", "line 7: 'nan'"),
        ("3 9 9", "2 9 9", "line 7: city 2 is given twice"),
        ("\n3 9 9", "", "line 4: 6 numbers follow, but 3 cities"),
        ("EUC_2D", "SPECIAL", "line 3: EDGE_WEIGHT_TYPE 'SPECIAL' is not one of"),
        ("NAME: test", "TYPE: CVRP", "line 1: TYPE 'CVRP'"),
        ("DIMENSION: 3", "DIMENSION: 9999999", "line 2: DIMENSION must be from 1 to 100,000"),
        ("DIMENSION: 3", "", "no DIMENSION"),
    ],
)
def test_a_fault_names_its_line(old, new, message):
    with pytest.raises(ValueError, match=message):
        read_tsplib(GOOD.replace(old, new))


def test_damaged_text_is_solved_or_refused():
    choose, solved = random.Random(0), 0
    for _ in range(1500):
        at = choose.randrange(len(GOOD))
        text = (
            GOOD[:at]
            + choose.choice(["", "\n", "9", "-", "e99", ":", "é", "."])
            + GOOD[at + choose.randrange(3) :]
        )
        try:
            read = read_tsplib(text)
        except ValueError:
            continue
        solved += solve(TourProblem.of(*read), 20).value > 0
    assert solved > 100
