"""`trace`: reading, comparing, continuing, exporting and deleting saved runs."""

import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import Argument, Option

from ..core.errors import InputError
from . import options

if TYPE_CHECKING:
    from ..core.records import Saved
    from ..runs.continuing import Plan
    from ..storage.database import Database

app = typer.Typer(help="Step through saved runs, and compare, fork, resume, export or delete them.")
RunName = Annotated[str, Argument(help="A run's id, the start of one, or `last`.")]


@app.command("list")
def list_runs(
    kind: Annotated[Literal["check", "refine", "verify", "eval"] | None, Option(help="Only this kind.")] = None,
    status: Annotated[str | None, Option(help="Only this status or verdict.")] = None,
    since: Annotated[str | None, Option(help="Only from this day on, in UTC.")] = None,
    until: Annotated[str | None, Option(help="Only up to and including this day.")] = None,
    text: Annotated[str | None, Option("--text", "--search", help="Words of the draft, claim or source names.")] = None,
    limit: Annotated[int, Option(min=1, help="How many to show.")] = 20,
    as_json: options.AsJson = False,
) -> None:
    """List saved runs, newest first."""
    from ..storage import reading
    from . import terminal, trace_view

    if status not in (None, *reading.STATUSES):
        raise InputError(f"--status must be one of {', '.join(reading.STATUSES)}.")
    wanted = reading.Filter(kind, status, _moment(since, end=False), _moment(until, end=True), text)
    runs = reading.list_runs(_database(), wanted, limit=limit)
    if as_json:
        terminal.print_json(runs)
    else:
        trace_view.show_runs(runs, filtered=any(wanted))


