"""TIGER's Theorem 3.1: its constants as saved runs show them, and the bound that they give."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..core.results import Finding
from ..tools.facts.terms import terms


class Round(NamedTuple):
    """The terms of one round's change in total risk."""

    before: float
    after: float
    selected: float
    """The risk of the facts chosen for repair."""
    repaired: float
    """The risk of what stands in their place afterwards."""
    extraction_loss: float
    """The change in risk within sentences that nobody changed."""

    @property
    def side_effects(self) -> float:
        """Δ⁺: whatever rise the other terms leave unexplained."""
        return max(0.0, self.after - (self.before - self.selected + self.repaired + self.extraction_loss))


def bound(initial: float, rounds: int, *, alpha: float, epsilon: float, beta: float, xi: float) -> float:
    """(1 − αε)^T R₀ + (β + ξ) / (αε)"""
    return (1 - alpha * epsilon) ** rounds * initial + (beta + xi) / (alpha * epsilon)


def summarise(runs: Sequence[Sequence[Round]], *, alpha: float, rounds: int) -> dict[str, Any]:
    """Over runs with at least one round. One that stopped early keeps its last risk."""
    steps = [step for run in runs for step in run]
    epsilon = 1 - sum(step.repaired for step in steps) / max(sum(step.selected for step in steps), 1e-9)
    constants = {
        "alpha": alpha,
        "epsilon": epsilon,
        "beta": float(np.mean([step.side_effects for step in steps])),
        "xi": max(0.0, float(np.mean([step.extraction_loss for step in steps]))),
    }
    curves = [[run[0].before, *(run[min(at, len(run) - 1)].after for at in range(rounds))] for run in runs]
    mean = np.mean(curves, axis=0).tolist()
    return constants | {
        "runs": len(runs),
        "mean_risk": mean,
        "bound": [bound(mean[0], at, **constants) for at in range(rounds + 1)] if epsilon > 0 else None,
        "rounds_without_progress": float(np.mean([step.repaired >= step.selected - 1e-9 for step in steps])),
        "rounds_under_budget": float(np.mean([step.selected < alpha * step.before for step in steps])),
        "rounds_where_risk_rose": float(np.mean([step.after > step.before + 1e-9 for step in steps])),
        "runs_stopped_early": float(np.mean([len(run) < rounds for run in runs])),
    }


def read_rounds(steps: Sequence[dict[str, Any]]) -> list[Round]:
    """From a saved run's steps."""
    rounds: list[Round] = []
    state: dict[str, Any] = {}
    earlier = None
    for step in steps:
        state = state | step["changes"]
        if step["node"] == "select":
            earlier = state
        elif step["node"] == "score" and earlier:
            rounds.append(_decompose(_facts(earlier), _facts(state), {tuple(pair) for pair in earlier["selected"]}))
    return rounds


class _Seen(NamedTuple):
    place: tuple[int, int]
    statement: str
    finding: Finding


def _facts(state: dict[str, Any]) -> list[_Seen]:
    return [
        _Seen((number, at), claim["statement"], Finding.model_validate(finding))
        for number, (claim, judgement) in enumerate(zip(state["claims"], state["judgements"], strict=True))
        for at, finding in enumerate(judgement["findings"])
    ]


def _decompose(before: list[_Seen], after: list[_Seen], selected: set[tuple[int, ...]]) -> Round:
    """Facts have no identity across rounds, so a chosen fact's successor is a new one that shares half of its words."""
    chosen = [fact for fact in before if fact.place in selected]
    others = [fact for fact in before if fact.place not in selected]
    repaired = extraction_loss = 0.0
    for fact in after:
        own = terms(fact.finding.wording)
        if twin := next((other for other in others if other.finding.wording == fact.finding.wording), None):
            others.remove(twin)
            extraction_loss += (fact.finding.risk - twin.finding.risk) * (twin.statement == fact.statement)
        elif any(2 * len(own & terms(old.finding.wording)) >= len(own) for old in chosen):
            repaired += fact.finding.risk
    totals = (sum(fact.finding.risk for fact in facts) for facts in (before, after, chosen))
    return Round(next(totals), next(totals), next(totals), repaired, extraction_loss)
