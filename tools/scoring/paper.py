"""TIGER's risk, as published: clipped cosines, K-hop propagation and soft-gated conflict."""

from collections.abc import Sequence
from itertools import islice

import networkx as nx
import numpy as np

from ...core.errors import ModelCallError
from ...core.records import Claim
from ...core.results import Finding, Judgement
from ...core.settings import Settings
from ..evidence.index import SourceIndex
from ..facts.graph import build_graph, neighbours_within
from .scorer import risk, settle_gaps, unchecked, without_evidence

# The paper ranks facts and has no threshold. A verdict needs one, on risk as a share of its maximum.
DEFAULT_THRESHOLD = 0.5
ROWS_AT_ONCE = 256


def compare(claimed: Sequence[np.ndarray], observed: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """sim(f, g) and conflict(f, g) for every pair, from unit vectors of subjects, predicates and objects."""
    subject, predicate, object_ = ((f @ g.T).clip(0, 1) for f, g in zip(claimed, observed, strict=True))
    return (subject + predicate + object_) / 3, (subject + predicate) / 2 * (1 - object_)


def propagate(local: np.ndarray, graph: nx.Graph, *, gamma: float, hops: int) -> np.ndarray:
    """s(f): the best of γ^d(f, f') · s₀(f') over f and its neighbours within K hops."""
    around = (neighbours_within(graph, fact, hops) for fact in range(len(local)))
    return np.array([(gamma**distances * local[facts]).max() for facts, distances in around])


class PaperScorer:
    def __init__(self, index: SourceIndex, settings: Settings) -> None:
        self._index, self._settings = index, settings
        self.threshold = settings.threshold or DEFAULT_THRESHOLD
        self.edit_threshold = max(settings.edit_threshold or 0, self.threshold)

    def judge(self, claims: Sequence[Claim]) -> list[Judgement]:
        readable = [claim for claim in claims if not claim.cause]
        try:
            judgements = iter(self._judge(readable))
        except ModelCallError as error:
            judgements = (unchecked(claim, str(error)) for claim in readable)
        return [
            unchecked(claim, claim.cause) if claim.cause else settle_gaps(claim, next(judgements), self._index.gap)
            for claim in claims
        ]

    def _judge(self, claims: list[Claim]) -> list[Judgement]:
        index, settings = self._index, self._settings
        triples = [triple for claim in claims for triple in claim.triples]
        if not triples or not index.triples:
            return [without_evidence(claim) for claim in claims]
        vectors = index.encoder.encode_triples(triples)
        best = []
        for at in range(0, len(triples), ROWS_AT_ONCE):
            similarity, conflicts = compare([slot[at : at + ROWS_AT_ONCE] for slot in vectors], index.triple_vectors)
            best.append((similarity.max(1), similarity.argmax(1), conflicts.max(1), conflicts.argmax(1)))
        local, nearest, conflict, rival = map(np.concatenate, zip(*best, strict=True))
        support = propagate(local, build_graph(triples), gamma=settings.gamma, hops=settings.hops)
        risks = risk(support, conflict, settings.conflict_weight)
        doubts = risks / (1 + settings.conflict_weight)
        contradicted = settings.conflict_weight * conflict > 1 - support
        findings = iter(
            Finding(
                **triple.model_dump(include={"subject", "predicate", "object"}),
                support=support[at],
                conflict=conflict[at],
                risk=risks[at],
                verdict="supported"
                if doubts[at] < self.threshold
                else "contradicted"
                if contradicted[at]
                else "unsupported",
                evidence=[
                    index.evidence(number) for number in dict.fromkeys(index.passage_of[[nearest[at], rival[at]]])
                ],
            )
            for at, triple in enumerate(triples)
        )
        closest = iter(index.passage_of[nearest].tolist())
        return [
            self._gather(
                claim, [next(findings) for _ in claim.triples], list(dict.fromkeys(islice(closest, len(claim.triples))))
            )
            for claim in claims
        ]

    def _gather(self, claim: Claim, findings: list[Finding], passages: list[int]) -> Judgement:
        marks = [
            part
            for triple, finding in zip(claim.triples, findings, strict=True)
            if finding.flagged
            for part in triple.parts
        ]
        doubt = max(finding.risk for finding in findings) / (1 + self._settings.conflict_weight)
        return Judgement(findings=findings, doubt=doubt, marks=sorted(set(marks)), passages=passages)
