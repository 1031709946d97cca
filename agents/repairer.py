"""Repairs one flagged claim. The language model proposes; code splices, tests and decides."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ..core.errors import ModelCallError, ReplyCutOffError
from ..core.records import Claim, Span
from ..core.results import Edit, Evidence, Finding, Rejection
from ..tools.editing.acceptance import Scored, refuse_scored, refuse_unscored
from ..tools.editing.blanks import choose_blanks
from ..tools.editing.corrections import exact_corrections, other_names, with_answer_turned, written_corrections
from ..tools.editing.proposals import Proposal, Target
from ..tools.editing.removals import removals
from ..tools.editing.splice import Change, apply_changes
from ..tools.evidence.index import SourceIndex
from ..tools.facts.terms import terms
from ..tools.looking.gallery import Gallery
from ..tools.models.pool import Models
from ..tools.scoring.disputes import DISPUTE
from .corrector import fill_blanks
from .viewer import sight_proposals

# Below this doubt, a model that arrives at the same words from the source alone saves them from removal.
SECOND_OPINION_DOUBT = 0.8


class Repair(NamedTuple):
    text: str
    edits: list[Edit]
    rejections: list[Rejection]


class _Withheld(NamedTuple):
    """Why a kind of proposal was not made."""

    reason: str


@dataclass(frozen=True)
class Repairer:
    index: SourceIndex
    gallery: Gallery
    models: Models
    round: int
    lookup: bool

    def repair(self, before: Scored, number: int, rescore: Callable[[str], Scored]) -> Repair:
        """Applies the first proposal for a claim that passes the test, if one does."""
        claim = before.claims[number]
        target = Target(before.text, claim, self.models.parser.parse([claim.statement])[0], before.judgements[number])
        seen: list[list[Change]] = []
        rejections: list[Rejection] = []
        for proposal in self._proposals(target, before.claims, number):
            if isinstance(proposal, _Withheld):
                rejections.append(self._rejection(target, [], proposal.reason))
                continue
            proposal = with_answer_turned(proposal, target)
            if proposal.changes in seen:
                continue
            seen.append(proposal.changes)
            if not (reason := refuse_unscored(proposal, target)):
                after = rescore(apply_changes(target.text, proposal.changes))
                if not (reason := refuse_scored(proposal, target, before, after)):
                    return Repair(after.text, self._edits(proposal, target, before, after), rejections)
            rejections.append(self._rejection(target, proposal.changes, reason))
            if reason == DISPUTE:
                break
        return Repair(before.text, [], rejections)

    def _proposals(self, target: Target, claims: list[Claim], number: int) -> Iterator[Proposal | _Withheld]:
        """Corrections before removals. It is lazy, so the language model is loaded only if it is reached."""
        if target.judgement.sights:
            yield from sight_proposals(target, self.gallery, self.models)
            if not target.judgement.words:
                return
        closest = self.models.parser.parse([self.index.passages[at].text for at in target.judgement.passages[:2]])
        yield from exact_corrections(target, closest)
        earlier = claims[number - 1].statement if number else ""
        kept = False
        for blanks in choose_blanks(target) if target.judgement.passages else []:
            try:
                reply = fill_blanks(target, blanks, earlier, self.index, self.models.language, lookup=self.lookup)
            except ModelCallError as error:
                yield _Withheld(str(error))
                # A model that rambled had no correction to give. One that failed might have had.
                if isinstance(error, ReplyCutOffError):
                    continue
                return
            kept |= reply == target.claim.statement
            yield from written_corrections(target, blanks, reply, self.index)
        yield from other_names(target, closest)
        if kept and target.judgement.doubt < SECOND_OPINION_DOUBT:
            yield _Withheld("the language model wrote the same words again from the source")
        else:
            yield from removals(target, claims[number + 1 : number + 2], self.index)

    def _edits(self, proposal: Proposal, target: Target, before: Scored, after: Scored) -> list[Edit]:
        edits = as_edits(target.text, proposal.changes, round=self.round, action=proposal.action)
        findings = (finding for _, judgement in after.not_in(before) for finding in judgement.findings)
        evidence = [each for finding in findings for each in finding.evidence]
        return [
            edit.model_copy(update={"facts": _answered(change, target, evidence)})
            for edit, change in zip(edits, sorted(proposal.changes), strict=True)
        ]

    def _rejection(self, target: Target, changes: list[Change], reason: str) -> Rejection:
        start = min(each.start for each in (target.claim, *changes))
        before = target.text[start : max(each.end for each in (target.claim, *changes))]
        after = apply_changes(before, [Change(c.start - start, c.end - start, c.after) for c in changes])
        return Rejection(round=self.round, before=before, after=after, reason=reason)


def _answered(change: Change, target: Target, evidence: list[Evidence]) -> list[Finding]:
    """The flagged facts that a change touches, each with first the evidence that has its new words."""
    claim, place, written = target.claim, Span(start=change.start - 1, end=change.end + 1), terms(change.after)
    flagged = [pair for pair in zip(claim.triples, target.judgement.findings, strict=True) if pair[1].flagged]
    touched = [
        own for triple, own in flagged if any(place.overlaps(claim.locate(*part) or claim) for part in triple.parts)
    ]
    telling = [each for each in evidence if written and written <= terms(each.text)][:1]
    return [
        own.model_copy(update={"evidence": telling + [each for each in own.evidence if each not in telling]})
        for own in touched or [own for _, own in flagged]
    ]


def as_edits(text: str, changes: list[Change], **fields: object) -> list[Edit]:
    """Changes to one text as edits in order, each in the offsets that the earlier ones leave."""
    edits, shift = [], 0
    for start, end, after in sorted(changes):
        placed = {"start": start + shift, "end": end + shift, "before": text[start:end], "after": after}
        edits.append(Edit.model_validate({"action": "correct" if after.strip() else "remove"} | fields | placed))
        shift += len(after) - (end - start)
    return edits
