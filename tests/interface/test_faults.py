"""Each fault ends with a message that names it, and loses nothing."""

import json
import os
import resource
import signal
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

import pytest
from huggingface_hub import constants

from factrace.core.calls import digest
from factrace.storage.database import Database
from factrace.storage.reading import list_runs

BATCH = "check --batch in.jsonl --out out.jsonl"


@pytest.fixture
def batch(tmp_path, zoo):
    rows = [{"id": number, "draft": f"It holds {number} animals.", "source": zoo} for number in range(30)]
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return lambda: [json.loads(line)["id"] for line in (tmp_path / "out.jsonl").read_text().splitlines()]


def test_a_full_disk(batch, cli):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1_500_000, limits[1]))
    try:
        status, _, error = cli(BATCH)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert status == 2 and "Can't use the store" in error and 0 < len(batch()) < 30
    assert cli(BATCH)[0] == 1 and batch() == list(range(30))


@pytest.mark.slow
def test_ctrl_c(batch, cli, tmp_path, home):
    command, out = [sys.executable, "-m", "factrace.interface", *BATCH.split()], tmp_path / "out.jsonl"
    default = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **default) as process:
        while process.poll() is None and not (out.exists() and out.stat().st_size):
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        error = process.communicate()[1]
    assert process.returncode == 130 and "Interrupted" in error and "Traceback" not in error
    assert "running" not in {run["status"] for run in list_runs(Database(home), limit=None)}
    assert cli(BATCH)[0] == 1 and batch() == list(range(30))


@pytest.mark.parametrize(
    ("damage", "cause"),
    [("UPDATE blob SET data = x'00'", "damaged"), ("UPDATE alembic_version SET version_num = '9999'", "newer")],
)
def test_a_damaged_or_newer_store(damage, cause, run, cli, home):
    run("check", "It holds 140 animals.")
    with sqlite3.connect(home / "factrace.db") as store:
        store.execute(damage)
    status, _, error = cli("trace show")
    assert status == 2 and cause in error


def test_a_read_only_store_can_be_read(make_runner, make_job, cli, monkeypatch):
    runner = make_runner()
    run_id = runner.run("check", make_job("It holds 140 animals.")).run_id
    runner.ledger.store.database.engine.dispose()
    monkeypatch.setattr("os.access", lambda *_: False)
    assert cli("trace show --json")[1]["run_id"] == run_id
    status, _, error = cli("trace delete last --yes")
    assert status == 2 and "readonly" in error


@pytest.mark.slow
def test_a_download_that_is_cut_short_says_so_and_is_taken_up_again(models, site, tmp_path, monkeypatch):
    name = models.weights["encoder"].name
    models.weights["encoder"].describe()
    folder = next(Path(constants.HF_HUB_CACHE).glob(f"models--{name.replace('/', '--')}/snapshots/*"))
    files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    cut = True

    def answer(path):
        if "/resolve/" not in path:
            tree = [{"type": "file", "path": each, "size": len(files[each]), "oid": "0" * 40} for each in files]
            info = {"id": name, "sha": folder.name, "siblings": [{"rfilename": each} for each in files]}
            return 200, {}, json.dumps(tree if "/tree/" in path else info).encode()
        data = files[path.split("/resolve/")[1].partition("/")[2]]
        headers = {"X-Repo-Commit": folder.name, "ETag": digest(len(data), path[-20:]), "Content-Length": len(data)}
        return 200, headers, b"" if cut and path.endswith(".safetensors") else data

    code = "from factrace.api import Factrace; Factrace(trace=False).warm('parser')"
    env = os.environ | {"HF_ENDPOINT": site(answer).url, "HF_HUB_CACHE": str(tmp_path / "hub")}
    first = subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True)
    assert "download was cut short" in first.stderr.splitlines()[-1], first.stderr
    cut = False
    subprocess.run([sys.executable, "-c", code], env=env, check=True)
