"""What the experiments compare: factrace under several settings, and baselines on the same models."""

from collections.abc import Callable

import numpy as np

from ..agents.prompting import conversation, source_for
from ..agents.repairer import as_edits
from ..agents.rewriter import rewrite
from ..core.errors import ModelCallError, ReplyCutOffError
from ..core.records import Job, Span
from ..core.results import Result
from ..core.settings import PAPER_PRESET
from ..runs.runner import Kind, Runner
from ..tools.editing.splice import diff
from ..tools.facts.claims import find_claims

System = Callable[[Job], Result]
_FEEDBACK = "You check a draft against its source. List briefly what the source does not support, or reply: No errors."
FEEDBACK_TOKENS = 160


def factrace(runner: Runner, kind: Kind, **changes: object) -> System:
    """The product, with some settings changed and the same loaded models."""
    own = Runner(runner.settings.model_copy(update=changes), models=runner.models)
    return lambda job: own.run(kind, job)


def paper_scorer(runner: Runner) -> System:
    return factrace(runner, "check", scorer="paper", threshold=None)


def paper_preset(runner: Runner, *, lookup: bool) -> System:
    return factrace(
        runner,
        "refine",
        **PAPER_PRESET
        | {"preset": "paper", "rounds": runner.settings.rounds, "threshold": None, "prompt_lookup": lookup},
    )


def flag_everything(job: Job) -> Result:
    draft = job.draft or ""
    return Result(status="flagged", draft=draft, text=draft, score=1, spans=[Span(start=0, end=len(draft))])


def all_pairs(runner: Runner) -> System:
    """SummaC zero-shot (Laban et al. 2022): each sentence's best entailment less its best contradiction, averaged."""

    def run(job: Job) -> Result:
        draft = job.draft or ""
        passages = [passage.quote for source in job.sources for passage in runner.bench.observe(source).passages]
        claims = find_claims(draft, runner.models.parser, question=job.question)
        readings = runner.models.entailment.read(
            [(passage, claim.statement) for claim in claims for passage in passages], words=False
        )
        rows = [
            np.array([0, 1, 0]) if isinstance(reading, ModelCallError) else reading.probabilities
            for reading in readings
        ]
        best = np.array(rows).reshape(len(claims), len(passages), 3).max(1, initial=0)
        margins = best[:, 0] - best[:, 2]
        score = float(1 - margins.mean()) / 2 if claims else 0.0
        spans = [
            Span(start=claim.start, end=claim.end)
            for claim, margin in zip(claims, margins, strict=True)
            if margin <= 0 and score >= 0.5
        ]
        return Result(status="flagged" if spans else "grounded", draft=draft, text=draft, score=score, spans=spans)

    return run


def plain_rewrite(runner: Runner, *, lookup: bool) -> System:
    """One "fix this draft" call."""
    return lambda job: _as_result(
        job,
        _rewritten(
            runner,
            job,
            job.draft or "",
            "Fix this draft: correct or remove whatever the source does not support.",
            lookup,
        ),
    )


def self_refinement(runner: Runner, *, lookup: bool) -> System:
    """Rounds of feedback, from a call that sees source and draft together, and a rewrite from that feedback."""

    def run(job: Job) -> Result:
        text = job.draft or ""
        for _ in range(runner.settings.rounds):
            request = f"Source:\n{source_for(text, runner.bench.index(job.sources))}\n\nDraft:\n{text}"
            try:
                messages = conversation(_FEEDBACK, [], request)
                feedback = runner.models.language.reply(
                    messages, role="critic", max_tokens=FEEDBACK_TOKENS, lookup=lookup
                )
            except ReplyCutOffError as error:
                feedback = error.partial
            if feedback.lower().startswith("no errors"):
                break
            before, text = (
                text,
                _rewritten(
                    runner, job, text, f"Feedback:\n{feedback}\n\nRevise the draft as the feedback says.", lookup
                ),
            )
            if text == before:
                break
        return _as_result(job, text)

    return run


def _rewritten(runner: Runner, job: Job, text: str, guidance: str, lookup: bool) -> str:
    """A reply that never ends leaves the text as it was."""
    try:
        return rewrite(text, guidance, runner.bench.index(job.sources), runner.models.language, lookup=lookup)
    except ReplyCutOffError:
        return text


def _as_result(job: Job, text: str) -> Result:
    draft = job.draft or ""
    return Result(status="unchecked", draft=draft, text=text, edits=as_edits(draft, diff(draft, text), round=1))
