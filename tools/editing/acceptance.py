"""The test that every edit must pass: it lowers risk, adds no unsupported fact and loses no supported one."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ...core.records import Claim, Span
from ...core.results import Judgement
from ..evidence.index import SourceIndex
from ..facts.quantities import find_quantities
from ..facts.terms import terms
from .proposals import Proposal, Target

MIN_RISK_DROP = 0.05


class Scored(NamedTuple):
    """A text with its claims and what the scorer made of each."""

    text: str
    claims: list[Claim]
    judgements: list[Judgement]

    @property
    def risk(self) -> float:
        return sum(judgement.risk for judgement in self.judgements)

    def not_in(self, other: "Scored") -> list[tuple[Claim, Judgement]]:
        theirs = Counter(claim.statement for claim in other.claims)
        own = []
        for claim, judgement in zip(self.claims, self.judgements, strict=True):
            theirs[claim.statement] -= 1
            if theirs[claim.statement] < 0:
                own.append((claim, judgement))
        return own


def refuse_unscored(proposal: Proposal, target: Target, index: SourceIndex) -> str | None:
    """The reason to refuse that shows without asking a model, if there is one."""
    claim, judgement = target.claim, target.judgement
    written = " ".join(change.after for change in proposal.changes)
    for triple, finding in zip(claim.triples, judgement.findings, strict=True):
        shared = [part for other, found in zip(claim.triples, judgement.findings, strict=True) if found.flagged for part in other.parts]
        lost = " ".join(claim.statement[max(start, first) : min(end, last)] for start, end in triple.parts for first, last in proposal.taken)
        excused = terms(" ".join([written, *(claim.statement[start:end] for start, end in shared)]))
        if not finding.flagged and terms(lost) - excused:
            return f"it would lose a supported fact: {finding.wording}"
    evidence = " ".join(index.passages[number].quote for number in judgement.passages)
    stated = find_quantities(evidence)
    for quantity in reversed(find_quantities(written)):
        if any(map(quantity.is_stated_by, stated)):
            written = written[: quantity.start] + written[quantity.end :]
    if judgement.passages and terms(written) - terms(f"{evidence} {claim.statement} yes"):
        return "it would add words that the evidence does not have"
    return None


def refuse_scored(proposal: Proposal, before: Scored, after: Scored) -> str | None:
    gone, new = before.not_in(after), after.not_in(before)
    if any(finding.verdict == "unchecked" for _, judgement in gone + new for finding in judgement.findings):
        return "it would touch a fact that can't be checked"
    if cause := next((finding.cause for _, judgement in new for finding in judgement.findings if finding.cause), None):
        return cause
    if after.risk > before.risk - MIN_RISK_DROP:
        return "it would not lower risk"
    if len(new) < sum(not judgement.flagged for _, judgement in gone) + (proposal.action == "correct"):
        return "it would lose a supported fact"
    if _count_flagged(new) > _count_flagged(gone) or _marks_new_words(proposal, new):
        return "it would add an unsupported fact"
    if _stray_markup(new) > _stray_markup(gone):
        return "it would break the Markdown"
    return None


def _count_flagged(claims: Sequence[tuple[Claim, Judgement]]) -> int:
    return sum(finding.flagged for _, judgement in claims for finding in judgement.findings)


def _marks_new_words(proposal: Proposal, new: Sequence[tuple[Claim, Judgement]]) -> bool:
    written, shift = [], 0
    for start, end, after in sorted(proposal.changes):
        if after and proposal.action == "correct":
            written.append(Span(start=start + shift, end=start + shift + len(after)))
        shift += len(after) - (end - start)
    marks = [claim.locate(*mark) or claim for claim, judgement in new for mark in judgement.marks]
    return any(mark.overlaps(span) for mark in marks for span in written)


def _stray_markup(claims: Sequence[tuple[Claim, Judgement]]) -> int:
    return sum(len(re.findall(r"[*\[\]|]", claim.statement)) for claim, _ in claims)
