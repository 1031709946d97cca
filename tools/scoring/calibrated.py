"""The default scorer: routed evidence, the entailment model, exact comparisons and the fitted head."""

from collections.abc import Sequence

import numpy as np

from ...core.errors import ModelCallError
from ...core.records import Claim, Triple
from ...core.results import Evidence, Finding, Judgement, WordDoubt
from ...core.settings import Settings
from ..evidence.index import SourceIndex
from ..evidence.routing import Route
from ..facts.terms import terms
from ..models.pool import Models
from .conditions import find_dropped_condition
from .disputes import find_dispute
from .exact import is_near_copy
from .examine import Examination, examine, route_claims
from .features import within
from .head import Head
from .scorer import flag_with_cause, risk, settle_gaps, unchecked, uniform_findings, without_evidence

# Within a flagged claim, a word is marked if its doubt is this share of the worst word's.
MARK_SHARE = 0.3
# With this share of its words marked, the rest of a claim says nothing alone.
WHOLE_SHARE = 0.75
CERTAIN, FLAT_CONTRADICTION = 0.97, 0.99
VERBATIM_DOUBT = 0.01


class CalibratedScorer:
    def __init__(self, index: SourceIndex, models: Models, head: Head, settings: Settings) -> None:
        self._index, self._models, self._head = index, models, head
        self._conflict_weight = settings.conflict_weight
        self.threshold = settings.threshold or head.card.threshold
        self.edit_threshold = max(settings.edit_threshold or head.card.edit_threshold, self.threshold)
        self._judged: dict[str, Judgement] = {}

    def judge(self, claims: Sequence[Claim]) -> list[Judgement]:
        """Only claims that this scorer has not seen go to the models."""
        new = {claim.key: claim for claim in claims if claim.key not in self._judged}
        readable = [claim for claim in new.values() if not claim.cause]
        self._judged |= {key: unchecked(claim, claim.cause) for key, claim in new.items() if claim.cause}
        try:
            for claim, judgement in zip(readable, self._judge_with_citations(readable), strict=True):
                judgement = find_dispute(claim, judgement, self._index, self._models, self._conflict_weight)
                self._judged[claim.key] = settle_gaps(claim, judgement, self._index.gap)
        except ModelCallError as error:
            self._judged |= {claim.key: unchecked(claim, str(error)) for claim in readable}
        return [
            find_dropped_condition(claim, claims[max(0, at - 2) : at + 3], self._judged[claim.key], self._index)
            for at, claim in enumerate(claims)
        ]

    def _judge_with_citations(self, claims: list[Claim]) -> list[Judgement]:
        """A claim is held to the passages that it cites. If only others support it, the citation is what is wrong."""
        numbers = {source.id: number for number, source in enumerate(self._index.sources) if source.citable}
        limits = [
            [numbers[id_] for id_ in claim.cites if id_ in numbers] if claim.cites and numbers else None
            for claim in claims
        ]
        judgements = self._judge(claims, limits)
        doubted = [at for at, limit in enumerate(limits) if limit is not None and judgements[at].flagged]
        for at, wider in zip(doubted, self._judge([claims[at] for at in doubted], [None] * len(doubted)), strict=True):
            if not wider.flagged:
                judgements[at] = _miscited(claims[at], judgements[at], wider, exists=bool(limits[at]))
            elif not limits[at]:
                judgements[at] = wider
        for at, claim in enumerate(claims if numbers else []):
            absent = [id_ for id_ in claim.cites if id_ not in numbers]
            if absent and all(finding.verdict == "supported" for finding in judgements[at].findings):
                cause = f"it cites {', '.join(absent)}, which is not among the passages"
                judgements[at] = flag_with_cause(claim, judgements[at], cause)
        return judgements

    def _judge(self, claims: list[Claim], limits: Sequence[list[int] | None]) -> list[Judgement]:
        routes = route_claims(claims, self._index, limits)
        judgements = {at: found for at, claim in enumerate(claims) if (found := self._without_model(claim, routes[at]))}
        rest = [at for at in range(len(claims)) if at not in judgements]
        models = self._models
        examined = examine(
            [claims[at] for at in rest], [routes[at] for at in rest], self._index, models.parser, models.entailment
        )
        for at, result in zip(rest, examined, strict=True):
            failed = isinstance(result, ModelCallError)
            judgements[at] = unchecked(claims[at], str(result)) if failed else self._read(claims[at], result)
        return [judgements[at] for at in range(len(claims))]

    def _without_model(self, claim: Claim, route: Route) -> Judgement | None:
        if not route.passages:
            return without_evidence(claim)
        # A sentence that opens with a pronoun, or stands under a lead, can be copied and still be misplaced.
        passage = self._index.passages[route.passages[0]]
        if claim.topic or passage.lead or passage.text.rstrip(".").casefold() != claim.statement.rstrip(".").casefold():
            return None
        evidence = [self._index.evidence(route.passages[0])]
        findings = uniform_findings(
            claim, support=1 - VERBATIM_DOUBT, conflict=0, risk=VERBATIM_DOUBT, verdict="supported", evidence=evidence
        )
        return Judgement(findings=findings, doubt=VERBATIM_DOUBT, passages=route.passages)

    def _read(self, claim: Claim, examination: Examination) -> Judgement:
        offsets = examination.words.offsets
        doubt, doubts = self._head.doubts(examination.words)
        if (clashes := examination.words_with("figure_clash")).any():
            doubt, doubts = max(doubt, CERTAIN), np.where(clashes, CERTAIN, doubts)
        # The head leans on new words, and "only" or "before" is none.
        if examination.contradiction >= FLAT_CONTRADICTION and is_near_copy(
            claim.statement, examination.route, self._index
        ):
            doubt = max(doubt, self._head.card.threshold)
        owned = [within(offsets, triple.parts) for triple in claim.triples]
        owned = [own if own.any() else ~own for own in owned]
        # Words outside every fact, such as "and", can't carry the claim's doubt.
        shares = ((doubts + 1e-9) / (doubts[np.any(owned, 0)].max() + 1e-9)).clip(max=1)
        marked = (shares >= MARK_SHARE) & (doubt >= self.threshold)
        marked |= marked.mean() >= WHOLE_SHARE
        findings = []
        for triple, own in zip(claim.triples, owned, strict=True):
            flagged = marked[own].any()
            floor = self.threshold if flagged else 0
            lack = floor + (doubt - floor) * float(shares[own].max())
            opposed = _opposition(examination, own & marked)
            findings.append(
                Finding(
                    subject=triple.subject,
                    predicate=triple.predicate,
                    object=triple.object,
                    support=round(1 - lack, 4),
                    conflict=round(lack * opposed, 4),
                    risk=round(risk(1 - lack, lack * opposed, self._conflict_weight), 4),
                    verdict="supported" if not flagged else "contradicted" if opposed > 0.5 else "unsupported",
                    evidence=self._evidence(triple, examination.route),
                )
            )
        return Judgement(
            findings=findings,
            doubt=round(doubt, 4),
            words=[
                WordDoubt(int(start), int(end), round(float(each), 3))
                for (start, end), each in zip(offsets, doubts, strict=True)
            ],
            marks=_runs(offsets, marked),
            passages=examination.route.passages,
        )

    def _evidence(self, triple: Triple, route: Route) -> list[Evidence]:
        """Of the claim's passages, the one or two that hold most of this fact's words."""
        index = self._index
        wanted = dict.fromkeys(terms(triple.subject), 0.5) | dict.fromkeys(
            terms(f"{triple.predicate} {triple.object}"), 1.0
        )
        chosen: list[int] = []
        for _ in range(2):
            held = [
                sum(wanted[term] * index.weight(term) for term in sorted(wanted.keys() & index.terms[number]))
                for number in route.passages
            ]
            best = route.passages[int(np.argmax(held))]
            if not chosen or (max(held) > 0 and best not in chosen):
                chosen.append(best)
            wanted = {term: weight for term, weight in wanted.items() if term not in index.terms[best]}
        return [index.evidence(number) for number in chosen]


