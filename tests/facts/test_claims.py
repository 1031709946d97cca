import pytest
from hypothesis import given
from hypothesis import strategies as st

from factrace.tools.facts.claims import find_claims
from factrace.tools.facts.graph import build_graph, neighbours_within


def statements(draft, parser, **options):
    return [claim.statement for claim in find_claims(draft, parser, **options)]


def triples(draft, parser):
    return [triple for claim in find_claims(draft, parser) for triple in claim.triples]


@pytest.mark.parametrize(
    "draft",
    [
        "Sure! Here is a short summary:",
        "Hello! Let me know if you need anything else.",
        "## Opening hours",
        "**Key points**",
        "I don't know. The passages do not mention the price.",
        "I'm sorry, but the provided text doesn't say who built it. Is there anything else?",
        "```python\nprint('The moon is cheese.')\n```",
        "https://example.org/a_b",
        "",
    ],
)
def test_chat_headings_refusals_and_code_are_not_claims(draft, parser):
    assert statements(draft, parser) == []


@pytest.mark.parametrize(
    ("draft", "expected"),
    [
        (
            "Dr. J. Smith joined in Jan. 2020. It cost $4.2 million.",
            ["Dr. J. Smith joined in Jan. 2020.", "It cost $4.2 million."],
        ),
        ("1. **Cost:** **9** euros [1]\r\n2. _Open_ daily", ["Cost: 9 euros", "Open daily"]),
        ("The ferry leaves from the\nnorth pier.", ["The ferry leaves from the north pier."]),
        ("Owner: Ann Lee\nTown: Leeds", ["Owner: Ann Lee", "Town: Leeds"]),
        ("14.", ["14."]),
        ("**Total: 500**", ["Total: 500"]),
        ("```markdown\nThe tower is blue.\n```", ["The tower is blue."]),
        ("Thank you for your payment of $500.", ["Thank you for your payment of $500."]),
        ("No information was leaked.", ["No information was leaked."]),
        ("The dam failed for two reasons:", ["The dam failed for two reasons:"]),
        ("## Profit rose 40%", ["Profit rose 40%"]),
        ("    The tower is blue.", ["The tower is blue."]),
        ("The text does not give the price, but the shop closed in May.", ["the shop closed in May."]),
        ("See [the guide](https://example.org) first.", ["See the guide first."]),
        ("The shop does not sell:\n- milk", ["The shop does not sell: milk"]),
        ("| Plan | Price |\n|---|---|\n| Pro | $5 |", ["Pro", "Pro, Price: $5"]),
        ("Tom Jones is the chair. He left in 2020.", ["Tom Jones is the chair.", "Tom Jones left in 2020."]),
    ],
)
def test_statements_read_alone(draft, expected, parser):
    assert statements(draft, parser) == expected


@pytest.mark.parametrize(
    ("question", "answer", "expected"),
    [
        ("Who designed the tower?", "Ann Lee.", "Ann Lee designed the tower."),
        ("Which city is the firm from?", "Oslo", "The firm is from Oslo."),
        ("Where is the studio?", "Leeds", "The studio is in Leeds."),
        ("Who designed the tower?", "**Ann Lee**", "Ann Lee designed the tower."),
        ("How many people died?", "12.", "12 people died."),
        ("Does the zoo allow dogs?", "No.", "the zoo does not allow dogs."),
    ],
)
def test_a_short_answer_is_read_with_its_question(question, answer, expected, parser):
    assert statements(answer, parser, question=question) == [expected]


def test_negation_quantities_and_attributes_survive(parser):
    first, second = triples("The old ferry does not carry 40 red cars or a truck.", parser)
    assert (first.subject, first.predicate, first.object) == ("The old ferry", "does not carry", "40 red cars")
    assert second.object == "a truck"


def test_citations_stay_with_their_sentence(parser):
    draft = "Refunds take a week. [1][3] According to passage 2, shipping is free. Returns cost nothing [faq-7]."
    claims = find_claims(draft, parser, citable=["faq-7"])
    assert [claim.cites for claim in claims] == [["1", "3"], ["2"], ["faq-7"]]
    assert claims[1].statement == "shipping is free."


def test_facts_about_one_thing_corefer(parser):
    graph = build_graph(
        triples("The tower is old. Rain fell. It has a clock.\n\nThe tower has a bell. It leans.", parser)
    )
    facts, distances = neighbours_within(graph, 0, hops=1)
    assert dict(zip(facts, distances, strict=True)) == {0: 0, 3: 1, 4: 1}


def test_a_sentence_too_long_for_the_model_comes_in_parts_with_nothing_lost(parser):
    draft = "The list has " + ", ".join(f"part {number}" for number in range(200)) + "."
    assert " ".join(statements(draft, parser)) == draft


FRAGMENTS = "The tower, is ,**old**,é🎉,. ,\n,\r\n,\r,- ,1. ,> ,[1],`x`,|,*,_,# ,\t,&amp;,\\*,He ,(,[a](b),    ".split(
    ","
)


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=25).map("".join), st.sampled_from(["", "Who?", "Is it old?"]))
def test_claims_are_ordered_and_point_into_the_draft(parser, draft, question):
    end = 0
    for claim in find_claims(draft, parser, question=question):
        assert end <= claim.start < claim.end <= len(draft)
        assert claim.triples
        assert all(claim.start <= piece.draft_start < piece.draft_end <= claim.end for piece in claim.pieces)
        end = claim.end
