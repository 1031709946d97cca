"""`trace`: reading saved runs."""

from typing import TYPE_CHECKING, Annotated

import typer

from ..core.errors import InputError
from . import options

if TYPE_CHECKING:
    from ..storage.store import Store

app = typer.Typer(help="Look through saved runs.")
RunName = Annotated[str, typer.Argument(help="A run's id, the start of one, or `last`.")]


@app.command("list")
def list_runs(
    limit: Annotated[int, typer.Option(min=1, help="How many to show.")] = 20, as_json: options.AsJson = False
) -> None:
    """List saved runs, newest first."""
    from . import terminal, trace_view

    runs = _store().list_runs(limit=limit)
    if as_json:
        terminal.print_json(runs)
    else:
        trace_view.show_runs(runs)


@app.command()
def show(
    run: RunName = "last",
    step: Annotated[int | None, typer.Option(min=0, help="Print one step whole, with its prompts and replies.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """Show a run's steps: what each changed, and its model calls."""
    from . import terminal, trace_view

    saved = _store().read_run(run)
    if step is not None and step >= len(saved["steps"]):
        raise InputError(f"Run {saved['run_id']} has steps 0 to {len(saved['steps']) - 1}.")
    if as_json:
        terminal.print_json(saved if step is None else saved["steps"][step])
    elif step is None:
        trace_view.show_run(saved)
    else:
        trace_view.show_step(saved["steps"][step])


def _store() -> "Store":
    from ..storage.store import Store

    return Store(options.settings_from({}).home)
