import json
import re
from datetime import UTC, datetime

import pytest

from factrace.graphs.refine.graph import build_graph as refine_graph
from factrace.graphs.verify.graph import build_graph as verify_graph
from factrace.views.diagrams import EDGES

UNCITED = "Payroll for Zanzibar Quillfeather rose to 91,733 pounds."


def test_list_filters(run, cli):
    first, second = run("check", "It holds 180 Animals, 100% of them.").run_id, run("refine", "Dogs are banned.").run_id
    today = datetime.now(UTC)
    for options, expected in {
        "": [second, first],
        "--kind check": [first],
        "--status grounded": [second],
        "--text 'animals 180'": [first],
        "--text %": [first],
        f"--since {today:%Y-%m} --until {today:%Y-%m-%d}": [second, first],
        "--until 2020": [],
    }.items():
        assert [each["run_id"] for each in cli(f"trace list --json {options}")[1]] == expected


def test_a_verify_run_is_listed_by_its_verdict_with_its_date(ask, cli):
    ask("The bridge is open.", "2020-04-03", [{"text": "The bridge is closed.", "date": "2020-04-01"}])
    assert "As of 2020-04-03: The bridge" in cli("trace list --status refuted")[1]
    assert cli("trace list --status supported --json")[1] == []
    assert "must be one of" in cli("trace list --status wrong")[2]


def test_step_takes_its_commands_from_a_pipe(run, cli):
    run("refine", "It holds 180 animals.")
    _, out, notes = cli("trace step", stdin="p\nn\nn\np\n5\ng 3\n99\nwhat\nq\nn\n")
    assert re.findall(r"^Step (\d+)", out, re.MULTILINE) == ["0", "1", "2", "1", "5", "3"]
    assert "because “It holds 180 animals” was contradicted" in out and '"premise"' in out and "tokens in" in out
    assert "steps 0 to" in notes and "what is no command" in notes


@pytest.mark.parametrize(
    "line", ["trace list", "trace show", "trace show --step 0", "trace step", "trace diff {} last"]
)
def test_no_escape_code_or_markup_takes_effect(line, run, cli):
    first = run("check", "Dogs are banned.").run_id
    run("check", "\x1b[2J[red]Dogs[/red] are \x9b31m welcome.")
    out = cli(line.format(first), stdin="n n n")[1]
    assert "\x1b" not in out and "\x9b" not in out and "[red]" in out


@pytest.mark.parametrize("name", ["run.json", "run.html"])
@pytest.mark.parametrize("given", [{}, {"extractor": "llm", "repair": "rewrite", "rounds": 1}])
def test_an_export_has_only_the_cited_passages_by_default(name, given, run, cli, script, tmp_path):
    script(lambda role, request: " | ".join(request.split(" ", 2)) if role == "extractor" else "The zoo holds animals.")
    run("refine", "The zoo holds 180 animals.", f"The zoo holds 140 animals. {UNCITED}", **given)
    cli(f"trace export --out {name}")
    short = (tmp_path / name).read_text()
    assert "holds 140 animals" in short and "Quillfeather" not in short and "91,733" not in short
    cli(f"trace export --out {name} --whole-sources")
    assert UNCITED in (tmp_path / name).read_text()


def test_an_export_of_verify_has_no_uncited_or_withheld_text(cli, tmp_path):
    cli("verify --corpus example --as-of 2020-04-08 'The Eastmere harbour bridge is open to traffic.'")
    assert "county hospital" in json.dumps(cli("trace show --json")[1])
    cli("trace export --out run.html")
    page = (tmp_path / "run.html").read_text()
    assert "9,000 vehicles" in page and "county hospital" not in page and "cracks" not in page.lower()


def test_the_drawn_graphs_are_the_real_ones():
    graphs = {"check": refine_graph(repair=False), "refine": refine_graph(repair=True), "verify": verify_graph()}
    for kind, graph in graphs.items():
        edges = (f"{edge.source}>{edge.target}".replace("__start__", "input") for edge in graph.get_graph().edges)
        assert {edge for edge in edges if "__end__" not in edge} == set(EDGES[kind].split())
