"""Promise 4: documents that became known after the as-of date change nothing."""

import json
from datetime import date, timedelta

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from factrace.core.verdicts import Inquiry
from factrace.storage.database import Database
from factrace.storage.reading import read_run
from factrace.tools.corpus.rows import document_from_row
from factrace.tools.retrieval.gate import Gate
from factrace.tools.retrieval.passages import Passages, index_documents, split_passages
from factrace.tools.retrieval.tool import search_tool

AS_OF = date(2020, 4, 3)
CLAIM = "The Eastmere bridge is open."
sentences = st.builds(
    "{} {} {}.".format,
    st.sampled_from(["The Eastmere bridge", "The bridge", "The ferry", "Ruth Okafor's bridge", "The quay"]),
    st.sampled_from(["is open", "is closed", "is not open", "cost 4 million pounds", "opened yesterday"]),
    st.sampled_from(["to traffic", "again", "after the storm", "says the council"]),
)
texts = st.lists(sentences, min_size=1, max_size=3).map(" ".join)
urls = st.sampled_from([None, "https://a.example/1", "https://a.example/2", "https://snopes.com/3"])
before = st.integers(0, 3).map(lambda days: str(AS_OF - timedelta(days)))
after = st.integers(1, 400).map(lambda days: str(AS_OF + timedelta(days))) | st.sampled_from(["2020-04", "2020"])
common = {"text": texts, "url": urls, "id": st.sampled_from([None, "a", "b"])}
known = st.lists(st.fixed_dictionaries(common | {"date": before}), max_size=12)
unknown = st.lists(
    st.fixed_dictionaries(common | {"date": after})
    | st.fixed_dictionaries(common)
    | st.fixed_dictionaries(common | {"date": before, "modified": after}),
    min_size=1,
    max_size=12,
)


def shelve(runner, rows):
    return runner.library.shelve([document_from_row(row, "test") for row in rows])


def observable(runner, home, rows):
    """All of a run but its id, its timings and `withheld`."""
    result = runner.verify(Inquiry(claim=CLAIM, as_of=AS_OF), shelf=shelve(runner, rows))
    steps = [
        (step["node"], step["changes"], [call | {"seconds": 0} for call in step["calls"]])
        for step in read_run(Database(home), result.run_id)["steps"]
    ]
    return result.model_dump(exclude={"run_id", "withheld"}), steps


@settings(max_examples=16)
@given(known, unknown, sentences, st.randoms())
def test_no_search_reply_changes(make_runner, models, old, new, query, random):
    mixed = random.sample(old + new, len(old + new))
    gates = [Gate(AS_OF, models, [shelve(make_runner(trace=False), rows)]) for rows in (old, mixed)]
    assert gates[0].search(query, 4) == gates[1].search(query, 4)
    assert sum(dict(gates[1].withheld()).values()) == len(new)
    assert gates[0].notes() == gates[1].notes()


@settings(max_examples=4)
@given(known, unknown)
def test_no_prompt_step_or_result_changes(make_runner, home, old, new):
    assert observable(make_runner(), home, old) == observable(make_runner(), home, new + old)


@settings(max_examples=3)
@given(known, unknown)
def test_nor_with_a_model_that_asks_for_a_later_date(make_runner, home, script, old, new):
    arguments = {"query": "Eastmere bridge open, as of 2030-01-01", "as_of": "2030-01-01", "before": "2030"}
    model = script(lambda role, _: json.dumps({"name": "search", "arguments": arguments}))
    runner = make_runner(planner="llm")
    alone, prompts = observable(runner, home, old), list(model.requests)
    model.requests.clear()
    assert (observable(runner, home, new + old), model.requests) == (alone, prompts)
    assert len(prompts) > 1


def test_an_outside_source_is_not_trusted_with_the_date(models):
    class Careless:
        name = "Careless"

        def search(self, query, as_of):
            rows = [
                {"text": CLAIM, "date": "2020-04-03"},
                {"text": "It is closed.", "date": "2020-04-04"},
                {"text": CLAIM},
            ]
            return [document_from_row(row, "test") for row in rows]

    gate = Gate(AS_OF, models, outside=[Careless()])
    tool = search_tool(gate)
    assert list(tool.args) == ["query"]
    assert tool.invoke({"query": CLAIM}).endswith(f"(2020-04-03) {CLAIM}")
    assert dict(gate.withheld()) == {"later": 1, "undated": 1} and "today's" in gate.notes()[0]


def test_copies_and_fact_checks_are_dropped_but_a_changed_figure_is_not(make_runner, models):
    text = "Officials in Eastmere said the spring storm flooded the old quay, closed schools and injured {} people. {}"
    rows = [{"text": text.format(*own), "date": "2020-04-01"} for own in ((12, "(AP)"), (12, ""), (31, ""))]
    rows.append({"text": text.format(40, ""), "date": "2020-04-01", "url": "https://fullfact.org/storm"})
    shelf = shelve(make_runner(), rows)
    assert len(Gate(AS_OF, models, [shelf]).search("storm injured")) == 2
    assert len(Gate(AS_OF, models, [shelf], fact_checks=True).search("storm injured")) == 3


def test_a_paraphrase_is_found_by_meaning_and_a_rare_name_by_its_letters(make_runner, models):
    texts = [
        "The physician treated the infant.",
        "Lot ZK-4471 was recalled.",
        "Lot QP-9020 was recalled.",
        "Rain fell.",
    ]
    gate = Gate(AS_OF, models, [shelve(make_runner(), [{"text": text, "date": "2020-01"} for text in texts])])
    assert gate.search("doctor cares for a baby")[0].text == texts[0]
    assert gate.search("4471")[0].text == texts[1]


@settings(max_examples=20)
@given(st.text("ab .?\n\r\t", max_size=400).map(lambda text: text * 8))
def test_passages_lose_no_word_and_survive_storage(models, text):
    assert "".join("".join(text[a:b].split()) for a, b in split_passages(text, models)) == "".join(text.split())
    (passages,) = index_documents([document_from_row({"text": text}, "test")], models)
    assert all(map(np.array_equal, Passages.from_bytes(passages.to_bytes()), passages))
