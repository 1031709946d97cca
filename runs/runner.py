"""Starts runs, and keeps the models warm between them."""

import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any, Literal

from langchain_core.runnables.config import RunnableConfig, var_child_runnable_config
from langsmith import tracing_context

from ..core.calls import Cache, ModelCall
from ..core.errors import StoreError, first_line
from ..core.records import Job
from ..core.release import release
from ..core.results import Result
from ..core.settings import Settings
from ..graphs.refine.context import Context, Workbench
from ..graphs.refine.graph import build_graph
from ..graphs.refine.state import Input, State
from ..storage.checkpointer import Checkpointer
from ..storage.store import Store
from ..tools.models.pool import Models
from .limits import check_job
from .outcome import result_of

Kind = Literal["check", "refine"]
_LIBRARIES = ("torch", "transformers", "sentence-transformers", "spacy", "langgraph")
STEPS_PER_ROUND = 4


@contextmanager
def private(settings: Settings) -> Iterator[None]:
    """Keeps a graph from LangSmith, and from the callbacks and checkpointer of any graph that calls it."""
    outer = var_child_runnable_config.set(None)
    try:
        with tracing_context(enabled=None if settings.langsmith else False):
            yield
    finally:
        var_child_runnable_config.reset(outer)


class Runner:
    def __init__(
        self,
        settings: Settings,
        *,
        notify: Callable[[str], None] = lambda _: None,
        cache: Cache | None = None,
        models: Models | None = None,
    ) -> None:
        self.settings = settings
        self.store = Store(settings.home) if settings.trace else None
        self.models = models or Models(settings, notify=notify, cache=cache)
        self.bench = Workbench(settings, self.models, self.store)
        self.checkpointer = self.store and Checkpointer(self.store.database)
        self._graphs = {
            kind: build_graph(repair=kind == "refine", checkpointer=self.checkpointer) for kind in ("check", "refine")
        }
        self._versions = {"factrace": release()} | {name: version(name) for name in _LIBRARIES}

    def provenance(self) -> dict[str, Any]:
        """All that decides a result, besides the input. Decoding is greedy, so there is no seed."""
        return {
            "versions": self._versions,
            "models": self.models.describe(),
            "head": self.bench.head_digest,
            "settings": self.settings.affecting_results(),
            "decoding": "greedy",
        }

    def run(self, kind: Kind, job: Job) -> Result:
        check_job(job, self.settings)
        store = self.store
        run_id = uuid.uuid4().hex[:16]

        def record(step: int, node: str, call: ModelCall) -> None:
            if store:
                store.add_call(run_id, step, node, call)

        if store:
            store.start_run(run_id, kind=kind, title=job.draft or job.prompt or "", provenance=self.provenance())
        try:
            state = self._invoke(kind, job, run_id, Context(self.bench, record))
        except BaseException as error:
            if store and not isinstance(error, StoreError):
                failed = Result(
                    id=job.id,
                    run_id=run_id,
                    status="error",
                    error=first_line(error),
                    draft=job.draft or "",
                    text=job.draft or "",
                )
                status = "error" if isinstance(error, Exception) else "interrupted"
                store.finish_run(run_id, status=status, result=failed, provenance=self.provenance())
            raise
        result = result_of(state, row_id=job.id, run_id=run_id if store else None)
        if store:
            store.finish_run(run_id, status=result.status, result=result, provenance=self.provenance())
        return result

    def _invoke(self, kind: Kind, job: Job, run_id: str, context: Context) -> State:
        citable = [source.id for source in job.sources if source.citable]
        start = Input(sources=job.sources, text=job.draft, prompt=job.prompt, question=job.question, citable=citable)
        # One node at a time: the branches share a parser and two cores.
        config: RunnableConfig = {
            "configurable": {"thread_id": run_id},
            "max_concurrency": 1,
            "recursion_limit": STEPS_PER_ROUND * (self.settings.rounds + 3),
        }
        with self.models.lock, private(self.settings):
            durability = "sync" if self.checkpointer else None
            return State.model_validate(
                self._graphs[kind].invoke(start, config, context=context, durability=durability)
            )
