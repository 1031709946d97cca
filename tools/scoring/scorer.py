"""The interface of a scorer, and the judgements that both scorers give in the same way."""

from collections.abc import Sequence
from typing import Any, Protocol, TypeVar

import numpy as np

from ...core.records import Claim
from ...core.results import Finding, Judgement

CAUSED_DOUBT = 0.75
Score = TypeVar("Score", float, np.ndarray)


class Scorer(Protocol):
    threshold: float
    """The doubt from which a claim is flagged."""
    edit_threshold: float
    """The doubt from which it may be edited."""

    def judge(self, claims: Sequence[Claim]) -> list[Judgement]: ...


def risk(support: Score, conflict: Score, conflict_weight: float) -> Score:
    """r = (1 − s) + λc"""
    return (1 - support) + conflict_weight * conflict


def uniform_findings(claim: Claim, **fields: Any) -> list[Finding]:
    return [
        Finding(subject=triple.subject, predicate=triple.predicate, object=triple.object, **fields)
        for triple in claim.triples
    ]


def unchecked(claim: Claim, cause: str) -> Judgement:
    """It has no risk, because nothing was measured; its verdict keeps it from passing."""
    return Judgement(
        findings=uniform_findings(claim, support=0, conflict=0, risk=0, verdict="unchecked", cause=cause), doubt=0
    )


def without_evidence(claim: Claim) -> Judgement:
    findings = uniform_findings(claim, support=0, conflict=0, risk=1, verdict="unsupported")
    return Judgement(findings=findings, doubt=1, marks=[(0, len(claim.statement))])


def flag_with_cause(claim: Claim, judgement: Judgement, cause: str, **fields: Any) -> Judgement:
    """For a fault that a person must settle: a fact with a cause is never edited."""
    update = {"verdict": "unsupported", "cause": cause, "support": 1 - CAUSED_DOUBT, "risk": CAUSED_DOUBT}
    findings = [finding.model_copy(update=update | fields) for finding in judgement.findings]
    return judgement.model_copy(
        update={"findings": findings, "doubt": CAUSED_DOUBT, "marks": [(0, len(claim.statement))]}
    )


def settle_gaps(claim: Claim, judgement: Judgement, gap: str | None) -> Judgement:
    """Where a source was not read whole, missing support shows nothing."""
    if gap and any(finding.verdict == "unsupported" for finding in judgement.findings):
        return unchecked(claim, gap)
    return judgement