@app.command()
def show(
    run: RunName = "last",
    step: Annotated[int | None, Option(min=0, help="Print one step whole, with its prompts and replies.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """Show a run's steps: what each changed, and its model and tool calls."""
    from . import terminal, trace_view

    saved = _read(run)
    if step is not None and step >= len(saved["steps"]):
        raise InputError(f"Run {saved['run_id']} has steps 0 to {len(saved['steps']) - 1}.")
    if as_json:
        terminal.print_json(saved if step is None else saved["steps"][step])
    elif step is None:
        trace_view.show_run(saved)
    else:
        trace_view.show_step(saved, step)


@app.command()
def step(run: RunName = "last") -> None:
    """Go through a run: n for the next step, p for the one before, a number for that step, q to quit."""
    from .stepper import step_through

    step_through(_read(run), sys.stdin)


@app.command()
def diff(first: RunName, second: RunName = "last", as_json: options.AsJson = False) -> None:
    """Show where two runs part, and how their results differ."""
    from ..views.differences import compare_runs
    from . import terminal, trace_view

    found = compare_runs(_read(first), _read(second))
    if as_json:
        terminal.print_json(found)
    else:
        trace_view.show_differences(found)


@app.command()
def why(
    run: RunName = "last",
    page: Annotated[str, Option(help="A document's URL, path, id or words. Default: those nearest the claim.")] = "",
    as_json: options.AsJson = False,
) -> None:
    """Say why a `verify` run did or did not see a document."""
    from ..runs.fates import look_up_fates
    from ..storage.corpora import Corpora
    from . import terminal, trace_view

    saved = _read(run)
    if saved["kind"] != "verify":
        raise InputError(f"Run {saved['run_id']} is no verify run. `trace show` gives the reason for each edit.")
    fates = look_up_fates(saved, Corpora(_database()), page)
    if as_json:
        terminal.print_json(fates)
    else:
        trace_view.show_fates(fates)


@app.command()
def fork(
    run: RunName = "last",
    step: Annotated[int, Option(min=0, help="The first step to run again.")] = 0,
    changes: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="A setting, or draft, question, claim or as_of. @FILE reads a file."),
    ] = None,
    as_json: options.AsJson = False,
) -> int:
    """Run again from a step with something changed, as a new run that knows its parent."""
    from ..runs.continuing import plan_fork, read_changes
    from ..tools.media.files import decode, read_bytes

    settings, given = options.settings_from({}), read_changes(changes or [])
    for name in given.keys() & {"draft", "prompt"}:
        if given[name].startswith("@"):
            given[name] = decode(read_bytes(Path(given[name][1:]), max_mb=settings.max_file_mb), given[name][1:])
        elif len(given[name]) < 250 and Path(given[name]).is_file():
            raise InputError(f"{given[name]} would be read as text. For the file, give --set {name}=@{given[name]}")
    return _carry_out(plan_fork(_read(run), settings, step, given), as_json)


@app.command()
def resume(run: RunName = "last", as_json: options.AsJson = False) -> int:
    """Finish a run that was interrupted, killed or failed, with its own settings."""
    from ..runs.continuing import plan_resume

    return _carry_out(plan_resume(_read(run), options.settings_from({})), as_json)


@app.command()
def export(
    out: Annotated[Path, Option(help="The file to write: .html for one self-contained page, or .json.")],
    run: RunName = "last",
    whole_sources: Annotated[bool, Option("--whole-sources", help="Keep the uncited passages too.")] = False,
    as_json: options.AsJson = False,
) -> None:
    """Write a run to a file that can be sent to someone, by default with only the cited passages."""
    from ..views.exports import write_export
    from . import terminal

    saved = _read(run)
    write_export(saved, out, whole_sources=whole_sources)
    if as_json:
        terminal.print_json({"run_id": saved["run_id"], "out": str(out)})
    terminal.note(
        f"Wrote {out}, with {'whole sources' if whole_sources else 'only the cited passages of each source'}."
    )


@app.command()
def delete(
    runs: Annotated[list[str] | None, Argument(help="Ids, the starts of ids, or `last`.", show_default=False)] = None,
    older_than: Annotated[
        str | None, Option(metavar="AGE", help="All that are older than this: 30 days, or 12h.")
    ] = None,
    everything: Annotated[bool, Option("--all", help="Every run, and the experiments' cache.")] = False,
    yes: options.Yes = False,
    as_json: options.AsJson = False,
) -> None:
    """Delete runs, with any text that only they held."""
    from ..storage import deleting, reading
    from . import terminal

    if sum((bool(runs), older_than is not None, everything)) != 1:
        raise InputError("Give one of: runs, --older-than or --all.")
    database = _database()
    if runs:
        found = [reading.read_summary(database, name) for name in runs]
    else:
        before = None if older_than is None else time.time() - _seconds(older_than)
        found = reading.list_runs(database, reading.Filter(before=before), limit=None)
    going = [run["run_id"] for run in found if run["status"] == "running"]
    if runs and going:
        raise InputError(f"Run {going[0]} is still running; stop it first.")
    ids = list(dict.fromkeys(run["run_id"] for run in found if run["run_id"] not in going))
    if ids or everything:
        terminal.confirm(f"Delete {len(ids):,} run(s) for good?", yes=yes)
        deleting.delete_runs(database, ids, rebuild=True, with_outputs=everything)
    if as_json:
        terminal.print_json({"deleted": ids})
    terminal.note(f"Deleted {len(ids):,} run(s)." + f" {len(going)} still running were kept." * bool(going))


def _carry_out(plan: "Plan", as_json: bool) -> int:
    from ..core.results import Result
    from . import result_view, terminal, verdict_view

    if plan.note:
        terminal.note(plan.note)
    with terminal.working("Loading models") as notify:
        from ..runs.runner import Runner

        result = plan.run(lambda settings: Runner(settings, notify=notify))
    if as_json:
        terminal.print_json(result)
    elif isinstance(result, Result):
        result_view.show_result(result, repaired=plan.kind == "refine")
    else:
        verdict_view.show_verification(result)
    return int(result.status not in ("grounded", "done"))


def _moment(day: str | None, *, end: bool) -> Any:
    """The start or the end of a day, a month or a year."""
    import calendar

    from ..tools.dating.written import first_day, read_day

    if day is None:
        return None
    return calendar.timegm((read_day(day) if end else first_day(day)).timetuple()) + 86_400 * end


def _seconds(age: str) -> float:
    import re

    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?(|d|days?|h|hours?|w|weeks?)", age.strip().lower())
    if not match:
        raise InputError(f"{age!r} is not an age; give days, as in 30 or 30d, or 12h, or 2w.")
    return float(match[1]) * {"h": 3600, "w": 7 * 86_400}.get(match[2][:1], 86_400)


def _read(name: str) -> "Saved":
    from ..storage.reading import read_run

    return read_run(_database(), name)


def _database() -> "Database":
    from ..storage.database import open_database

    return open_database(options.settings_from({}))
