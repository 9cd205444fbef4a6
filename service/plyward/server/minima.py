"""Requests for minima: from protobuf to jobs, and from their results back."""

import functools
import math
from collections.abc import Sequence
from typing import Any

from plyward.server import objectives
from plyward.server.question import Question, check_enum, given_fields, read_settings
from plyward.v1 import minima_pb2
from plyward_engine.errors import InputError
from plyward_engine.optimize.continuous.hill_climbing import HillClimbing
from plyward_engine.optimize.continuous.methods import Method
from plyward_engine.optimize.continuous.minimizer import Stepwise
from plyward_engine.optimize.minimum import Minimum
from plyward_engine.optimize.schedule import Annealing
from plyward_engine.sources import digest, source_digest
from plyward_workers.execution import Outcome
from plyward_workers.jobs.minima import FormulaJob, MinimumJob, QuadraticJob, TourJob

_PREFIX = "MINIMIZE_ALGORITHM_"
_MOST_IN_PROGRESS = 10_000
"""Values of an assignment or an order."""


class MinimumQuestion(Question[minima_pb2.MinimizeResponse]):
    answer_type = minima_pb2.MinimizeResponse
    job: MinimumJob[Any, Any]

    def __init__(self, request: minima_pb2.MinimizeRequest) -> None:
        self._request, self._kind = request, request.WhichOneof("objective")
        if not self._kind:
            raise InputError("formula", "give a formula, a quadratic or a tour to minimise")
        settings, given = read_settings(request), given_fields(request)
        aims = {"maximize": request.maximize, "target": given.get("target")}
        self._algorithm = _choose_algorithm(request)
        method, restarts = _read_method(request, self._algorithm), given.get("restarts")
        if self._kind == "formula":
            formula = objectives.read_formula(request.formula, **aims)
            self.job = FormulaJob(settings, formula, method, restarts, request.trace)
        elif not isinstance(method, Annealing):
            raise InputError("algorithm", f"a {self._kind} is solved only by annealing")
        elif request.trace or method.step:
            field = "trace" if request.trace else "annealing.step"
            raise InputError(field, "applies only to a formula")
        elif self._kind == "quadratic":
            quadratic = objectives.read_quadratic(request.quadratic, **aims)
            self.job = QuadraticJob(settings, quadratic, method, restarts)
        else:
            self.job = TourJob(
                settings, objectives.read_tour(request.tour, **aims), method, restarts
            )

    @functools.cached_property
    def key(self) -> str:
        request = self._request.SerializeToString(deterministic=True)
        return f"minimum:{digest(source_digest(__name__).encode(), request)}"

    @property
    def is_cacheable(self) -> bool:
        """Without a seed, a retry may do better. A registered objective may have changed."""
        return self.job.settings.given_seed is not None and not self._request.formula.registered

    def _encode(self, outcome: Outcome[Minimum]) -> minima_pb2.MinimizeResponse:
        minimum, is_final = outcome.result, bool(outcome.stop_reason)
        best = minimum.solutions[0]
        if is_final and not math.isfinite(best.value):
            raise self._without_value(outcome.iterations)
        answer = minima_pb2.MinimizeResponse(
            value=best.value,
            feasible=not best.violation,
            violation=best.violation,
            algorithm=minima_pb2.MinimizeAlgorithm.Value(_PREFIX + self._algorithm),
        )
        for iterations, value in minimum.history:
            answer.history.add(iterations=iterations, value=value)
        for run in minimum.runs:
            answer.runs.add(start=self._named(run.start), value=run.value, steps=run.steps)
        for row in minimum.trace if is_final else ():
            answer.trace.add(**vars(row) | {"point": self._named(row.point)})
        if self._kind == "formula":
            answer.point.update(self._named(minimum.point if math.isfinite(best.value) else ()))
        elif is_final or len(best.parts) <= _MOST_IN_PROGRESS:
            (answer.order if self._kind == "tour" else answer.assignment).extend(
                best.parts.tolist()
            )
        for solution in (
            minimum.solutions if is_final and self._request.quadratic.solutions > 1 else ()
        ):
            answer.solutions.add(value=solution.value, assignment=solution.parts.tolist())
        return answer

    def _named(self, point: Sequence[float]) -> dict[str, float]:
        return dict(zip(self.job.problem.labels(), point, strict=True)) if point else {}

    def _without_value(self, tried: int) -> InputError:
        formula = self._request.formula
        if not tried:
            return InputError("budget", "it ended before the first value was known")
        cause = f"has no finite value at any of the {tried:,} points tried"
        cause += ", or none where the constraints have one" * bool(formula.constraints)
        return InputError(
            "formula.registered" if formula.registered else "formula.expression", cause
        )


def _choose_algorithm(request: minima_pb2.MinimizeRequest) -> str:
    check_enum("algorithm", minima_pb2.MinimizeAlgorithm, request.algorithm)
    if request.algorithm:
        return minima_pb2.MinimizeAlgorithm.Name(request.algorithm).removeprefix(_PREFIX)
    if request.HasField("hill_climbing"):
        return "HILL_CLIMBING"
    is_stepwise = request.annealing.ListFields() or request.HasField("restarts") or request.trace
    return "PORTFOLIO" if request.HasField("formula") and not is_stepwise else "ANNEALING"


def _read_method(request: minima_pb2.MinimizeRequest, algorithm: str) -> Method | Stepwise:
    for field in {"annealing", "hill_climbing"} - {algorithm.lower()}:
        if getattr(request, field).ListFields():
            raise InputError(field, "these options belong to another algorithm than the one chosen")
    if algorithm == "HILL_CLIMBING":
        return HillClimbing(**given_fields(request.hill_climbing))
    if algorithm == "ANNEALING":
        return Annealing(**given_fields(request.annealing))
    if request.trace:
        raise InputError("trace", "only annealing and hill climbing can be traced")
    if algorithm == "PORTFOLIO" and request.HasField("restarts"):
        raise InputError("restarts", "the portfolio chooses its own runs")
    return Method[algorithm]
