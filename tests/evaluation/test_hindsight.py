"""The hindsight commands, with real small models, on generated benchmarks."""

import json
from collections import Counter
from datetime import date, timedelta
from types import SimpleNamespace

import pytest

from factrace.evaluation.hindsight.benchmarks import read_benchmark
from factrace.evaluation.hindsight.cleaning import clean, split_by_date
from factrace.evaluation.hindsight.heads import Heads
from factrace.storage.output_cache import OutputCache

SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"
COMMON = "--data rows.jsonl --out report --json"
RANKER = "--ranker sentence-transformers/all-MiniLM-L6-v2"


@pytest.fixture
def rows(tmp_path):
    def row(number):
        day, true, city = date(2020, 1, 1) + timedelta(number), number % 2 == 0, ("Paris", "Lagos", "Lima")[number % 3]
        fact = f"{city} opened {number + 5 + 7 * (not true)} schools."
        evidence = [{"text": fact, "date": str(day + timedelta(3))}, {"text": f"{city} is a large city."}]
        evidence += [{"text": f"The mayor of {city} plans schools.", "date": str(day)}] * (number % 4 < 2)
        claim = {"claim": f"{city} opened {number + 5} schools.", "label": true, "as_of": str(day)}
        return claim | {"evidence": evidence, "justification": fact}

    (tmp_path / "rows.jsonl").write_text("\n".join(json.dumps(row(number)) for number in range(40)))


def test_each_format_is_read_and_each_dropped_row_counted(tmp_path):
    hit = {"title": "A", "link": "https://a.example/1", "snippet": "It rose by a third.", "date": "Mar 3, 2020"}
    hits = [hit, hit | {"snippet": "Other words."}, hit | {"link": "https://b.example", "date": "2 days ago"}]
    hits.append(hit | {"link": "https://www.politifact.com/x"})
    records = [
        {"claim": "Pay rose.", "label": "True", "crawled_date": "2022-01-01", "doc": "The fact-check."},
        {"claim": "Tax &#8220;fell&#8221;.", "label": "Half True/False", "published": "2020-05-01"},
        {
            "claim": "Rents rose.",
            "label": "False",
            "published": "2020-05-01",
            "stated_in": "stated on April 3, 2020 in a tweet:",
            "filtered_search_results": {"q": hits},
        },
        {"claim": "rents rose", "label": "False", "published": "2021-05-01"},
    ]
    (tmp_path / "a.json").write_text(json.dumps(records))
    (tmp_path / "corpus.json").write_text(
        json.dumps({"7": {"title": "", "text": "Pay was flat.", "date": "2019-01-01"}})
    )
    dropped = Counter()
    cases = clean(read_benchmark([tmp_path / "a.json", tmp_path / "corpus.json"], dropped, max_mb=1), dropped)
    assert [(case.day, [each.text for each in case.evidence]) for case in cases[:2]] == [
        (None, ["Pay was flat."]),
        (date(2020, 4, 3), ["It rose by a third."]),
    ]
    assert split_by_date(cases, dropped).train == [cases[1]]
    assert sorted(+dropped) == [
        "claims labelled Half True/False",
        "claims with no usable date",
        "evidence from fact-check sites",
        "evidence that nearly repeats a text",
        "evidence that repeats a URL",
        "repeated claims",
    ]


def test_a_spreadsheet_s_cell_is_one_piece_of_evidence(tmp_path):
    (tmp_path / "a.csv").write_text("Claim;Label;As of;Evidence\nIt rained.;TRUE;25/03/2020;It was wet.\n")
    (case,) = read_benchmark([tmp_path / "a.csv"], Counter(), max_mb=1)
    assert (case.is_true, case.day, [each.text for each in case.evidence]) == (True, date(2020, 3, 25), ["It was wet."])


def test_the_audit_writes_a_view_that_holds_nothing_later(rows, cli, tmp_path):
    results = cli(f"eval dates {COMMON} {RANKER}")[1]
    assert (results["after_claim"], results["claims_with_earlier"], results["no_signal"]) == (2 / 3, 0.5, 0.4)
    view = [json.loads(line) for line in (tmp_path / "report" / "point_in_time.jsonl").read_text().splitlines()]
    assert len(view) == 40 and all(each["date"] <= row["as_of"] for row in view for each in row["evidence"])


def test_fetched_dates_are_cached(site, cli, tmp_path):
    server = site(
        lambda _: (200, {}, b'<html><meta name="date" content="2020-01-01"><p>The bridge closed at noon.</p></html>')
    )
    row = {
        "claim": "It closed.",
        "label": "true",
        "as_of": "2020-04-03",
        "evidence": [{"text": "x", "url": server.url}],
    }
    (tmp_path / "rows.jsonl").write_text(json.dumps(row))
    found = [
        cli(f"eval dates {COMMON} {RANKER} {more}")[1]["claims_with_earlier"]
        for more in ("", "--fetch --allow-private", "")
    ]
    assert found == [0, 1, 1] and len(server.requests) == 1


def test_masking_is_cached_and_saved(rows, cli, models, tmp_path, monkeypatch):
    monkeypatch.setattr(models, "cache", OutputCache(tmp_path / "outputs"))
    line = f"eval masking {COMMON} --model {SMALL} --limit 16"
    results = cli(line)[1]
    assert results["models"].keys() == {SMALL, "openai-community/gpt2"} and results["after_control_cutoff"] == 1
    assert "[GPE] opened [CARDINAL] schools." in (tmp_path / "report" / "predictions.jsonl").read_text()
    monkeypatch.setattr("factrace.tools.models.probed.load_causal", lambda _: pytest.fail("it was not cached"))
    assert cli(line)[1] == results
    assert [step["node"] for step in cli("trace show --json")[1]["steps"]][-5:] == [
        "mask",
        "ask",
        "measure",
        "masking",
        "report",
    ]


def test_the_temporal_gap_of_the_agent_comes_from_later_evidence(rows, cli):
    gaps = cli(f"eval temporal {COMMON} {RANKER} --system agent --limit 4")[1]["gaps"]
    assert gaps["from evidence proven later"]["accuracy"]["value"] >= 0.5
    assert gaps["from evidence that is merely undated"]["accuracy"]["value"] == 0


def test_temporal_never_reads_the_test_claims(rows, cli, tmp_path):
    results = cli(f"eval temporal {COMMON} {RANKER} --model {SMALL} --top-k 1")[1]
    assert (results["rows"], results["held_out"], len(results["conditions"])) == (36, 4, 6)
    assert "2020-02-06" not in (tmp_path / "report" / "predictions.jsonl").read_text()


@pytest.mark.slow
def test_bottleneck(rows, cli, tmp_path, monkeypatch):
    monkeypatch.setitem(Heads.__init__.__kwdefaults__, "steps", 30)
    monkeypatch.setattr("factrace.evaluation.hindsight.outcomes.TOKENS", 10)
    results = cli(f"eval bottleneck {COMMON} {RANKER} --model {SMALL}")[1]
    assert (results["train"], results["validation"]) == (32, 4)
    assert [len(cells) for cells in results["grid"].values()] == [21, 21] and len(results["swap"]) == 9
    assert (tmp_path / "report" / "report.html").read_text().count("<svg") == 3


def test_the_paper_s_models_are_not_downloaded_where_they_can_t_run(rows, cli, monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=8e9))
    monkeypatch.setenv("FACTRACE_DEVICE", "cpu")
    status, _, error = cli("eval masking --data rows.jsonl --preset paper")
    assert status == 2 and "Qwen3-14B needs about 13 GB" in error and "Downloading" not in error
