"""Candidate removals for a flagged claim: a phrase or clause if one fits the doubt, and else the whole claim."""

import re
from collections.abc import Iterator, Sequence

from ...core.records import Claim
from ..evidence.index import SourceIndex
from ..facts.terms import terms
from ..facts.triples import main_subject
from .constituents import optional_constituents
from .proposals import Proposal, Target
from .splice import Change, remove_claim

# Of the content that a removal takes, at least this share must be marked.
MIN_MARKED_SHARE = 0.5
# A cut must take a word that is nearly as doubted as the claim's worst.
MIN_PEAK_SHARE = 0.7
# Mild doubt of a few words in a sound sentence is mostly a false alarm, so cutting them takes more certainty.
CUT_DOUBT = 0.65
MAX_CUTS = 2


def removals(target: Target, following: Sequence[Claim], index: SourceIndex) -> Iterator[Proposal]:
    spans = ((token.idx, token.idx + len(token)) for token in target.doc if terms(token.text))
    content = [span for span in spans if target.claim.locate(*span)]
    marked = {word for word in content if target.is_marked(*word)}
    subject = {token.idx for token in main_subject(target.doc)}
    said = [word for word in content if word[0] not in subject] or content
    whole = len(marked.intersection(said)) >= MIN_MARKED_SHARE * len(said) or len(said) <= 3
    sure = target.judgement.doubt >= CUT_DOUBT or not target.judgement.words
    for cut, taken in _best_cuts(target, content, marked):
        # A cut that leaves much of the doubt behind only delays the removal of the rest.
        if len(marked.intersection(taken)) >= 0.75 * len(marked) if whole else sure:
            yield from (Proposal("remove", proposal.changes, taken) for proposal in target.propose("remove", [cut]))
    if whole and (change := remove_claim(target.text, target.claim)):
        taken = [(0, len(target.claim.statement))]
        yield Proposal("remove", [change, *_hand_on_subject(target, following, index)], taken)
        yield Proposal("remove", [change], taken)


def _best_cuts(
    target: Target, content: list[tuple[int, int]], marked: set[tuple[int, int]]
) -> list[tuple[Change, list[tuple[int, int]]]]:
    """Each with the content words that it takes."""
    statement, worst = target.claim.statement, target.worst_word
    peaks = {word[:2] for word in target.judgement.words if worst and word.doubt >= MIN_PEAK_SHARE * worst.doubt}
    ranked = []
    for cut in optional_constituents(target.doc) if target.claim.kind == "sentence" else []:
        restored = terms(cut.after)
        taken = [
            (start, end)
            for start, end in content
            if cut.start <= start < cut.end and not terms(statement[start:end]) <= restored
        ]
        hits = len(marked.intersection(taken))
        if (
            hits
            and hits >= MIN_MARKED_SHARE * len(taken)
            and (not peaks or any(cut.start <= start < cut.end for start, _ in peaks))
        ):
            ranked.append((len(taken) - 2 * hits, cut, taken))
    return [(cut, taken) for _, cut, taken in sorted(ranked)[:MAX_CUTS]]


def _hand_on_subject(target: Target, following: Sequence[Claim], index: SourceIndex) -> Iterator[Change]:
    """When a paragraph's opening sentence goes, the "It" of the next one takes its subject."""
    subject, claim = main_subject(target.doc), target.claim
    opens_paragraph = target.text[: claim.start].rstrip(" ")[-1:] in ("", "\n", "\r")
    pronoun = re.compile(r" +(It|He|She|They)(?= )").match(target.text, claim.end)
    if not (subject and opens_paragraph and following and pronoun) or subject[-1].pos_ == "PRON":
        return
    name = target.doc[subject[0].i : subject[-1].i + 1].text
    if terms(name) <= index.postings.keys() and (pronoun[1] == "They") == (subject[-1].tag_ in ("NNS", "NNPS")):
        yield Change(*pronoun.span(1), name[0].upper() + name[1:])
