"""The parser and the interpreter, against NumPy."""

import math
import random

import numpy as np
import pytest

from plyward_engine.optimize.formula import FUNCTIONS, compile_formula
from plyward_engine.optimize.interpreter import LANES, Interpreter

NUMPY = {name: getattr(np, name, None) for name in FUNCTIONS} | {
    "ln": np.log,
    "min": np.minimum,
    "max": np.maximum,
    "erf": np.vectorize(math.erf),
}
TWO_ARGUMENTS = {"pow", "min", "max", "atan2", "hypot"}


def evaluate(text, x=0.0, y=0.0):
    interpreter = Interpreter.load(compile_formula(text, ["x", "y"]))
    registers = interpreter.registers.array.reshape(-1, LANES)
    registers[0], registers[1] = x, y
    interpreter.run(LANES)
    return registers[interpreter.result]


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
        pytest.param("x" * 100_001, "the limit is 100,000", id="long"),
    ],
)
def test_faults_name_their_column_and_cause(text, message):
    with pytest.raises(ValueError, match=message):
        compile_formula(text, ["x", "y"])


def test_noise_is_either_run_or_refused_with_a_column():
    choose, accepted = random.Random(0), 0
    pieces = [*"xy12.e+-*/^(), ²'\0", "sin(", "max(", "**", "pi"]
    for _ in range(20_000):
        text = "".join(choose.choices(pieces, k=choose.randint(1, 7)))
        try:
            accepted += len(evaluate(text)) == LANES
        except ValueError as fault:
            assert str(fault).startswith(("column ", "is empty"))  # noqa: PT017
    assert accepted > 300
