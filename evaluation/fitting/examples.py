"""Labelled rows as the head's training examples."""

from dataclasses import dataclass

import numpy as np

from ...core.errors import ModelCallError
from ...core.records import Claim, Span
from ...tools.evidence.index import SourceIndex
from ...tools.facts.claims import find_claims
from ...tools.models.pool import Models
from ...tools.scoring.examine import examine, route_claims
from ...tools.scoring.features import Words
from ..datasets import Labelled


@dataclass(frozen=True)
class Example:
    """One draft."""

    claims: list[Words]
    faulty: bool
    marked: list[np.ndarray] | None
    """For each claim, which words are errors. None where only the draft as a whole has a label."""
    source: str
    """Drafts of one source are held out together."""


def make_example(row: Labelled, index: SourceIndex, models: Models) -> Example | None:
    job = row.job
    claims = [claim for claim in find_claims(row.draft, models.parser, question=job.question) if not claim.cause]
    if not claims or not index.passages:
        return None
    examined = examine(claims, route_claims(claims, index), index, models.parser, models.entailment)
    usable = [
        (claim, result.words)
        for claim, result in zip(claims, examined, strict=True)
        if not isinstance(result, ModelCallError)
    ]
    if not usable:
        return None
    spans = row.errors
    marked = None if spans is None else [_mark(claim, words, spans) for claim, words in usable]
    if marked is not None and row.hallucinated and not any(mask.any() for mask in marked):
        marked = None
    return Example([words for _, words in usable], row.hallucinated, marked, row.source_key)


def _mark(claim: Claim, words: Words, spans: list[Span]) -> np.ndarray:
    places = [claim.locate(int(start), int(end)) for start, end in words.offsets]
    return np.array([place is not None and any(map(place.overlaps, spans)) for place in places])
