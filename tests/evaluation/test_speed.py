import json
import time

import pytest

from factrace.core.settings import load_settings
from factrace.evaluation.speed import drivers


@pytest.mark.slow
def test_the_benchmark_times_each_interface_and_leaves_the_store_alone(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("factrace.evaluation.speed.benchmark.WARM_CALLS", 1)
    rows = [{"draft": f"Shed {n} holds 4 goats.", "source": f"Shed {n} is home to {n} goats."} for n in range(10)]
    (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    results = cli("eval speed --data rows.jsonl --quick --only check --only inside --json")[1]
    command, python, http = results["timings"]
    assert command["warm"] is None and all(0 < each["warm"] < each["cold"] for each in (python, http))
    assert command["peak_mb"] > 300 and 0 < results["figures"]["check, share outside forward passes"] < 1
    assert [run["kind"] for run in cli("trace list --json")[1]] == ["eval"]


def test_processes_that_take_turns_are_timed_only_while_they_run(tmp_path, monkeypatch):
    monkeypatch.setattr(drivers, "TURN", 0.05)
    driver, sleeper = drivers.Driver(load_settings(), tmp_path), ("-c", "import time; time.sleep(30)")
    with driver._start(*sleeper) as first, driver._start(*sleeper) as second:
        started = time.perf_counter()
        with drivers._taking_turns([first, second]):
            time.sleep(1)
        first.mark()
        second.mark()
        assert first.ends[0] + second.ends[0] < 1.5 * (time.perf_counter() - started)
        assert "stopped" not in (first.process.status(), second.process.status())
