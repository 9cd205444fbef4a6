"""`plyward minimize`, and the files that it reads."""

import json
import subprocess

import pytest

from plyward import InvalidRequestError
from plyward.files import columns, quadratics
from plyward.files.text import TextFile
from tests.harness import PLYWARD
from tests.problems import known_values

CLEAN = {"t": [0, 1.5, 2000.25], "y": [-1, 0.125, 3]}


def read(text, decimal=None):
    return columns.read_columns(TextFile("data.csv", text), ["y", "a", "t"], decimal)


@pytest.mark.parametrize(
    "text",
    [
        "t,y\n0,-1\n1.5,0.125\n2000.25,3\n",
        "T;Y;\n0;-1;\n\n;;\n1,5;0,125;\n2.000,25;3;\n",
        'Run 7, of t and y\n\nnote,t (s),"Y [m]"\n,s,m\na,0,(1)\n'
        '"b, c",1.5,12.5%\nd,"2,000.25",3\nTotal,2001.75,2.125',
        "sep=;\ny;t\n\u22121;0\n0,125;1,5\n3;2 000,25",
        "t\ty\n0\t-1\n1,5\t1,25e-1\n2000,25\t3",
        "# a comment\n  t     y\n  0    -1\n 1.5  .125\n 2000.25 3",
        '"t","y"\n"0","-1"\n"1,5","0,125"\n"2000,25","3"',
    ],
)
def test_a_csv_as_people_save_it(text):
    assert read(text) == CLEAN


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("t,y\n1,2\n3,\n", "line 3: column 'y' is empty"),
        ("t,y\n1,2\n\n3,n/a\n", "line 4: column 'y' has 'n/a'"),
        ("t,y\n1,2\n3,nan\n", "line 3: column 'y' has 'nan'"),
        ("t,y\n1,2\n3,4\n3,4,5\n", "line 4: has 3 cells"),
        ("t;y\n1;1,234\n", "line 2: '1,234' can be read in two ways"),
        ("t;y\n1,5;2.5\n", "no number when the decimal mark is"),
        ("t,y,y\n1,2,3\n", "2 columns go by the name 'y'"),
        ("1,2\n3,4\n", "no header names a column"),
        ("t,y\n", "no rows of data"),
    ],
)
def test_a_fault_in_a_csv_names_its_line(text, message):
    with pytest.raises(InvalidRequestError, match=message):
        read(text)


def test_the_decimal_mark_can_be_given():
    assert [read("y\n1.234", mark)["y"] for mark in ".,"] == [[1.234], [1234]]


def test_an_or_library_file_holds_several_problems_to_maximise():
    file = TextFile("bqp.txt", "2\n2 1\n1 1 5\n3 2\n1 2 -4\n3 3 1\n")
    problem, is_maximised = quadratics.read_qubo(file, 2)
    assert (problem.size, problem.columns, problem.values, is_maximised) == (
        3,
        [1, 2],
        [-8, 1],
        True,
    )
    with pytest.raises(InvalidRequestError, match="holds 2 problems"):
        quadratics.read_qubo(file, None)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("3 2\n1 2 1\n", "line 1: promises 2 entries, but 1 follow"),
        ("3 1\n1 2 1\n2 3 1\n", "line 3: is one more entry"),
        ("3 1\n\n0 2 1\n", "line 3: variables are 1 to 3"),
        ("3 1\n1 2\n", "line 2: '1 2' is not like"),
    ],
)
def test_a_fault_in_a_graph_names_its_line(text, message):
    with pytest.raises(InvalidRequestError, match=message):
        quadratics.read_graph(TextFile("graph.txt", text))


@pytest.fixture
def minimize(server, tmp_path):
    def run(*arguments, status=0):
        plot = tmp_path / "plot.svg"
        command = [*PLYWARD, "minimize", *arguments, f"--server={server.address}", f"--plot={plot}"]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return done.stdout, plot.read_text()

    return run


@pytest.mark.parametrize("formula", ["y ~ a*exp(-b*t) + c", "sum((y - a*exp(-b*t) - c)^2)"])
def test_a_fit_is_one_command(minimize, tmp_path, formula):
    rows = "".join(f"{t};{3 * 0.5**t + 1}\r\n".replace(".", ",") for t in range(9))
    (tmp_path / "decay.csv").write_text(f"T (s);Y\r\n{rows}", encoding="utf-8-sig")
    output, plot = minimize(formula, "--data", tmp_path / "decay.csv", "--json", "--time=0.2")
    assert json.loads(output)["point"] == pytest.approx({"a": 3, "b": 0.69314718, "c": 1})
    assert "<!-- fit -->" in plot


def test_a_fit_whose_observed_column_is_missing_is_refused(tmp_path):
    (tmp_path / "data.csv").write_text("t,z\n0,1\n")
    command = [*PLYWARD, "minimize", "y ~ a*t", "--data", tmp_path / "data.csv"]
    assert "has no column for 'y'" in subprocess.run(command, capture_output=True, text=True).stderr


def test_a_search_with_no_feasible_point_has_its_own_status(minimize):
    output, _ = minimize(
        "sum(n)", "--int=n[2]=0:3", "--constraint=sum(n)>=7", "--time=0.1", status=3
    )
    assert "breaks one by 1:\n  n[0] = 3\n  n[1] = 3" in output


def test_public_files(minimize, data):
    for option, path, best in (
        ("--max-cut", "gset/G1.txt", 11624),
        ("--tour", "tsplib/berlin52.tsp", 7542),
        *(
            ("--qubo", f"bqp/{name}.sparse", best)
            for name, best in known_values("bqp", "best_known.csv").items()
        ),
    ):
        output, _ = minimize(option, data / path, f"--target={best}", "--time=30")
        assert f"imum {best:g} at" in output
