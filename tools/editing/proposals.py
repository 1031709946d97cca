"""Candidate edits for a flagged claim. None is trusted: each must pass `acceptance.py`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from spacy.tokens import Doc

from ...core.records import Claim
from ...core.results import Judgement
from ..evidence.index import SourceIndex
from ..facts.quantities import find_quantities
from ..facts.terms import terms
from ..facts.triples import main_subject
from .constituents import optional_constituents
from .splice import Change, apply_changes, diff, place_change, remove_claim

# Of the content that a removal takes, at least this share must be doubted.
MIN_DOUBTED_SHARE = 0.6
MAX_CUTS = 2


@dataclass(frozen=True)
class Proposal:
    action: Literal["correct", "remove"]
    changes: list[Change]
    """In the draft's offsets."""
    taken: list[tuple[int, int]]
    """What it replaces or removes, in the statement's offsets."""


@dataclass(frozen=True)
class Target:
    """A flagged claim where it stands."""

    text: str
    claim: Claim
    doc: Doc
    judgement: Judgement

    def propose(self, action: Literal["correct", "remove"], changes: list[Change]) -> Iterator[Proposal]:
        placed = [place_change(self.text, self.claim, change) for change in changes]
        if changes and all(placed):
            yield Proposal(action, [change for change in placed if change], [change[:2] for change in changes])

    def is_marked(self, start: int, end: int) -> bool:
        return any(first < end and start < last for first, last in self.judgement.marks)


def exact_corrections(target: Target, index: SourceIndex) -> Iterator[Proposal]:
    """Corrections that need no language model: the other of yes and no, or the one figure that the evidence offers."""
    claim = target.claim
    if answer := claim.kind in ("answer", "cell") and re.compile(r"\W*(yes|no)\W*", re.I).fullmatch(target.text, claim.start, claim.end):
        other = "No" if answer[1].lower() == "yes" else "Yes"
        yield Proposal("correct", [Change(*answer.span(1), other if answer[1][0].isupper() else other.lower())], [])
        return
    claimed = find_quantities(claim.statement)
    changes = []
    for quantity in (quantity for quantity in claimed if target.is_marked(quantity.start, quantity.end)):
        for number in target.judgement.passages[:1]:
            text = index.passages[number].text
            stated = find_quantities(text)
            rivals = [other for other in stated if quantity.could_be(other) and not any(mine.is_stated_by(other) for mine in claimed)]
            if len(rivals) == 1 and not any(map(quantity.is_stated_by, stated)):
                changes.append(Change(quantity.start, quantity.end, text[rivals[0].start : rivals[0].end]))
    narrowed = diff(claim.statement, apply_changes(claim.statement, changes))
    yield from target.propose("correct", narrowed)


def written_corrections(target: Target, rewritten: str) -> Iterator[Proposal]:
    """From a model's version of the statement, only the changes that touch what was flagged."""
    statement = target.claim.statement
    changes = [
        change
        for change in diff(statement, rewritten)
        if target.is_marked(change.start - 2, change.end + 2) and re.search(r"\w", change.after + statement[change.start : change.end])
    ]
    yield from target.propose("correct" if any(change.after.strip() for change in changes) else "remove", changes)


def removals(target: Target, following: Sequence[Claim]) -> Iterator[Proposal]:
    """Cuts of a phrase or clause, best fit first, and then the whole claim."""
    content = [(token.idx, token.idx + len(token)) for token in target.doc if terms(token.text) and target.claim.locate(token.idx, token.idx + len(token))]
    doubted = {word for word in content if target.is_marked(*word)}
    cuts = optional_constituents(target.doc) if target.claim.kind == "sentence" else []
    ranked = []
    for cut in cuts:
        restored = terms(cut.after)
        taken = [(start, end) for start, end in content if cut.start <= start < cut.end and not terms(target.doc.text[start:end]) <= restored]
        hits = len(doubted.intersection(taken))
        if hits and hits >= MIN_DOUBTED_SHARE * len(taken):
            ranked.append((len(taken) - 2 * hits, cut, taken))
    subject = {token.idx for token in main_subject(target.doc)}
    said = [word for word in content if word[0] not in subject] or content
    whole = len(doubted.intersection(said)) >= MIN_DOUBTED_SHARE * len(said) or len(said) <= 3
    for misfit, cut, taken in sorted(ranked)[:MAX_CUTS]:
        # A cut that leaves most of the doubt behind only delays the removal of the rest.
        if not whole or -misfit >= 0.75 * len(doubted):
            yield from (Proposal("remove", proposal.changes, taken) for proposal in target.propose("remove", [cut]))
    if whole and (change := remove_claim(target.text, target.claim)):
        yield Proposal("remove", [change, *_hand_on_subject(target, following)], [(0, len(target.claim.statement))])


def _hand_on_subject(target: Target, following: Sequence[Claim]) -> Iterator[Change]:
    """When a paragraph's opening sentence goes, the "It" of the next one takes its subject."""
    subject = main_subject(target.doc)
    if not subject or not following or target.text[: target.claim.start].rstrip(" ")[-1:] not in ("", "\n", "\r"):
        return
    start, end = subject[0].idx, subject[-1].idx + len(subject[-1])
    pronoun = re.compile(r"(?:It|He|She|They)(?= )").match(target.text, following[0].start)
    if not pronoun or target.text[target.claim.end : pronoun.start()].strip(" ") or target.is_marked(start, end):
        return
    if subject[-1].pos_ != "PRON" and (pronoun[0] == "They") == any(word.tag_ in ("NNS", "NNPS") for word in subject[-1:]):
        name = target.claim.statement[start:end]
        yield Change(*pronoun.span(), name[0].upper() + name[1:])
