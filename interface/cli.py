"""The `factrace` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import atexit
import gc
import os
import sys
import warnings
from pathlib import Path
from typing import Annotated

import typer

from ..core.errors import FactraceError, first_line
from ..core.release import release
from . import (
    corpus_commands,
    eval_commands,
    eval_speed_command,
    eval_verify_commands,
    models_command,
    options,
    refine_commands,
    serve_command,
    trace_commands,
    verify_commands,
)
from . import eval_hindsight_commands as hindsight

app = typer.Typer(
    help="Check model-written text against its sources, repair what is wrong, and show the work.",
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(refine_commands.check)
app.command()(refine_commands.refine)
app.command()(verify_commands.verify)
app.add_typer(corpus_commands.app, name="corpus")
app.command()(serve_command.serve)
app.command()(models_command.models)
app.add_typer(trace_commands.app, name="trace")
app.add_typer(eval_commands.app, name="eval")
_HINDSIGHT = (hindsight.dates, hindsight.masking, hindsight.temporal, hindsight.bottleneck)
for command in (eval_verify_commands.verify, *_HINDSIGHT, eval_speed_command.speed):
    eval_commands.app.command()(command)


def _show_version(asked: bool) -> None:
    if asked:
        print(release())
        raise typer.Exit


@app.callback()
def _everywhere(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Print the version.")] = False,
    db: Annotated[str | None, typer.Option(help="A PostgreSQL URL, in place of the SQLite store.")] = None,
    config: Annotated[Path | None, typer.Option(help="A TOML file of settings.")] = None,
) -> None:
    options.EVERYWHERE.update(db=db, config=config)


def _hoist(arguments: list[str]) -> list[str]:
    """Moves --db and --config to the front, so that they may stand after any command."""
    own = [
        at
        for at, each in enumerate(arguments)
        if each.partition("=")[0] in ("--db", "--config") and "--" not in arguments[:at]
    ]
    own = sorted({*own, *(at + 1 for at in own if "=" not in arguments[at] and at + 1 < len(arguments))})
    return [arguments[at] for at in own] + [each for at, each in enumerate(arguments) if at not in own]


def main() -> None:
    # Imports make millions of lasting objects; collecting among them, then and at exit, is a quarter of a cold start.
    gc.set_threshold(100_000, 20, 100)
    atexit.register(gc.freeze)
    # trafilatura's import raises it; factrace fetches with another client.
    warnings.filterwarnings("ignore", "SOCKS support in urllib3")
    sys.exit(run(sys.argv[1:] or ["--help"]))


def run(arguments: list[str]) -> int:
    """The exit status: 0 grounded, 1 flagged or unchecked, 2 bad input or failure."""
    try:
        status = app(_hoist(arguments), prog_name="factrace", standalone_mode=False) or 0
        return _interrupted() if status == 130 else status
    except (KeyboardInterrupt, typer.Abort):
        return _interrupted()
    except FactraceError as error:
        message = str(error)
    except MemoryError:
        message = "There is not enough memory for this. Try a smaller input, or smaller models."
    except Exception as error:
        if os.environ.get("FACTRACE_DEBUG"):
            raise
        usage = getattr(error, "format_message", None)
        message = usage() if usage else f"{type(error).__name__}: {first_line(error)} (FACTRACE_DEBUG=1 shows where)"
        if "unexpected extra argument" in message and arguments[0] in ("check", "refine"):
            message += f". Name each file: factrace {arguments[0]} --source A --source B --draft C"
    from .terminal import print_error

    print_error(message, as_json="--json" in arguments)
    return 2


def _interrupted() -> int:
    print("Interrupted. Run a batch or an experiment again to go on; for one run, use `trace resume`.", file=sys.stderr)
    return 130
