"""Which facts a round repairs: the ⌈αN⌉ riskiest."""

import math
from collections.abc import Callable, Sequence

from ...core.results import Judgement


def choose_facts(
    judgements: Sequence[Judgement], eligible: Callable[[int, int], bool], *, alpha: float, at_least: int
) -> list[tuple[int, int]]:
    """Each as (claim number, fact number), riskiest first."""
    facts = [(claim, fact) for claim, judgement in enumerate(judgements) for fact in range(len(judgement.findings))]
    budget = max(at_least, math.ceil(round(alpha * len(facts), 9)))
    ranked = sorted((fact for fact in facts if eligible(*fact)), key=lambda at: -judgements[at[0]].findings[at[1]].risk)
    return ranked[:budget]
