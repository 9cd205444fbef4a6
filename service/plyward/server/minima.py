"""Requests for minima: from protobuf to jobs, and from their results back."""

import functools
import math
from collections.abc import Sequence

from plyward.server.question import Question, check_enum, given_fields, read_settings
from plyward.v1 import minima_pb2
from plyward_engine.errors import InputError
from plyward_engine.optimize.annealing import Annealing
from plyward_engine.optimize.hill_climbing import HillClimbing
from plyward_engine.optimize.minimum import Minimum, Point
from plyward_engine.optimize.problem import Problem, Variable
from plyward_engine.sources import digest, source_digest
from plyward_workers.execution import Outcome
from plyward_workers.jobs.minima import FormulaJob

_ALGORITHMS = {
    HillClimbing: minima_pb2.MINIMIZE_ALGORITHM_HILL_CLIMBING,
    Annealing: minima_pb2.MINIMIZE_ALGORITHM_ANNEALING,
}


class MinimumQuestion(Question[minima_pb2.MinimizeResponse]):
    answer_type = minima_pb2.MinimizeResponse
    job: FormulaJob

    def __init__(self, request: minima_pb2.MinimizeRequest, games: Sequence[str]) -> None:
        if not request.HasField("formula"):
            raise InputError("formula", "give a formula to minimise")
        self._request = request
        settings = read_settings(request)
        problem = Problem.of(
            request.formula.expression,
            [Variable(**given_fields(item)) for item in request.formula.variables],
            maximize=request.maximize,
            target=request.target if request.HasField("target") else None,
        )
        restarts = request.restarts if request.HasField("restarts") else None
        self.job = FormulaJob(settings, problem, _read_method(request), restarts, request.trace)

    @functools.cached_property
    def key(self) -> str:
        request = self._request.SerializeToString(deterministic=True)
        return f"minimum:{digest(source_digest(__name__).encode(), request)}"

    @property
    def is_cacheable(self) -> bool:
        """Without a seed, a retry may do better."""
        return self.job.settings.given_seed is not None

    def _encode(self, outcome: Outcome[Minimum]) -> minima_pb2.MinimizeResponse:
        minimum = outcome.result
        has_value = math.isfinite(minimum.value)
        if outcome.stop_reason and not has_value:
            cause = f"has no finite value at any of the {outcome.iterations:,} points tried"
            raise InputError("formula.expression", cause)
        return minima_pb2.MinimizeResponse(
            value=minimum.value,
            feasible=has_value,
            point=self._named(minimum.point) if has_value else None,
            algorithm=_ALGORITHMS[type(self.job.method)],
            runs=[
                minima_pb2.Run(start=self._named(run.start), value=run.value, steps=run.steps)
                for run in minimum.runs
            ],
            trace=[
                minima_pb2.TraceRow(
                    iteration=row.iteration,
                    point=self._named(row.point),
                    value=row.value,
                    temperature=row.temperature,
                )
                for row in (minimum.trace if outcome.stop_reason else ())
            ],
        )

    def _named(self, point: Point) -> dict[str, float]:
        variables = self.job.problem.variables
        return {variable.name: value for variable, value in zip(variables, point, strict=True)}


def _read_method(request: minima_pb2.MinimizeRequest) -> Annealing | HillClimbing:
    check_enum("algorithm", minima_pb2.MinimizeAlgorithm, request.algorithm)
    climbs = request.algorithm == minima_pb2.MINIMIZE_ALGORITHM_HILL_CLIMBING or (
        not request.algorithm and request.HasField("hill_climbing")
    )
    unused = "annealing" if climbs else "hill_climbing"
    if getattr(request, unused).ListFields():
        raise InputError(unused, "these options belong to another algorithm than the one chosen")
    if climbs:
        return HillClimbing(**given_fields(request.hill_climbing))
    return Annealing(**given_fields(request.annealing))
