"""Resuming and forking, with the real models."""

import json
import os
import subprocess
import sys

import pytest

from factrace.core.errors import InputError
from factrace.core.settings import load_settings
from factrace.runs.continuing import plan_resume
from factrace.runs.runner import Runner
from factrace.storage.database import Database
from factrace.storage.reading import list_runs, read_run

DRAFT = "It holds 180 animals from 38 species. The zoo won a national prize in 2020. Children under five enter free."
CLAIM = "The Eastmere harbour bridge is open to traffic."

# One process loads the models, and each of its forks dies by SIGKILL on entering one more node than the last.
KILLER = """
import itertools, os, signal, sys, torch
torch.set_num_threads(1)
from factrace.core.records import Job, Source
from factrace.core.settings import load_settings
from factrace.core.verdicts import Inquiry
from factrace.graphs import recording
from factrace.runs.runner import Runner
from factrace.tools.models.pool import Models

draft, source, claim = sys.argv[1:]
models = Models(load_settings())
models.parser, models.encoder, models.entailment, models.judge
listening = recording.listening
for work in (
    lambda runner: runner.run("refine", Job(draft=draft, sources=[Source(id="source", text=source)])),
    lambda runner: runner.verify(Inquiry(claim=claim, as_of="2020-04-10")),
):
    for fatal in itertools.count():
        if not os.fork():
            entered = itertools.count()
            die = lambda: os.kill(os.getpid(), signal.SIGKILL)
            recording.listening = lambda own: die() if next(entered) == fatal else listening(own)
            work(Runner(load_settings(corpus="example"), models=models))
            os._exit(0)
        if os.wait()[1] != signal.SIGKILL:
            break
"""


def comparable(saved):
    steps = [(step["node"], step["changes"]) for step in saved["steps"]]
    return steps, saved["result"] | {"run_id": None}


@pytest.mark.skipif(sys.platform != "linux", reason="it forks a process that has loaded torch")
@pytest.mark.slow
def test_a_run_killed_at_each_node_in_turn_resumes_to_the_unbroken_result(home, zoo, models):
    environment = os.environ | {"OMP_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false", "FACTRACE_DEVICE": "cpu"}
    subprocess.run([sys.executable, "-c", KILLER, DRAFT, zoo, CLAIM], env=environment, check=True, timeout=400)
    database = Database(home)
    for kind, nodes in (("refine", {"observe", "score", "select", "repair"}), ("verify", {"plan", "search", "decide"})):
        unbroken, *killed = (each for each in list_runs(database, limit=None) if each["kind"] == kind)
        whole = read_run(database, unbroken["run_id"])
        assert nodes <= {step["node"] for step in whole["steps"]} and len(killed) == len(whole["steps"]) - 1
        assert {each["status"] for each in killed} == {"interrupted"}
        for each in killed:
            before = read_run(database, each["run_id"])
            plan_resume(before, load_settings()).run(lambda settings: Runner(settings, models=models))
            after = read_run(database, each["run_id"])
            assert comparable(after) == comparable(whole)
            assert after["steps"][: len(before["steps"])] == before["steps"]


def test_a_finished_call_of_an_unfinished_node_is_not_made_again(run, cli, models, monkeypatch):
    def stop(*_):
        raise KeyboardInterrupt

    model = models.language
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        reply = model.reply
        patch.setattr(model, "reply", lambda *given, **options: stop(reply(*given, **options)))
        run("check", None, prompt="In five words, are dogs allowed?")
    with monkeypatch.context() as patch:
        patch.setattr(model, "_call", lambda *_: pytest.fail("the model was asked again"))
        result = cli("trace resume last --json")[1]
    (call,) = next(step["calls"] for step in cli("trace show --json")[1]["steps"] if step["node"] == "write")
    assert result["draft"] == call["reply"]
    assert "finished" in cli("trace resume last")[2]


def test_a_run_in_progress_is_not_taken_over(make_runner, home):
    store = make_runner().ledger.store
    store.start_run("a", kind="check", texts=[""], provenance={})
    with pytest.raises(InputError, match="still running"):
        store.reopen_run("a")


def test_a_fork_from_any_step_keeps_the_earlier_ones_and_outlives_its_parent(run, cli):
    parent = cli(f"trace show {run('refine', DRAFT).run_id} --json")[1]
    for step in range(len(parent["steps"])):
        result = cli(f"trace fork {parent['run_id']} --step {step} --json")[1]
        fork = cli(f"trace show {result['run_id']} --json")[1]
        assert comparable(fork) == comparable(parent)
        assert fork["steps"][:step] == parent["steps"][:step]
        assert fork["parent"] == {"run_id": parent["run_id"], "step": step}
    cli("trace delete --yes", *(each["run_id"] for each in cli("trace list --json")[1][1:]))
    assert cli("trace show --json")[1] == fork


def test_a_fork_takes_another_setting_or_draft_and_diff_shows_where_it_parts(run, cli, tmp_path):
    parent = run("refine", DRAFT).run_id
    assert cli(f"trace fork {parent} --step 4 --set rounds=0 --json")[1]["text"] == DRAFT
    found = cli(f"trace diff {parent} last --json")[1]
    assert (found["setup"], found["parting"]["step"]) == ({"rounds": [3, 0]}, 4)
    assert found["result"]["status"] == ["grounded", "flagged"]
    assert "They part at step 4" in cli(f"trace diff {parent} last")[1]
    (tmp_path / "new.md").write_text("It holds 38 animals.")
    result = cli(f"trace fork {parent} --step 5 --set draft=@new.md --json")[1]
    assert result["draft"] == "It holds 38 animals." and "prize" not in json.dumps(cli("trace show --json")[1])
    for change, message in (("home=/tmp", "Can't set home"), ("rounds=x", "rounds"), ("draft=new.md", "@new.md")):
        assert message in cli(f"trace fork {parent} --set {change}")[2]


def test_a_changed_date_inherits_no_evidence(cli):
    last = len(cli(f"trace show {cli('verify --corpus example --json', CLAIM)[1]['run_id']} --json")[1]["steps"]) - 1
    _, result, note = cli(f"trace fork --step {last} --set as_of=2020-04-03 --json")
    assert (result["verdict"], result["as_of"]) == ("supported", "2020-04-03") and "step 0" in note
    assert "cracks" not in json.dumps(cli("trace show --json")[1]).lower()
    (fate,) = cli("trace why --page 2020/04/09 --json")[1]
    assert (fate["id"], fate["fate"]) == ("bridge-closed", "later")
