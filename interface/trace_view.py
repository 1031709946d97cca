"""Saved runs, as a person sees them."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

from rich import box
from rich.table import Table
from rich.text import Text

from .terminal import console, note, plain

Saved = dict[str, Any]


def show_runs(runs: list[Saved]) -> None:
    if not runs:
        note("No run has been saved yet.")
        return
    out = console()
    for run in runs:
        line = plain(f"{run['run_id']}  {run['started']}  {run['kind']:<6}  {run['status']:<9}  {run['title']}")
        line.truncate(out.width if out.is_terminal else len(line), overflow="ellipsis")
        out.print(line, soft_wrap=True)


def show_run(run: Saved) -> None:
    out = console()
    took = f", {run['seconds']:.1f} s" if run["seconds"] else ""
    out.print(plain(f"{run['kind']} {run['run_id']}: {run['status']} ({run['started']}{took})", "bold"))
    for role, model in run["provenance"]["models"].items():
        out.print(
            plain(f"{role}: {model['name']} at {model['revision'][:8]}, {model['precision']}", "dim"), soft_wrap=True
        )
    table = Table("Step", "Node", "Time", "Calls", "What changed", box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for step in run["steps"]:
        calls = "\n".join(f"{count} {role}" for role, count in Counter(call["role"] for call in step["calls"]).items())
        table.add_row(
            str(step["step"]), step["node"], f"{step['seconds']:.2f} s", calls, plain("\n".join(_changes(step)))
        )
    out.print(table)
    note(f"For prompts and replies: factrace trace show {run['run_id'][:8]} --step N")


def show_step(step: Saved) -> None:
    out = console()
    out.print(Text(f"Step {step['step']}: {step['node']} ({step['seconds']:.2f} s)", "bold"))
    out.print(plain("\n".join(_changes(step))), soft_wrap=True)
    for call in step["calls"]:
        cost = f"{call['tokens_in']} tokens in, {call['tokens_out']} out, {call['seconds']:.2f} s"
        out.print(plain(f"\n{call['role']}: {call['model']} ({cost})", "bold"), soft_wrap=True)
        for name in ("prompt", "reply", "error"):
            if (value := call[name]) is not None:
                shown = value if isinstance(value, str) else json.dumps(value, indent=2, ensure_ascii=False)
                out.print(Text(f"{name}:", "cyan"), plain(shown), sep="\n", soft_wrap=True)


def _changes(step: Saved) -> Iterator[str]:
    changes = step["changes"]
    if step["error"]:
        yield f"failed: {step['error']}"
    if "sources" in changes:
        yield f"sources: {', '.join(source['id'] for source in changes['sources']) or 'none'}"
    if "observations" in changes:
        passages = [passage for observation in changes["observations"] for passage in observation["passages"]]
        yield f"{len(passages)} passages, {sum(len(passage['triples']) for passage in passages)} facts"
    if "claims" in changes:
        yield f"{len(changes['claims'])} claims, {sum(len(claim['triples']) for claim in changes['claims'])} facts"
    if "judgements" in changes:
        yield f"risk {changes['risk_by_round'][-1]:.2f}"
        for fact in (fact for judgement in changes["judgements"] for fact in judgement["findings"]):
            if fact["verdict"] != "supported":
                yield f"{fact['verdict']}: {fact['subject']} | {fact['predicate']} | {fact['object']}"
    if changes.get("selected"):
        yield f"round {changes['round']}: {len(changes['selected'])} fact(s) to repair"
    for edit in changes.get("edits", []):
        yield f"{edit['action']}: {edit['before']!r} → {edit['after']!r}"
    for rejection in changes.get("rejections", []):
        yield f"refused {rejection['after']!r}: {rejection['reason']}"
    if step["node"] == "write" and "text" in changes:
        yield f"draft: {changes['text']}"
    if "stop_reason" in changes:
        yield f"stopped: {changes['stop_reason']}"
