import json
import subprocess
import sys
import time

import psutil
import pytest

from factrace.storage.reading import list_runs


def results(path):
    return [json.loads(line) | {"run_id": None} for line in path.read_text().splitlines()]


@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
@pytest.mark.slow
def test_a_killed_worker_loses_no_row_and_changes_no_result(database, cli, zoo, tmp_path):
    rows = [
        {"id": count, "draft": f"It holds {count} animals. Dogs are banned.", "source": zoo}
        for count in range(125, 165)
    ]
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, rows)))
    code, out = "from factrace.interface.cli import main; main()", tmp_path / "dask.jsonl"
    line = "check --batch in.jsonl --out dask.jsonl --engine dask --workers 2"
    with psutil.Popen([sys.executable, "-c", code, *line.split()], stderr=subprocess.DEVNULL) as batch:
        while batch.poll() is None and not (out.exists() and out.read_bytes().count(b"\n") >= 4):
            time.sleep(0.02)
        family = [batch, *batch.children(recursive=True)]
        listening = {each.laddr.ip for member in family for each in member.net_connections() if each.status == "LISTEN"}
        max(family[1:], key=lambda worker: worker.memory_info().rss).kill()
        assert out.read_bytes().count(b"\n") < len(rows)
        assert batch.wait(300) == 1 and listening == {"127.0.0.1"}
    saved = {run["run_id"] for run in list_runs(database(), limit=None)}
    assert {json.loads(line)["run_id"] for line in out.read_text().splitlines()} <= saved
    cli("check --batch in.jsonl --out local.jsonl")
    assert results(out) == results(tmp_path / "local.jsonl")
