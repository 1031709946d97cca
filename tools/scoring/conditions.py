"""A claim that repeats a source's sentence without its "only if" or "unless". The models take it for entailed."""

import re
from collections.abc import Sequence

from ...core.records import Claim
from ...core.results import Judgement
from ..evidence.index import SourceIndex
from ..facts.terms import terms
from .scorer import flag_with_cause

_CONDITION = re.compile(
    r"(?:\bonly\b(?P<between>[^,.;:]{0,60}?) (?:if|when)"
    r"|\b(?:unless|provided that|(?:as|so) long as(?=(?: \S+){3})(?! \d)|on condition that))"
    r" (?P<condition>(?:[^,.;:]|[,.:]\d)+)",
    re.IGNORECASE,
)
_QUALIFIED = re.compile(
    r"\b(?:if|when|once|unless|until|only|except|provided|as long|without|some|sometimes|certain|usually|generally"
    r"|normally|typically|might|could|conditions?|eligible|subject to)\b",
    re.IGNORECASE,
)
# The share of the claim's words that the sentence must have, and of the sentence's that the claim must.
FROM_SENTENCE, OF_SENTENCE = 0.75, 0.5


def find_dropped_condition(
    claim: Claim, neighbours: Sequence[Claim], judgement: Judgement, index: SourceIndex
) -> Judgement:
    """A neighbouring claim may give the condition."""
    if not judgement.passages or any(finding.verdict != "supported" for finding in judgement.findings):
        return judgement
    text = index.passages[judgement.passages[0]].text
    if not (found := _CONDITION.search(text)) or _QUALIFIED.search(claim.statement):
        return judgement
    before, after = re.split(r"[;:]|, (?:and|but) ", text[: found.start()])[-1], text[found.end() :]
    governed = terms(f"{before} {found['between'] or ''}") or terms(after)
    own, condition = terms(claim.statement), terms(found["condition"]) - governed
    said = terms(" ".join(each.statement for each in (claim, *neighbours)))
    shared = len(own & governed)
    if not condition or condition & said or shared < max(2, FROM_SENTENCE * len(own), OF_SENTENCE * len(governed)):
        return judgement
    cause = f"it leaves out the source's condition, “{found[0].strip()}”"
    return flag_with_cause(claim, judgement, cause, evidence=[index.evidence(judgement.passages[0])])
