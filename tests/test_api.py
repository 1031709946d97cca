import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace
from typing import TypedDict

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph

from factrace.agents.repairer import Repairer
from factrace.api import Factrace, InputError, check, refine, verify
from factrace.storage.database import Database
from factrace.storage.reading import read_run

pytestmark = pytest.mark.usefixtures("shared_models")


def test_text_files_records_and_passages(tmp_path):
    (tmp_path / "fees.txt").write_text("The fee is 20 euros.")
    for given in (
        {"source": "The fee is 20 euros."},
        {"sources": [tmp_path / "fees.txt"]},
        {"source": {"fee": "20 euros"}},
        {"passages": [{"id": "fees", "text": "The fee is 20 euros."}]},
    ):
        assert refine("The fee is 90 euros.", **given).text == "The fee is 20 euros."


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({}, "Give source"),
        ({"source": "report.pdf"}, "Path"),
        ({"source": " "}, "empty"),
        ({"sources": "It rained."}, "list"),
        ({"source": "It rained.", "roundz": 2}, "no setting called roundz"),
    ],
)
def test_bad_arguments(given, cause):
    with pytest.raises(InputError, match=cause):
        check("It rained.", **given)


def test_a_call_from_another_graph_is_a_run_of_its_own(home):
    class State(TypedDict):
        run_id: str

    graph = StateGraph(State).add_node("ground", lambda _: {"run_id": check("It rained.", "It rained.").run_id})
    graph = graph.add_edge(START, "ground").compile(InMemorySaver())
    run_id = graph.invoke({"run_id": ""}, {"configurable": {"thread_id": "theirs"}})["run_id"]
    assert read_run(Database(home), run_id)["steps"][-1]["node"] == "score"


def test_threads_share_one_object_and_get_the_results_of_lone_calls(zoo):
    shared = Factrace(trace=False)
    drafts = [f"It holds {count} animals. Dogs are banned." for count in range(136, 144)]
    with ThreadPoolExecutor(4) as threads:
        together = list(threads.map(lambda draft: shared.check(draft, zoo), drafts))
    alone = [shared.check(draft, zoo) for draft in drafts]
    assert [each.spans for each in together] == [each.spans for each in alone]
    assert [each.score for each in together] == pytest.approx([each.score for each in alone], abs=0.02)


def test_at_the_deadline_accepted_edits_stand_and_nothing_passes_unread(zoo, monkeypatch):
    draft = "It holds 180 animals. Energy use was cut by 65 percent."
    late = refine(draft, zoo + " Owls nest there.", deadline=1e-6)
    assert (late.text, late.status, late.stop_reason) == (draft, "unchecked", "deadline")

    accept = Repairer.repair

    def accept_then_run_out(*given):
        repaired = accept(*given)
        monkeypatch.setattr("factrace.core.deadline.time", SimpleNamespace(monotonic=lambda: time.monotonic() + 1e4))
        return repaired

    monkeypatch.setattr(Repairer, "repair", accept_then_run_out)
    cut = refine(draft, zoo, deadline=1000)
    assert cut.text == draft.replace("180", "140") and (cut.status, cut.stop_reason) == ("flagged", "deadline")


def test_a_notebook_shows_text_as_text():
    assert "&lt;script&gt;" in check("It rained `<script>` all day.", "It was dry.")._repr_html_()


def test_a_plugin_that_fails_passes_nothing():
    def broken(*_):
        raise RuntimeError("no licence")

    for role in ("scorer", "extractor"):
        result = check("It rained.", "It rained a lot.", **{role: broken})
        assert result.status == "unchecked" and "no licence" in result.facts[0].cause
    assert verify("It rained.", evidence_sources=[broken]).status == "unchecked"


def test_it_works_from_a_project_with_its_own_agents_and_tools(tmp_path):
    for name in ("agents", "tools", "core"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "__init__.py").write_text("def score(statement, evidence): return 0.125")
    code = "import agents, tools, core; from factrace.api import check; "
    code += "print(check('It rained.', 'It poured.', scorer='tools:score').score, agents.score(0, 0))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path).split() == [b"0.875", b"0.125"]
