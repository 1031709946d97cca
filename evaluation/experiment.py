"""The graph that every experiment runs in: its own subgraph (predict, measure), then the report."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypedDict

from langgraph.graph import START, StateGraph
from langgraph.runtime import Runtime

from ..core.calls import ModelCall, listening
from ..core.errors import InputError, ModelCallError
from ..core.records import Record
from ..core.results import Result
from ..runs.runner import Runner, private
from .datasets import Labelled
from .metrics import Metric, estimate
from .report import write_report
from .systems import System


class Prediction(Record):
    result: Result
    seconds: float | None
    """None where a model's output came from the cache."""


@dataclass(frozen=True)
class Entry:
    """A system, and how many of the sampled rows it runs on."""

    name: str
    system: System
    rows: int | None = None


@dataclass(frozen=True)
class Study:
    """An experiment's runtime context. The first entry is the system under test."""

    runner: Runner
    data: Path
    rows: Sequence[Labelled]
    entries: Sequence[Entry]
    seed: int
    out: Path | None
    options: Mapping[str, Any] = field(default_factory=dict)


class State(TypedDict, total=False):
    predictions: dict[str, list[Prediction]]
    results: dict[str, Any]


Measure = Callable[[dict[str, list[Prediction]], Study], dict[str, Any]]


def run_experiment(name: str, measure: Measure, study: Study) -> dict[str, Any]:
    def measure_node(state: State, runtime: Runtime[Study]) -> State:
        about = {"experiment": name, "data": study.data.name, "rows": len(study.rows), "seed": study.seed}
        found = measure(state.get("predictions", {}), runtime.context)
        return {"results": about | found | {"provenance": study.runner.provenance()}}

    experiment = StateGraph(State, context_schema=Study).add_sequence(
        [("predict", _predict), ("measure", measure_node)]
    )
    experiment.add_edge(START, "predict")
    graph = StateGraph(State, context_schema=Study).add_sequence([(name, experiment.compile()), ("report", _report)])
    graph.add_edge(START, name)
    with private(study.runner.settings):
        return graph.compile().invoke({}, context=study)["results"]


def _predict(state: State, runtime: Runtime[Study]) -> State:
    study = runtime.context
    predictions: dict[str, list[Prediction]] = {}
    for entry in study.entries:
        rows = study.rows[: entry.rows]
        for number, row in enumerate(rows, 1):
            if number == 1 or number % 25 == 0 or len(rows) <= 25:
                study.runner.models.notify(f"{entry.name}: row {number} of {len(rows)}")
            predictions.setdefault(entry.name, []).append(_time(entry.system, row))
    return {"predictions": predictions}


def _time(system: System, row: Labelled) -> Prediction:
    calls: list[ModelCall] = []
    started = time.perf_counter()
    try:
        with listening(calls.append):
            result = system(row.job)
    except (InputError, ModelCallError) as error:
        result = Result(status="error", error=str(error), draft=row.draft, text=row.draft)
    seconds = None if any(call.cached for call in calls) else time.perf_counter() - started
    return Prediction(result=result.model_copy(update={"id": row.job.id}), seconds=seconds)


def _report(state: State, runtime: Runtime[Study]) -> State:
    if out := runtime.context.out:
        items = [
            {"system": name, "hallucinated": row.hallucinated, "seconds": prediction.seconds}
            | prediction.result.model_dump()
            for name, predictions in state.get("predictions", {}).items()
            for row, prediction in zip(runtime.context.rows, predictions, strict=False)
        ]
        write_report(out, state.get("results", {}), items)
    return {}


def compare(
    predictions: dict[str, list[Prediction]],
    study: Study,
    tally: Callable[[Labelled, Prediction], dict[str, Any]],
    metrics: Mapping[str, Metric],
) -> list[dict[str, Any]]:
    """A table row for each system. One that ran on fewer rows comes with the first system on those same rows."""
    own, *others = predictions
    tallies = {name: list(map(tally, study.rows, predictions[name])) for name in predictions}

    def line(name: str, numbers: Sequence[int], subset: str = "") -> dict[str, Any]:
        failed = sum(predictions[name][at].result.status == "error" for at in numbers)
        found = estimate(
            [tallies[name][at] for at in numbers],
            metrics,
            [study.rows[at].source_key for at in numbers],
            seed=study.seed,
        )
        return {"system": name, "subset": subset, "rows": len(numbers), "errors": failed, "metrics": found}

    lines = []
    for size in sorted({len(each) for each in predictions.values()}, reverse=True):
        lines += [
            line(name, range(size)) for name in (own, *(other for other in others if len(predictions[other]) == size))
        ]
    groups = sorted({row.group for row in study.rows})
    if len(groups) > 1:
        lines += [
            line(own, [at for at, row in enumerate(study.rows) if row.group == group], group or "other")
            for group in groups
        ]
    return lines
