import io
import json
import subprocess
import sys
from pathlib import Path

import pytest

from factrace.interface.cli import run

ROOT = Path(__file__).parents[2]


@pytest.fixture
def cli(shared_models, capsys, tmp_path, monkeypatch, zoo):
    monkeypatch.chdir(tmp_path)
    Path("zoo.txt").write_text(zoo)
    Path("true.txt").write_text("Dogs are banned.")
    Path("false.txt").write_bytes(b"Dogs are banned.\r\n\r\nThe reptile house holds 180 animals.")
    return lambda line: (run(line.split()), *capsys.readouterr())


def test_with_no_input_refine_repairs_the_example_and_says_so(cli):
    status, out, err = cli("refine --rounds 3")
    assert status == 0
    assert "**3.8 million pounds**" in out and "Visits rose" in out
    assert "cinema" not in out and "prize" not in out
    assert "bundled example" in err and "Risk by round" in err


def test_piped_standard_output_is_the_text_alone(cli):
    status, out, err = cli("refine --source zoo.txt --draft false.txt")
    assert (status, out) == (0, "Dogs are banned.\r\n\r\nThe reptile house holds 140 animals.")
    assert "[-180-]{+140+}" in err


def test_json_exit_status_and_the_saved_run(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(Path("false.txt").read_bytes())))
    status, out, _ = cli("check --source zoo.txt --draft - --json")
    result = json.loads(out)
    assert (status, result["status"], result["text"]) == (1, "flagged", result["draft"])
    assert [run["run_id"] for run in json.loads(cli("trace list --json")[1])] == [result["run_id"]]
    assert json.loads(cli(f"trace show {result['run_id'][:6]} --json")[1])["steps"][-1]["node"] == "score"
    assert "contradicted" in cli("trace show")[1]
    assert "hypothesis" in cli("trace show last --step 3")[1]


def test_a_folder_gives_its_files_but_never_the_draft(cli):
    Path("notes/.git").mkdir(parents=True)
    Path("zoo.txt").rename("notes/zoo.txt")
    Path("false.txt").rename("notes/summary.txt")
    Path("notes/.git/index").write_bytes(b"\0")
    status, out, _ = cli("check --source notes --draft notes/summary.txt --json")
    sources = {each["source"] for fact in json.loads(out)["facts"] for each in fact["evidence"]}
    assert (status, sources) == (1, {"notes/zoo.txt"})
    Path("notes/zoo.txt").unlink()
    assert "has no file in it" in cli("check --source notes --draft notes/summary.txt")[2]


def test_files_without_their_options_get_a_hint(cli):
    assert "--source A" in cli("check zoo.txt true.txt")[2]


def test_max_flagged_lets_a_share_of_a_batch_pass(cli):
    rows = [{"draft": Path(name).read_text(), "sources": ["zoo.txt"]} for name in ("true.txt", "false.txt")]
    Path("in.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert cli("check --batch in.jsonl --out out.jsonl")[0] == 1
    status, out, _ = cli("check --batch in.jsonl --out out.jsonl --max-flagged 0.5 --json")
    assert (status, json.loads(out)["resumed"]) == (0, 2)


def test_escape_codes_and_markup_in_a_draft_are_shown_as_text(cli):
    Path("odd.txt").write_text("The zoo has \x1b[31m 900 [bold]tigers[/bold].")
    for output in (cli("check --source zoo.txt --draft odd.txt")[1], cli("trace list")[1]):
        assert "\x1b" not in output and "[/bold]" in output.replace("⟧", "").replace("⟦", "")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("check --source nope.txt --draft true.txt", "nope.txt"),
        ("check --source zoo.txt", "--draft"),
        ("refine --draft true.txt", "--source"),
        ("refine --source zoo.txt --draft true.txt --prompt Go", "either"),
        ("refine --rounds -1", "rounds"),
        ("refine --alpha nan", "alpha"),
        ("refine --scorer best", "best"),
        ("refine --colour", "--colour"),
        ("check --batch zoo.txt", "--out"),
        ("check --batch zoo.txt --out zoo.txt", "never overwrites"),
        ("check --source zoo.txt --draft true.txt --head zoo.txt", "head"),
        ("trace show", "No run"),
        ("eval detect --data zoo.txt", "not valid JSON"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(line, cause, cli):
    status, out, err = cli(line)
    errors = [line for line in err.splitlines() if line != "Loading models"]
    assert (status, out, len(errors)) == (2, "", 1)
    assert cause in errors[0]


def test_a_draft_past_the_limit_is_refused_whole(cli, monkeypatch):
    monkeypatch.setenv("FACTRACE_MAX_DRAFT_CHARS", "10")
    status, _, err = cli("check --source zoo.txt --draft true.txt")
    assert status == 2 and "16 characters" in err and "FACTRACE_MAX_DRAFT_CHARS" in err


def test_no_network_on_first_use(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "empty"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    done = subprocess.run([sys.executable, ROOT / "main.py", "refine"], capture_output=True, text=True)
    assert done.returncode == 2 and "Traceback" not in done.stderr
    assert "the first use needs a network" in done.stderr.splitlines()[-1]


def test_before_installing_main_prints_the_install_command():
    done = subprocess.run([sys.executable, "-S", ROOT / "main.py"], capture_output=True, text=True)
    assert done.returncode == 2 and "pip install -e" in done.stderr


@pytest.mark.parametrize("arguments", [["--help"], ["trace", "list"]])
def test_light_commands_import_nothing_heavy(arguments):
    code = f"import sys; from factrace.interface.cli import run; run({arguments}); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "typer" in loaded and not {"torch", "langgraph", "spacy", "numpy"} & set(loaded)
