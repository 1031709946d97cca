"""What the head sees of each word: the entailment model's states, and cues that any model can supply."""

import math
from dataclasses import dataclass

import numpy as np
from spacy.tokens import Doc, Token

from ...core.records import Claim
from ..evidence.index import SourceIndex
from ..evidence.routing import Route
from ..facts.terms import stems, terms
from ..models.entailment import Reading
from .exact import OUTCOMES, Comparison

_PARTS_OF_SPEECH = ("NOUN", "PROPN", "VERB", "ADJ", "ADV", "NUM", "PRON")
# Exact comparisons are rare but telling, and a larger input lets the head learn them sooner.
OUTCOME_SCALE = 3
LIKENESS_CUES = slice(0, 3)
"""These cues are on one model's scale, so the portable head leaves them out."""


@dataclass(frozen=True)
class Words:
    offsets: np.ndarray
    states: np.ndarray
    cues: np.ndarray


def describe_words(
    claim: Claim, doc: Doc, route: Route, reading: Reading, comparisons: list[Comparison], index: SourceIndex
) -> Words:
    words = [token for token in doc if not (token.is_punct or token.is_space)] or list(doc)
    offsets = np.array([(word.idx, word.idx + len(word)) for word in words])
    shares = (offsets[:, :1] < reading.offsets[:, 1]) & (reading.offsets[:, 0] < offsets[:, 1:])
    likeness = np.where(shares[:, :, None], reading.likeness, 1.0).min(1)

    novelty = np.array([_novelty(word, route, index) for word in words], dtype=float)
    outcomes = np.zeros((len(words), len(OUTCOMES)))
    for start, end, outcome in comparisons:
        outcomes[within(offsets, [(start, end)]), OUTCOMES.index(outcome)] = 1
    # "Nine" for "9" is no new word.
    novelty[outcomes[:, :2].any(1), 1:] = 0
    phrases = _known_phrases(words, index)
    content = max(novelty[:, 0].sum(), 1)
    whole = [
        *reading.probabilities,
        *np.log(reading.probabilities.clip(1e-4)) / 4,
        *novelty[:, 1:].sum(0) / content,
        math.log1p(novelty[:, 3].sum()),
        *phrases.mean(0),
        max(route.closeness),
        route.closeness[0],
        index.passages[route.passages[0]].field is not None,
    ]
    grammar = [[*(word.pos_ == name for name in _PARTS_OF_SPEECH), bool(word.ent_type_)] for word in words]
    cues = [
        likeness,
        novelty,
        phrases,
        OUTCOME_SCALE * outcomes,
        grammar,
        _graph_cues(claim, offsets, index),
        [whole] * len(words),
    ]
    return Words(
        offsets=offsets,
        states=np.array(
            [reading.states[row].mean(0, dtype=np.float32) if row.any() else reading.states[0] * 0 for row in shares],
            dtype=np.float16,
        ),
        cues=np.hstack(cues).astype(np.float32),
    )


def _novelty(word: Token, route: Route, index: SourceIndex) -> list[bool]:
    """Whether it carries content, and is missing from the best passage, the premise and the sources; a new name."""
    own = terms(word.text)
    known = own | terms(word.lemma_)
    if not own:
        return [False] * 5
    holding = [bool(known & index.terms[number]) for number in route.passages]
    absent = not any(term in index.postings for term in known)
    return [True, not holding[0], not any(holding), absent, absent and word.text[0].isupper() and word.i > 0]


def _known_phrases(words: list[Token], index: SourceIndex) -> np.ndarray:
    """Whether each word stands in a run of two, and of three, that the sources have too."""
    owned = [(number, stem) for number, word in enumerate(words) for stem in stems(word.text)]
    known = np.zeros((len(words), 2))
    for column, size in enumerate((2, 3)):
        for at in range(len(owned) - size + 1):
            numbers, phrase = zip(*owned[at : at + size], strict=True)
            if phrase in index.phrases:
                known[list(numbers), column] = 1
    return known


def _graph_cues(claim: Claim, offsets: np.ndarray, index: SourceIndex) -> np.ndarray:
    """For a word's fact: the share of its entities in the observation graph, and of its terms in one passage."""
    cues = np.ones((len(offsets), 2))
    for triple in claim.triples:
        wanted = terms(f"{triple.subject} {triple.predicate} {triple.object}")
        held = [index.postings[term] for term in wanted if term in index.postings]
        together = np.bincount(np.concatenate(held)).max() / len(wanted) if held else float(not wanted)
        linked = np.mean([entity in index.graph for entity in triple.entities] or [1])
        inside = within(offsets, triple.parts)
        cues[inside] = np.minimum(cues[inside], np.array([linked, together]))
    return cues


def within(offsets: np.ndarray, parts: list[tuple[int, int]]) -> np.ndarray:
    """Which words overlap any of the parts."""
    inside = np.zeros(len(offsets), dtype=bool)
    for start, end in parts:
        inside |= (offsets[:, 0] < end) & (start < offsets[:, 1])
    return inside
