import numpy as np
import pytest

from factrace.core.records import Triple
from factrace.tools.facts.graph import build_graph
from factrace.tools.scoring.paper import compare, propagate
from factrace.tools.scoring.scorer import risk


def at_cosines(*cosines):
    return np.array([[cosine, (1 - cosine**2) ** 0.5] for cosine in cosines])


def test_similarity_conflict_and_risk_match_the_formulas():
    claimed = [at_cosines(1)] * 3
    # Two observed facts: (σs, σp, σo) is (1, 0.8, 0.2) and (0.6, −0.5 clipped to 0, 0.9).
    observed = [at_cosines(1, 0.6), at_cosines(0.8, -0.5), at_cosines(0.2, 0.9)]
    similarity, conflict = compare(claimed, observed)
    np.testing.assert_allclose(similarity, [[2 / 3, 0.5]])
    np.testing.assert_allclose(conflict, [[0.9 * 0.8, 0.3 * 0.1]])
    assert risk(similarity.max(), conflict.max(), 1.5) == pytest.approx(1 / 3 + 1.08)


@pytest.mark.parametrize(
    ("hops", "expected"), [(0, [1, 0.1, 0.1, 0.6, 0.2]), (1, [1, 0.8, 0.48, 0.6, 0.2]), (2, [1, 0.8, 0.64, 0.6, 0.2])]
)
def test_support_decays_along_coreference_edges(hops, expected):
    chain = [["a"], ["a", "b"], ["b", "c"], ["c"], ["alone"]]
    graph = build_graph([Triple(subject="", predicate="", object="", entities=entities) for entities in chain])
    np.testing.assert_allclose(propagate(np.array([1, 0.1, 0.1, 0.6, 0.2]), graph, gamma=0.8, hops=hops), expected)


def test_the_real_encoder_counts_a_second_true_object_as_conflict(run, models):
    source = "The man wears a hat. The man wears a jacket."
    (fact,) = run("check", "The man wears a hat.", source, scorer="paper", conflict_weight=2).facts
    hat, jacket = models.encoder.encode(["a hat", "a jacket"])
    assert fact.support == pytest.approx(1, abs=0.01)
    assert fact.risk == pytest.approx(2 * (1 - hat @ jacket), abs=0.03)
