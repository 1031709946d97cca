"""Choosing the passages that a claim is judged by."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from ...core.records import Claim, Passage
from ..facts.terms import stems, terms
from ..facts.triples import PRONOUNS
from ..facts.weekdays import find_days
from .index import SourceIndex

CANDIDATES = 200
"""In a longer source, only this many passages, the best by words and entities, are compared by meaning."""
BASE_WORDS, WORDS_PER_CLAIM_WORD, MAX_WORDS = 60, 3, 180
WEAK_SHARE = 0.33


@dataclass(frozen=True)
class Route:
    passages: list[int]
    """Best first."""
    closeness: list[float]
    """Each one's cosine to the claim."""
    premise: str


def route_text(text: str, index: SourceIndex, *, words: int) -> Route:
    """Up to `words` of the passages that bear on any text, such as a prompt."""
    claim = Claim(start=0, end=0, statement=text, pieces=[])
    return route(claim, index.encoder.encode([text])[0], index, words=words)


def route(
    claim: Claim, vector: np.ndarray, index: SourceIndex, *, sources: Collection[int] | None = None, words: int = 0
) -> Route:
    """Pick passages one by one, each for its relevance and for the claim's words that it newly covers."""
    wanted = terms(claim.statement) | {term for run in find_days(claim.statement) for term in terms(" ".join(run.days))}
    weights = {term: 0.3 * index.weight(term) for term in sorted(terms(claim.topic))}
    weights |= {term: index.weight(term) for term in sorted(wanted)}
    total = sum(weights.values()) or 1.0
    weights = {term: weight / total for term, weight in weights.items() if term in index.postings}

    relevance = np.zeros(len(index.passages))
    for term, weight in weights.items():
        relevance[index.postings[term]] += weight
    for entity in sorted({entity for triple in claim.triples for entity in triple.entities}):
        if len(linked := index.mentioning(entity)):
            relevance[linked] += 0.1 / len(linked)
    eligible = np.isin(index.source_of, list(sources)) if sources is not None else np.ones(len(relevance), dtype=bool)
    for table in index.tables if not words else []:
        eligible[table.other_rows(set(stems(f"{claim.statement} {claim.topic}")))] = False
    allowed = np.flatnonzero(eligible)
    candidates = allowed[np.argsort(-relevance[allowed], kind="stable")[:CANDIDATES]].tolist()
    if not candidates:
        return Route([], [], "")
    closeness = index.vectors(candidates) @ vector
    merit = 0.5 * relevance[candidates] + 0.6 * closeness
    holds = np.array([[term in index.terms[number] for term in weights] for number in candidates], dtype=float)
    uncovered = np.array(list(weights.values()))
    sizes = np.array([_size(index.passages[number]) for number in candidates])
    wordings = np.array([hash((index.passages[number].lead, index.passages[number].text)) for number in candidates])

    room = words or min(MAX_WORDS, BASE_WORDS + WORDS_PER_CLAIM_WORD * len(claim.statement.split()))
    chosen: list[int] = []
    open_ = np.ones(len(candidates), dtype=bool)
    while open_.any():
        gain = holds @ uncovered
        best = int(np.argmax(np.where(open_, merit + 1.5 * gain, -np.inf)))
        # Weak passages that cover nothing new only cost time and distract.
        if len(chosen) >= 2 and gain[best] == 0 and merit[best] < WEAK_SHARE * merit[chosen[0]]:
            break
        for at in [best, *_antecedent(candidates, best, index)]:
            if open_[at] and (not chosen or sizes[at] <= room):
                chosen.append(at)
                open_[at], room, uncovered = False, room - sizes[at], uncovered * (1 - holds[at])
        open_ &= (sizes <= room) & (wordings != wordings[best])
    numbers = [candidates[at] for at in chosen]
    return Route(numbers, [float(closeness[at]) for at in chosen], write_premise(numbers, index))


def write_premise(numbers: Sequence[int], index: SourceIndex) -> str:
    """Passages in their sources' order, with each lead said once."""
    parts, lead = [], ""
    for number in sorted(numbers):
        passage = index.passages[number]
        if passage.lead and passage.lead != lead and not (parts and parts[-1].startswith(passage.lead)):
            owner, _, group = passage.lead.partition(", ")
            parts.append(f"{group if group and lead.startswith(owner) else passage.lead}:")
        parts.append(passage.text if not passage.text[-1].isalnum() else f"{passage.text}.")
        lead = passage.lead
    return " ".join(parts)


def _size(passage: Passage) -> int:
    """About its words, with more for figures and symbols, which take more tokens."""
    return (
        max(len(passage.text.split()), len(passage.text) // 7)
        + sum(map(str.isdigit, passage.text)) // 4
        + bool(passage.label)
    )


def _antecedent(candidates: list[int], at: int, index: SourceIndex) -> list[int]:
    """For a passage that opens with a pronoun, the nearest earlier one that does not."""
    number = candidates[at]
    for earlier in range(number, max(-1, number - 5), -1):
        if (
            index.source_of[earlier] == index.source_of[number]
            and index.passages[earlier].text.split()[0].lower() not in PRONOUNS
        ):
            return [candidates.index(earlier)] if earlier != number and earlier in candidates else []
    return []
