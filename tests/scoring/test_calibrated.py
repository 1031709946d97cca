"""The default scorer, with the real models."""

import pytest

from factrace.core.errors import ModelLoadError
from factrace.core.settings import load_settings
from factrace.runs.runner import Runner
from factrace.tools.scoring.head import SHIPPED, choose_head

STAFF = [
    {"name": "Ada Quinn", "team": "Sales", "salary": 52000, "remote": True, "parking": None},
    {"name": "Bo Lind", "team": "Legal", "salary": 61000, "remote": False, "parking": True},
]
SHOP = {"name": "Fig Deli", "hours": {"Monday": "9:0-17:0", "Tuesday": "9:0-17:0", "Saturday": "10:0-14:0"}}


def flagged_text(result):
    return " ".join(result.text[span.start : span.end] for span in result.spans)


@pytest.mark.parametrize(
    ("sentence", "wrong"),
    [
        ("The reptile house holds 180 animals.", "180"),
        ("The zoo allows dogs.", "allows"),
        ("The heating system raised energy use by 22 percent.", "raised"),
        ("Sam Whitfield, who has a doctorate in zoology, said the system cut energy use.", "doctorate"),
    ],
)
def test_an_error_is_flagged_and_its_neighbour_is_not(sentence, wrong, run):
    result = run("check", f"🎉 Children under five get in free. {sentence}")
    assert result.status == "flagged"
    assert wrong in flagged_text(result)
    assert "Children" not in flagged_text(result)


@pytest.mark.parametrize(
    "draft",
    ["A Bristol studio designed the building.", "The reptile house opened on June 2, 2019.", "Dogs are banned."],
)
def test_a_paraphrase_is_grounded(draft, run):
    result = run("check", draft)
    assert (result.status, result.spans) == ("grounded", [])
    assert result.score < 0.4


def test_every_verdict_points_at_its_evidence(run, zoo):
    result = run("check", "The reptile house holds 180 animals. Dogs are banned.")
    evidence = [fact.evidence[0] for fact in result.facts]
    assert all(zoo[each.start : each.end] == each.text for each in evidence)
    assert any("140" in each.text for each in result.facts[0].evidence)


def test_risk_follows_the_formula(run):
    (fact,) = run("check", "The zoo allows dogs.", conflict_weight=2).facts
    assert fact.verdict == "contradicted"
    assert fact.risk == pytest.approx(1 - fact.support + 2 * fact.conflict, abs=1e-3)


def test_a_value_from_another_row_is_not_support(run):
    assert run("check", "Ada Quinn earns 61000.", STAFF).status == "flagged"
    assert run("check", "Bo Lind earns 61000.", STAFF).status == "grounded"


def test_an_empty_field_supports_nothing_and_contradicts_nothing(run):
    assert [fact.verdict for fact in run("check", "Ada Quinn has parking.", STAFF).facts] == ["unsupported"]


def test_opening_hours_are_compared_day_by_day(run):
    assert run("check", "Fig Deli is open from 10 am to 2 pm on Saturday.", SHOP).status == "grounded"
    assert run("check", "Fig Deli is open from 9 am to 5 pm on Saturday.", SHOP).status == "flagged"


def test_the_question_is_never_evidence(run):
    result = run("check", "A flood damaged the reptile house.", question="Why did a flood damage the reptile house?")
    assert result.status == "flagged"


def test_a_wrong_citation_is_flagged_and_not_edited(run):
    passages = [
        {"id": "a1", "text": "Returns are accepted for 30 days."},
        {"id": "b2", "text": "Gift cards never expire."},
    ]
    assert run("check", "Gift cards do not expire [b2].", passages=passages).status == "grounded"
    result = run("refine", "Gift cards do not expire [a1].", passages=passages)
    assert (result.status, result.edits) == ("flagged", [])
    assert "b2" in result.facts[0].cause


def test_a_citation_of_no_passage_is_flagged_beside_a_good_one(run):
    result = run("refine", "Gift cards do not expire [1][3].", passages=["Gift cards never expire.", "We ship daily."])
    assert (result.status, result.edits) == ("flagged", [])
    assert result.facts[0].cause == "it cites 3, which is not among the passages"


@pytest.mark.parametrize(
    ("source", "draft", "dropped"),
    [
        ("Shipping costs are refunded only if the item is faulty.", "Shipping costs are refunded.", True),
        ("Unless you cancel, the plan renews each month.", "The plan renews each month.", True),
        ("Guests may bring dogs as long as they are leashed.", "Guests may bring dogs.", True),
        ("Guests may bring dogs as long as they are leashed.", "Guests may bring leashed dogs.", False),
        ("Guests may bring dogs as long as they are leashed.", "Guests may bring dogs. Dogs must be leashed.", False),
        ("The shop opens daily, and it delivers only if you pay first.", "The shop opens daily.", False),
        ("Adult snakes grow as long as six metres.", "Adult snakes grow.", False),
    ],
)
def test_a_dropped_condition_is_flagged_and_not_edited(source, draft, dropped, run):
    result = run("refine", draft, source)
    assert any("condition" in (fact.cause or "") for fact in result.facts) == dropped
    assert not dropped or (result.status, result.text) == ("flagged", draft)


def test_an_empty_retrieval_supports_nothing(run):
    result = run("check", "Gift cards never expire. Refunds take a week.", passages=[])
    assert [fact.verdict for fact in result.facts] == ["unsupported", "unsupported"]


@pytest.mark.parametrize("claimed", [20, 25, 90])
def test_sources_that_disagree_are_both_shown_and_nothing_is_edited(claimed, run):
    result = run("refine", f"The fee is {claimed} euros.", passages=["The fee is 20 euros.", "The fee is 25 euros."])
    assert (result.status, result.edits) == ("flagged", [])
    assert {evidence.source for evidence in result.facts[0].evidence} == {"1", "2"}


def test_sources_about_different_things_do_not_disagree(run):
    passages = ["The basic fee is 20 euros.", "The premium fee is 25 euros."]
    assert run("check", "The basic fee is 20 euros.", passages=passages).status == "grounded"


def test_the_threshold_trades_misses_for_false_alarms(run):
    draft = "Dogs are banned, and the youngest children don't pay."
    score = run("check", draft).score
    assert run("check", draft, threshold=score / 2).status == "flagged"
    assert run("check", draft, threshold=(1 + score) / 2).status == "grounded"


def test_another_entailment_model_gets_the_portable_head(make_job):
    runner = Runner(load_settings(entailment_model="cross-encoder/nli-deberta-v3-base"))
    assert runner.bench.head.card.state_size == 0
    assert runner.run("check", make_job("The reptile house holds 180 animals.")).status == "flagged"
    assert runner.run("check", make_job("The reptile house holds 140 animals.")).status == "grounded"


def test_a_head_is_never_read_with_another_model(models):
    assert choose_head(models.entailment.fingerprint, None).card.state_size > 0
    with pytest.raises(ModelLoadError, match="another entailment model"):
        choose_head("other", SHIPPED / "default.safetensors")
