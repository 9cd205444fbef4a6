"""A formula's values at many points."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from plyward_engine.formulas.interpreter import LANES, Interpreter
from plyward_engine.formulas.parser import parse
from plyward_engine.formulas.program import Program, build
from plyward_engine.formulas.terms import Terms


def compile_function(text: str, arguments: Sequence[str]) -> Program:
    """Raises ValueError, naming the column and the cause."""
    terms = Terms(len(arguments))
    result = parse(text, terms, {name: term for term, name in enumerate(arguments)})
    if terms.lengths[result]:
        raise ValueError("it must have one value, and not be a vector")
    return build(terms, [result])


def tabulate(text: str, arguments: Mapping[str, ArrayLike]) -> NDArray[np.float64]:
    """Each argument is a number, or has one for each point."""
    program = compile_function(text, list(arguments))
    points = np.array(np.broadcast_arrays(*map(np.atleast_1d, arguments.values())), float)
    interpreter, values = Interpreter.load(program), np.empty(points.shape[1])
    registers = interpreter.registers.array.reshape(-1, LANES)
    for first in range(0, len(values), LANES):
        lanes = min(LANES, len(values) - first)
        registers[: len(points), :lanes] = points[:, first : first + lanes]
        interpreter.run(0, lanes)
        values[first : first + lanes] = registers[program.outputs[0], :lanes]
    return values
