"""The graph's nodes. Each returns the part of the state that it changes."""

from functools import lru_cache, partial

from ...agents.repairer import Repairer, as_edits
from ...agents.rewriter import rewrite_flagged
from ...agents.writer import write_draft
from ...core.calls import digest
from ...core.deadline import time_left
from ...core.errors import DeadlineError, ModelCallError
from ...core.records import Observation
from ...core.results import Rejection, StopReason
from ...tools.editing.acceptance import Scored
from ...tools.editing.budget import choose_facts
from ...tools.editing.splice import diff
from ...tools.editing.windows import Windows
from ..recording import Update
from .context import Context
from .state import DraftSide, SourceSide, State


def observe(side: SourceSide, context: Context) -> Update:
    observations = []
    for source in side.sources:
        try:
            observations.append(context.bench.observe(source, context.run_id))
        except DeadlineError:
            observations.append(Observation(passages=[], gap=f"the deadline came before {source.id} was read"))
    return {"observations": observations}


def write(state: State, context: Context) -> Update:
    bench = context.bench
    bench.models.notify("Writing a draft")
    index, scenes = context.index(state), context.gallery(state).scenes
    return {"text": write_draft(state.prompt or "", index, scenes, bench.models, lookup=bench.settings.prompt_lookup)}


def extract_claims(side: DraftSide, context: Context) -> Update:
    return {"claims": context.claims(side)}


def score(state: State, context: Context) -> Update:
    judgements = context.scorer(state).judge(state.claims) if state.claims else []
    update = {"judgements": judgements, "risk_by_round": [round(sum(judgement.risk for judgement in judgements), 4)]}
    return update | ({"draft": state.text} if state.draft is None else {})


def select(state: State, context: Context) -> Update:
    """Spends the round's budget, or says why there will be no round."""
    settings = context.bench.settings
    as_published = settings.repair == "rewrite"
    text_is_untried = digest(state.text) not in state.tried

    def eligible(claim: int, fact: int) -> bool:
        judgement = state.judgements[claim]
        finding = judgement.findings[fact]
        if as_published:
            return finding.verdict != "unchecked" and text_is_untried
        sure = judgement.doubt >= context.scorer(state).edit_threshold
        return finding.flagged and sure and not finding.cause and digest(state.claims[claim].key) not in state.tried

    selected = choose_facts(state.judgements, eligible, alpha=settings.alpha, at_least=settings.min_repairs)
    unfinished = any(finding.verdict != "supported" for judgement in state.judgements for finding in judgement.findings)
    if time_left() <= 0 and unfinished:
        return {"selected": [], "stop_reason": "deadline"}
    if selected and state.round < settings.rounds:
        context.bench.models.notify(f"Round {state.round + 1} of {settings.rounds}: repairing {len(selected)} fact(s)")
        return {"selected": selected, "round": state.round + 1}
    flagged = any(judgement.flagged for judgement in state.judgements)
    reason: StopReason = "grounded" if not flagged else "rounds" if state.round >= settings.rounds else "plateau"
    return {"selected": [], "stop_reason": reason}


def repair(state: State, context: Context) -> Update:
    """Local edits, each tested before it is kept."""
    bench, scorer, text = context.bench, context.scorer(state), state.text or ""

    @lru_cache(maxsize=16)
    def rescore(question: str, part: str) -> Scored:
        claims = context.claims(DraftSide(text=part, question=question, citable=state.citable))
        return Scored(part, claims, scorer.judge(claims))

    repairer = Repairer(
        context.index(state), context.gallery(state), bench.models, state.round, bench.settings.prompt_lookup
    )
    windows, edits, rejections, tried = Windows(text, state.claims), [], [], []
    for claim in (state.claims[number] for number in sorted({number for number, _ in state.selected})):
        if time_left() <= 0:
            break
        start, end = windows.around(claim, edits)
        read = partial(rescore, state.question * (start == 0))
        now = read(text[start:end])
        if (number := now.find_flagged(claim)) is None:
            continue
        done = repairer.repair(now, number, read)
        if not done.edits:
            tried += sorted({digest(claim.key), digest(now.claims[number].key)})
        text = text[:start] + done.text + text[end:]
        edits += [edit.moved(start) for edit in done.edits]
        rejections += done.rejections
    return {"text": text, "edits": edits, "rejections": rejections, "tried": tried}


def rewrite(state: State, context: Context) -> Update:
    """The paper's repair: the reply replaces the text, untested, and the edits are the diff."""
    bench, text = context.bench, state.text or ""
    flagged = [state.judgements[claim].findings[fact].wording for claim, fact in state.selected]
    try:
        index, scenes = context.index(state), context.gallery(state).scenes
        reply = rewrite_flagged(text, flagged, index, scenes, bench.models, lookup=bench.settings.prompt_lookup)
    except ModelCallError as error:
        return {
            "tried": [digest(text)],
            "rejections": [Rejection(round=state.round, before=text, after=text, reason=str(error))],
        }
    return {"text": reply, "edits": as_edits(text, diff(text, reply), round=state.round), "tried": [digest(text)]}
