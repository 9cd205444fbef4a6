"""The parser and the interpreter, against NumPy."""

import math
import random

import numpy as np
import pytest

from plyward_engine.errors import InputError
from plyward_engine.formulas.interpreter import LANES, Interpreter
from plyward_engine.formulas.parser import FUNCTIONS
from plyward_engine.formulas.tabulate import tabulate
from plyward_engine.optimize.continuous.problem import FormulaProblem
from plyward_engine.optimize.continuous.variables import Variable

NUMPY = {name: getattr(np, name, None) for name in FUNCTIONS} | {
    "ln": np.log,
    "min": np.minimum,
    "max": np.maximum,
    "erf": np.vectorize(math.erf),
}
TWO_ARGUMENTS = {"pow", "min", "max", "atan2", "hypot"}


def evaluate(text, x=0.0, y=0.0):
    return tabulate(text, {"x": x, "y": y})


def with_vectors(text, v, t=None, **options):
    """The value and the residuals, where x is 2, y is 3, v is a variable and t is data."""
    variables = [Variable("x"), Variable("y"), Variable("v", size=len(v))]
    program = FormulaProblem.of(
        text, variables, columns=[("t", v if t is None else t)], **options
    ).program
    interpreter = Interpreter.load(program)
    registers = interpreter.registers.array.reshape(-1, LANES)
    registers[: 2 + len(v), 5], interpreter.keeps_residuals = [2, 3, *v], True
    interpreter.run(3, 7)
    return registers[program.outputs[0], 5], interpreter.residuals.array.reshape(LANES, -1)[5]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("-x^2", -9),
        ("2^3^2", 512),
        ("2**-1 + x^-2", 0.5 + 1 / 9),
        ("1 - 2 - x", -4),
        ("12 / 2 / x", 2),
        ("2*x^2 + +1", 19),
        ("--x", 3),
        ("x", 3),
        ("x^0 + x^1", 4),
        ("1.5e1 + .5 + 2. + 01", 18.5),
        ("SIN(Pi/2) + Ln(e)", 2),
        ("max(1, x, 2) - min(x)", 0),
        ("x² \u2212 2\u00d7x + π·0", 3),
        ("\tx +\r\n 1\u00a0", 4),
        pytest.param("+".join(["x"] * 40_000), 120_000, id="a long sum"),
        pytest.param("-" * 50_000 + "x", 3, id="many signs"),
    ],
)
def test_notation(text, value):
    assert evaluate(text, 3)[0] == pytest.approx(value)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_functions_agree_with_numpy_over_all_magnitudes(name):
    generator = np.random.default_rng(0)
    special = [
        0,
        1,
        -1,
        0.5,
        math.pi,
        math.pi / 2,
        709.5,
        -740,
        1e6,
        1e22,
        math.inf,
        -math.inf,
        math.nan,
    ]
    for scale in (None, 1e-8, 1, 10, 700, 1e6, 1e12):
        x, y = generator.uniform(-1, 1, (2, LANES)) * (scale or 1)
        if scale is None:
            x[: len(special)] = special
        arguments = (x, y) if name in TWO_ARGUMENTS else (x,)
        with np.errstate(all="ignore"):
            expected = NUMPY[name](*arguments)
        found = evaluate(f"{name}({'x, y' if name in TWO_ARGUMENTS else 'x'})", x, y)
        np.testing.assert_allclose(found, expected, rtol=5e-15, atol=1e-320)


def random_formula(choose, depth):
    """Text with few brackets, so that precedence matters. It is also valid Python."""
    if depth == 0:
        return choose.choice(["x", "y", f"c({choose.uniform(0, 3):.2f})"])
    left, right = (random_formula(choose, choose.randrange(depth)) for _ in range(2))
    return choose.choice(
        [
            *(f"{left} {sign} {right}" for sign in "+-*/"),
            f"({left})",
            f"-{left}",
            f"({left})**{choose.choice([2, 3, -1, 5])}",
            f"{choose.choice(['sin', 'cos', 'abs', 'tanh'])}({left})",
            f"max({left}, {right})",
        ]
    )


