import pytest
from hypothesis import given
from hypothesis import strategies as st

from factrace.agents.repairer import as_edits
from factrace.core.results import Finding, Judgement
from factrace.tools.editing.budget import choose_facts
from factrace.tools.editing.constituents import optional_constituents
from factrace.tools.editing.splice import Change, apply_changes, diff, place_change, remove_claim
from factrace.tools.facts.claims import find_claims


def change(draft, old, new, parser):
    (claim,) = find_claims(draft, parser)
    start = claim.statement.index(old)
    placed = place_change(draft, claim, Change(start, start + len(old), new))
    return placed and apply_changes(draft, [placed])


@pytest.mark.parametrize(
    ("draft", "old", "new", "expected"),
    [
        ("- It cost **9** euros [1].\r\n", "9", "4", "- It cost **4** euros [1].\r\n"),
        ("It cost **9** million.", "9 million", "4 billion", "It cost **4 billion**."),
        ("It is a **tall** tower.", "tall ", "", "It is a tower."),
        ("It sells tea and **cake**.", " and cake", "", "It sells tea."),
        ("It sells tea and [cake](http://a.b).", " and cake", "", "It sells tea."),
        ("It took 9 [2] days.", "9 days", "two weeks", "It took two weeks [2]."),
        ("It sells tea [1] and cake [2][3].", " and cake", "", "It sells tea [1]."),
        ("It sells tea and cake [2].", " and cake", "", "It sells tea [2]."),
        ("In May, the shop closed.", "In May, ", "", "The shop closed."),
        ("It runs `make all` daily.", "make all", "make", None),
        ("It is at https://a.org today.", "the link", "home", None),
    ],
)
def test_a_change_keeps_the_markup_and_never_touches_code_or_urls(draft, old, new, expected, parser):
    assert change(draft, old, new, parser) == expected


@pytest.mark.parametrize(
    ("draft", "expected"),
    [
        ("It is red. It is gone. It is old.", "It is red. It is old."),
        ("It is red. It is gone [1].\n", "It is red.\n"),
        ("- It is red.\r\n- It is gone.\r\n- It is old.\r\n", "- It is red.\r\n- It is old.\r\n"),
        ("It is red.\n\nIt is gone.\n\nIt is old.", "It is red.\n\nIt is old."),
        ("1. It is red.\n2. It is gone.\n", "1. It is red.\n"),
        ("| A | B |\n|-|-|\n| x | gone |\n", "| A | B |\n|-|-|\n| x |  |\n"),
        ("| A | B |\n|-|-|\n| gone | y |\n| x | y |\n", "| A | B |\n|-|-|\n| x | y |\n"),
    ],
)
def test_a_removed_claim_takes_its_own_spacing_along(draft, expected, parser):
    claim = next(claim for claim in find_claims(draft, parser) if "gone" in claim.statement)
    assert apply_changes(draft, [remove_claim(draft, claim)]) == expected


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Ann Lee, a former pilot, said the work was done.", "Ann Lee said the work was done."),
        ("The shop sells tea, coffee and cake.", "The shop sells tea and coffee."),
        ("The shop sells tea, coffee, and cake.", "The shop sells tea and cake."),
        ("The shop sells tea, coffee and cake.", "The shop sells coffee and cake."),
        ("She bought an old car.", "She bought a car."),
        ("The firm hired ten people and opened an office.", "The firm opened an office."),
        ("The firm closed the plant in March.", "The firm closed the plant."),
    ],
)
def test_cuts_leave_a_grammatical_sentence(sentence, expected, parser):
    assert expected in [apply_changes(sentence, [cut]) for cut in optional_constituents(parser.parse([sentence])[0])]


def test_a_condition_or_a_negation_is_never_cut(parser):
    sentence = "You do not get a refund if the seal is broken."
    for cut in optional_constituents(parser.parse([sentence])[0]):
        assert {"not", "if"} <= set(apply_changes(sentence, [cut]).split())


@given(st.text("ab é🎉.\r\n1", max_size=30), st.text("ab é🎉.\r\n1", max_size=30))
def test_a_diff_s_edits_applied_in_order_give_the_new_text(text, wanted):
    for edit in as_edits(text, diff(text, wanted), round=1):
        assert text[edit.start : edit.end] == edit.before
        text = edit.apply(text)
    assert text == wanted


@pytest.mark.parametrize(("count", "at_least", "budget"), [(30, 3, 6), (31, 3, 7), (5, 3, 3), (5, 1, 1), (15, 1, 3)])
def test_the_budget_takes_the_riskiest(count, at_least, budget):
    blank = {"subject": "", "predicate": "", "object": "", "support": 0, "conflict": 0, "verdict": "unsupported"}
    judgements = [Judgement(findings=[Finding(risk=number, **blank)], doubt=1) for number in range(count)]
    chosen = choose_facts(judgements, lambda claim, _: claim != count - 1, alpha=0.2, at_least=at_least)
    assert [claim for claim, _ in chosen] == list(range(count - 2, count - 2 - budget, -1))
