"""The `eval` commands, with the real models, on generated rows."""

import json

import pytest

from factrace.evaluation.fitting.generated import generate_rows
from factrace.interface.cli import run

TRUE = "The tower is 40 metres tall."
TOWER = {"source": TRUE, "repair": TRUE, "draft": "The tower is 90 metres tall.", "hallucinated": True}


@pytest.fixture
def evaluate(shared_models, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def evaluate(line, rows):
        (tmp_path / "<b>rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
        status = run(["eval", *line.split(), "--data", "<b>rows.jsonl", "--json"])
        out, err = capsys.readouterr()
        assert status == 0, err
        return json.loads(out)

    return evaluate


def test_detect_beats_its_baselines_and_picks_a_threshold(evaluate, tmp_path):
    results = evaluate("detect --recall 1 --all-pairs-rows 6 --out report", generate_rows(24, seed=99))
    f1 = {line["system"]: line["metrics"]["f1"]["value"] for line in results["table"] if line["rows"] == 24}
    assert f1["factrace"] > max(f1["flag everything"], f1["paper scorer"])
    assert [line["system"] for line in results["table"] if line["rows"] == 6] == ["factrace", "all-pairs entailment"]
    assert results["for_recall"]["recall"] == 1
    page = (tmp_path / "report" / "report.html").read_text()
    assert "<svg" in page and "<b>" not in page
    assert len((tmp_path / "report" / "predictions.jsonl").read_text().splitlines()) == 3 * 24 + 6


def test_repair_is_judged_by_the_verified_text(evaluate):
    (line,) = evaluate("repair --rounds 1 --no-baselines --out report", [TOWER])["table"]
    assert line["metrics"]["nearer"]["value"] == 1


@pytest.mark.slow
def test_repair_runs_every_baseline_and_estimates_the_theorem_s_constants(evaluate):
    results = evaluate("repair --rounds 1 --quick-baselines --out report", [TOWER])
    assert len(results["table"]) == 4
    assert results["theorem"].keys() == {"factrace", "the paper's procedure"}
    assert results["theorem"]["factrace"]["epsilon"] > 0.5


@pytest.mark.parametrize("options", ["", pytest.param("--from-scratch --portable", marks=pytest.mark.slow)])
def test_a_head_is_fitted_from_yes_or_no_labels_and_then_used(options, evaluate):
    rows = [row | {"hallucinated": bool(row["spans"]), "spans": None} for row in generate_rows(45, seed=98)]
    summary = evaluate(f"fit --out mine.safetensors --generated 21 {options}", rows)
    assert summary["held_out"]["<b>rows.jsonl"]["auroc"] > 0.7
    results = evaluate("detect --no-baselines --head mine.safetensors", generate_rows(16, seed=97))
    assert results["table"][0]["metrics"]["auroc"]["value"] > 0.7
