"""Starts runs, and keeps the models warm between them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, cached_property
from importlib.metadata import version
from typing import Any, Literal, get_args

from ..agents.prompting import instructing
from ..core.calls import Cache
from ..core.deadline import within
from ..core.plugins import is_plugin, plugin_revision
from ..core.records import Job
from ..core.release import release
from ..core.results import Result
from ..core.settings import Settings
from ..core.verdicts import Inquiry, Verification
from ..graphs.refine import context as refine_context
from ..graphs.refine import graph as refine_graph
from ..graphs.refine import state as refine_state
from ..graphs.verify import context as verify_context
from ..graphs.verify import graph as verify_graph
from ..graphs.verify import state as verify_state
from ..tools.models.pool import Models
from ..tools.perception.perceive import perceiving_roles
from ..tools.retrieval.gate import TOP_K
from ..tools.retrieval.shelf import Shelf
from ..tools.retrieval.tool import search_tool
from .ledger import Ledger
from .library import Library
from .limits import check_inquiry, check_job
from .outcome import result_of, verification_of
from .tickets import Ticket

Kind = Literal["check", "refine"]
_LIBRARIES = ("torch", "transformers", "sentence-transformers", "spacy", "langgraph")
# A model reads every passage that a search returns, and a small one reads slowly.
PASSAGES_FOR_MODEL = 4


@cache
def _versions() -> dict[str, str]:
    return {"factrace": release()} | {name: version(name) for name in _LIBRARIES}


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
        self.ledger = Ledger(settings)
        self.models = models or Models(settings, notify=notify, cache=cache)
        self.bench = refine_context.Workbench(settings, self.models, self.ledger.store)
        self.library = Library(settings, self.models)
        saver = self.ledger.checkpointer
        self._graphs = {
            kind: refine_graph.build_graph(repair=kind == "refine", checkpointer=saver) for kind in get_args(Kind)
        }

    def provenance(self, kind: str = "refine", more: Sequence[str] = ()) -> dict[str, Any]:
        """All that decides a result, besides the input. Decoding is greedy, so there is no seed."""
        if kind == "verify":
            own = {"models": self.models.describe("encoder", "judge", *["language"] * self._model_plans)}
        else:
            own = {
                "models": self.models.describe("language", "entailment", "encoder", *more),
                "head": self.bench.head_digest,
            }
        return {"versions": self._versions, **own, "settings": self.settings.affecting_results(), "decoding": "greedy"}

    def run(self, kind: Kind, job: Job, ticket: Ticket | None = None) -> Result:
        check_job(job, self.settings)
        ticket, draft = ticket or Ticket(), job.draft or ""
        citable = [source.id for source in job.sources if source.citable]
        with self._turn():
            return self.ledger.run(
                self._graphs[kind],
                refine_state.Input(
                    sources=job.sources, text=job.draft, prompt=job.prompt, question=job.question, citable=citable
                ),
                refine_context.Context(self.bench, self.ledger.recorder(ticket), ticket.run_id),
                ticket,
                texts=[draft or job.prompt or "", job.question, str(job.id or ""), *(each.id for each in job.sources)],
                provenance=lambda: self.provenance(more=perceiving_roles(job.sources)) | {"row": job.id},
                blank=Result(id=job.id, status="error", draft=draft, text=draft),
                conclude=lambda values: result_of(refine_state.State.model_validate(values), row_id=job.id),
            )

    def verify(
        self,
        inquiry: Inquiry,
        ticket: Ticket | None = None,
        *,
        shelf: Shelf | None = None,
    ) -> Verification:
        """`shelf` stands in for the corpus."""
        check_inquiry(inquiry, self.settings)
        ticket = ticket or Ticket()
        blank = Verification(id=inquiry.id, status="error", claim=inquiry.claim, as_of=inquiry.as_of)
        with self._turn():
            gate = self.library.gate(inquiry.as_of, shelf)
            search = search_tool(gate, PASSAGES_FOR_MODEL if self._model_plans else TOP_K)
            own = {"row": inquiry.id, "given": shelf is not None}
            return self.ledger.run(
                self._verify_graph,
                verify_state.Input(**inquiry.model_dump(exclude={"id"})),
                verify_context.Context(
                    self.settings, self.models, search, self._model_plans, self.ledger.recorder(ticket)
                ),
                ticket,
                texts=[f"As of {inquiry.as_of}: {inquiry.claim}", str(inquiry.id or "")],
                provenance=lambda: self.provenance("verify") | own,
                blank=blank,
                conclude=lambda values: verification_of(verify_state.State.model_validate(values), blank, gate),
            )

    @contextmanager
    def _turn(self) -> Iterator[None]:
        with within(self.settings.deadline), instructing(self.settings.prompts), self.models.baton.held():
            yield

    @cached_property
    def _versions(self) -> dict[str, str]:
        named = (self.settings.scorer, self.settings.extractor, *self.settings.evidence_sources)
        return _versions() | {name: plugin_revision(name) for name in named if is_plugin(name)}

    @cached_property
    def _verify_graph(self) -> Any:
        return verify_graph.build_graph(self.ledger.checkpointer)

    @cached_property
    def _model_plans(self) -> bool:
        if self.settings.planner != "auto":
            return self.settings.planner == "llm"
        return self.settings.model != Settings.model_fields["model"].default and self.models.language.calls_tools_well
