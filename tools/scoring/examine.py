"""From claims to word features: the steps that scoring and fitting share."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from ...core.errors import ModelCallError
from ...core.records import Claim
from ..evidence.index import SourceIndex
from ..evidence.routing import Route, route
from ..models.entailment import Entailment
from ..models.parser import Parser
from .exact import Comparison, compare_exactly
from .features import Words, describe_words, within


@dataclass(frozen=True)
class Examination:
    route: Route
    words: Words
    comparisons: list[Comparison]
    entailment: float
    neutral: float
    contradiction: float

    def words_with(self, *outcomes: str) -> np.ndarray:
        """Which words an exact comparison gave one of these outcomes."""
        return within(
            self.words.offsets, [(start, end) for start, end, outcome in self.comparisons if outcome in outcomes]
        )


def route_claims(
    claims: Sequence[Claim], index: SourceIndex, sources: Sequence[Collection[int] | None] | None = None
) -> list[Route]:
    """`sources` limits each claim's evidence to some of the sources, by number."""
    vectors = index.encoder.encode([claim.statement for claim in claims])
    limits = sources or [None] * len(claims)
    return [
        route(claim, vector, index, sources=limit) for claim, vector, limit in zip(claims, vectors, limits, strict=True)
    ]


def examine(
    claims: Sequence[Claim], routes: Sequence[Route], index: SourceIndex, parser: Parser, entailment: Entailment
) -> list[Examination | ModelCallError]:
    statements = [claim.statement for claim in claims]
    readings = entailment.read(
        [(found.premise, statement) for found, statement in zip(routes, statements, strict=True)]
    )
    results: list[Examination | ModelCallError] = []
    for claim, doc, found, reading in zip(claims, parser.parse(statements), routes, readings, strict=True):
        if isinstance(reading, ModelCallError):
            results.append(reading)
            continue
        comparisons = compare_exactly(doc, found, index)
        words = describe_words(claim, doc, found, reading, comparisons, index)
        results.append(Examination(found, words, comparisons, *map(float, reading.probabilities)))
    return results
