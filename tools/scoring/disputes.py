"""Sources that disagree about a claim. factrace shows both sides, and does not choose."""

import numpy as np

from ...core.errors import ModelCallError
from ...core.records import Claim
from ...core.results import Judgement
from ..evidence.index import SourceIndex
from ..evidence.routing import write_premise
from ..facts.terms import terms
from ..models.pool import Models
from .scorer import risk

DISPUTE = "the sources disagree"
MIN_OVERLAP = 0.5
MAX_RIVALS = 3
SURE = 0.9
DOUBT = 0.5


def find_dispute(
    claim: Claim, judgement: Judgement, index: SourceIndex, models: Models, conflict_weight: float
) -> Judgement:
    """A claim is in dispute if its best passage and one from another source contradict each other."""
    if len(index.sources) < 2 or not judgement.passages:
        return judgement
    best = judgement.passages[0]
    rivals = _rivals(claim, best, index)
    own = write_premise([best], index)
    premises = [write_premise([rival], index) for rival in rivals]
    pairs = [
        (own, claim.statement),
        *(pair for premise in premises for pair in ((premise, claim.statement), (premise, own))),
    ]
    readings = []
    for reading in models.entailment.read(pairs if rivals else [], words=False):
        if isinstance(reading, ModelCallError):
            raise reading
        readings.append(reading.probabilities)
    for rival, of_claim, of_best in zip(rivals, readings[1::2], readings[2::2], strict=True):
        sides = readings[0], of_claim
        # Both speak to the claim, and at least one against it.
        if of_best[2] >= SURE and all(side[1] < 0.5 for side in sides) and max(side[2] for side in sides) >= SURE:
            return _disputed(claim, judgement, best, rival, index, conflict_weight)
    return judgement


def _rivals(claim: Claim, best: int, index: SourceIndex) -> list[int]:
    """Other sources' passages that name the claim's subject and share most of its words."""
    wanted = {term for term in terms(claim.statement) if not term[0].isdigit()}
    subject = terms(claim.triples[0].subject) & index.terms[best]
    held = [index.postings[term] for term in wanted if term in index.postings]
    counts = np.bincount(np.concatenate(held)) if held else np.zeros(0, dtype=int)
    close = [
        int(number) for number in np.argsort(-counts, kind="stable")[:50] if counts[number] >= MIN_OVERLAP * len(wanted)
    ]
    return [
        number
        for number in close
        if index.source_of[number] != index.source_of[best]
        and subject <= index.terms[number]
        and _same_matter(index.terms[number], index.terms[best], wanted)
    ][:MAX_RIVALS]


def _same_matter(rival: set[str], best: set[str], wanted: set[str]) -> bool:
    """They may differ in one of the claim's words, which is then the point in dispute, or in its figures."""
    differs_in_figures = {term for term in rival ^ best if term[0].isdigit()}
    return len((wanted & best) - rival) <= (0 if differs_in_figures else 2)


def _disputed(
    claim: Claim, judgement: Judgement, best: int, rival: int, index: SourceIndex, conflict_weight: float
) -> Judgement:
    differing = index.terms[best] ^ index.terms[rival]
    touched = [finding.flagged or bool(terms(finding.wording) & differing) for finding in judgement.findings]
    touched = touched if any(touched) else [True] * len(touched)
    update = {
        "verdict": "contradicted",
        "cause": DISPUTE,
        "support": 1 - DOUBT,
        "conflict": DOUBT,
        "risk": risk(1 - DOUBT, DOUBT, conflict_weight),
        "evidence": [index.evidence(best), index.evidence(rival)],
    }
    findings = [
        finding.model_copy(update=update) if hit else finding
        for finding, hit in zip(judgement.findings, touched, strict=True)
    ]
    marks = judgement.marks or [
        part for triple, hit in zip(claim.triples, touched, strict=True) if hit for part in triple.parts
    ]
    return judgement.model_copy(update={"findings": findings, "marks": marks, "doubt": max(judgement.doubt, DOUBT)})