def test_random_formulas_agree_with_numpy():
    choose, (x, y) = random.Random(0), np.random.default_rng(0).uniform(-2, 2, (2, LANES))
    for _ in range(500):
        source = random_formula(choose, 7)
        with np.errstate(all="ignore"):
            expected = eval(source, NUMPY | {"x": x, "y": y, "c": np.float64})
        found = evaluate(source.replace("c(", "(").replace("**", choose.choice(["^", "**"])), x, y)
        assert np.isclose(found, expected, rtol=1e-7, equal_nan=True).mean() > 0.9, source


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" ", "is empty"),
        ("(x-3^2", r"column 1: this '\(' is never closed"),
        ("x-3)^2", r"column 4: this '\)' closes nothing"),
        ("x +", "column 4: the formula ends"),
        ("x + * 2", r"column 5: unexpected '\*'"),
        ("2x", r"column 2: an operator, such as '\*', is missing before 'x'"),
        ("x(x+1)", r"column 1: 'x' is no function"),
        ("x + z", "column 5: 'z' is not among the variables"),
        ("sin + 1", "column 1: sin is a function"),
        ("foo(x)", "column 1: unknown function 'foo'"),
        ("sin(x, y)", "sin takes one argument, not 2"),
        ("x + 1e999", "column 5: '1e999' is too large"),
        ("__import__('os')", "column 12: unexpected"),
        ("x.real", "column 2: unexpected"),
        pytest.param("(" * 201 + "x" + ")" * 201, "nest more than 200 deep", id="deep"),
        pytest.param("x^" * 300 + "x", "nest more than 200 deep", id="a tower"),
        pytest.param("x" * 100_001, "the limit is 100,000", id="long"),
    ],
)
def test_faults_name_their_column_and_cause(text, message):
    with pytest.raises(ValueError, match=message):
        evaluate(text)


def test_noise_is_either_run_or_refused_with_a_column():
    choose, accepted = random.Random(0), 0
    pieces = [*"xy12.e+-*/^(), ²'\0[]:~<=", "sin(", "max(", "sum(", "**", "pi", "v", "v["]
    for _ in range(20_000):
        text = "".join(choose.choices(pieces, k=choose.randint(1, 8)))
        try:
            with_vectors(text, np.ones(70), constraints=[text + "<=1"] * choose.randint(0, 1))
            accepted += 1
        except InputError as fault:
            assert fault.cause.startswith(("column ", "is empty", "it has"))  # noqa: PT017
    assert accepted > 200


@pytest.mark.parametrize("length", [2, 64, 65, 256, 700])
@pytest.mark.parametrize(
    "source",
    [
        "sum(v)",
        "sum(100*(v[1:] - v[:-1]**2)**2 + (1 - v[:-1])**2)",
        "mean((v - mean(v))**2) + v[-1]*t[0]",
        "prod(cos(v/9)) - max(v*t) + min(t - x)",
        "norm(v - x*t) + sum(v*sum(t*y))",
        "sum(t) + sum(x) + sum([1, -2.5]*v[0:2])",
        "sum(exp(-x*t)*v) / sum(exp(-x*t))",
    ],
)
def test_vectors_agree_with_numpy_whether_unrolled_or_looped(source, length):
    v, t = np.random.default_rng(length).uniform(-1, 1, (2, length))
    names = {
        name: getattr(np, name) for name in ("sum", "prod", "mean", "min", "max", "cos", "exp")
    }
    expected = eval(source, names | {"norm": np.linalg.norm, "v": v, "t": t, "x": 2, "y": 3})
    assert with_vectors(source, v, t)[0] == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("length", [5, 300])
@pytest.mark.parametrize(
    ("text", "undo"),
    [
        ("v ~ x*t + y", lambda value: value),
        ("sqrt(mean((v - x*t)^2)) + 7", lambda value: (value - 7) ** 2),
        ("sum((v - x)^2 / (1 + t^2)) + 3*(y - 1)^2 - 1", lambda value: value + 1),
        ("sum((2 + t)*(v - x)^2) / 2", lambda value: value),
    ],
)
def test_the_residuals_of_a_sum_of_squares_add_up_to_it(text, undo, length):
    value, residuals = with_vectors(text, *np.random.default_rng(0).uniform(-1, 1, (2, length)))
    assert len(residuals) >= length
    assert residuals @ residuals == pytest.approx(undo(value))


@pytest.mark.parametrize(
    "text", ["x^3", "-x^2", "x^2 - y^2", "y*x^2", "x^2 + y", "sqrt(x^2) + y^2"]
)
def test_what_is_no_sum_of_squares_is_not_taken_for_one(text):
    assert not len(with_vectors(text, [1.0])[1])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("v", r"3 values, not one; put sum"),
        ("sum(v + t[1:])", "column 7: the vectors here have 3 and 2"),
        ("v[3]", "column 3: the elements of v are 0 to 2"),
        ("v[x]", "column 3: an index must be a whole number"),
        ("sum(v[2:1])", "column 6: this part of v is empty"),
        ("x[0]", "column 1: 'x' is no vector"),
        ("sum([x, 1])", "column 5: a list may hold only plain numbers"),
    ],
)
def test_faults_with_vectors(text, message):
    with pytest.raises(InputError, match=message):
        with_vectors(text, [1.0, 2.0, 3.0])