def _opposition(examination: Examination, marked: np.ndarray) -> float:
    """How far a lack of support for the marked words is contradiction, rather than silence."""
    if (marked & examination.words_with("figure_clash", "hours_differ", "field_differs", "quantity_has_rival")).any():
        return CERTAIN
    # An empty field is unknown, however the entailment model reads the word "unknown".
    if (marked & examination.words_with("field_unknown", "field_unknown_denied")).any():
        return 0.0
    return examination.contradiction / max(examination.contradiction + examination.neutral, 1e-9)


def _runs(offsets: np.ndarray, marked: np.ndarray) -> list[tuple[int, int]]:
    """Stretches of marked words, bridging a single unmarked word."""
    runs: list[list[int]] = []
    for at in np.flatnonzero(marked).tolist():
        if runs and at - runs[-1][1] <= 2:
            runs[-1][1] = at
        else:
            runs.append([at, at])
    return [(int(offsets[first, 0]), int(offsets[last, 1])) for first, last in runs]


def _miscited(claim: Claim, cited: Judgement, wider: Judgement, *, exists: bool) -> Judgement:
    findings, fault = [], "does not support it" if exists else "is not among the passages"
    for narrow, wide in zip(cited.findings, wider.findings, strict=True):
        elsewhere = ", ".join(dict.fromkeys(evidence.source for evidence in wide.evidence))
        cause = f"it cites {', '.join(claim.cites)}, which {fault}; its closest evidence is in {elsewhere}"
        update = {"cause": cause, "evidence": narrow.evidence[:1] + wide.evidence}
        findings.append(narrow.model_copy(update=update) if narrow.flagged else narrow)
    return cited.model_copy(update={"findings": findings})
