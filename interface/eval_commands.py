"""`eval`: measuring against labels, and fitting the head to them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from ..core.errors import InputError
from . import options

if TYPE_CHECKING:
    from ..runs.runner import Runner

app = typer.Typer(help="Measure factrace against labelled data, or fit its scorer to your own labels.")

_DATA_HELP = "Batch rows with labels, or a folder with RAGTruth's response.jsonl and source_info.jsonl."
Data = Annotated[Path, Option(help=_DATA_HELP, show_default=False)]
Limit = Annotated[int | None, Option(min=1, help="Use a seeded sample of this many rows.")]
Seed = Annotated[int, Option(min=0, help="Seeds sampling, resampling and fitting.")]
Split = Annotated[str, Option(help="Which split of RAGTruth's own files to read.")]
Report = Annotated[Path | None, Option(help="A folder for results.json, predictions.jsonl and report.html.")]
Fresh = Annotated[bool, Option("--fresh", help="Ignore cached model outputs, so that every row is timed.")]
Baselines = Annotated[bool, Option(help="Run the baselines too.", rich_help_panel="Baselines")]
QuickBaselines = Annotated[
    bool, Option("--quick-baselines", help="Decode them with prompt lookup, not plainly.", rich_help_panel="Baselines")
]


def _rows(text: str) -> Any:
    return Option(min=0, help=f"How many rows get {text}.", rich_help_panel="Baselines")


@app.command()
def detect(
    data: Data,
    limit: Limit = None,
    out: Report = None,
    recall: Annotated[
        float | None, Option(min=0.01, max=1, help="Pick the --threshold that reaches this recall.")
    ] = None,
    baselines: Baselines = True,
    all_pairs_rows: Annotated[int, _rows("all-pairs entailment, which is slow")] = 100,
    seed: Seed = 0,
    split: Split = "test",
    fresh: Fresh = False,
    as_json: options.AsJson = False,
    trace: options.Trace = None,
    scorer: options.Scorer = None,
    threshold: options.Threshold = None,
    entailment_model: options.EntailmentModel = None,
    encoder_model: options.EncoderModel = None,
    head: options.Head = None,
) -> None:
    """How well `check` finds the labelled errors."""
    _experiment("detect", locals(), {"all_pairs_rows": all_pairs_rows})


@app.command()
def repair(
    data: Data,
    limit: Limit = None,
    out: Report = None,
    baselines: Baselines = True,
    rewrite_rows: Annotated[int, _rows("one plain rewrite")] = 20,
    self_refine_rows: Annotated[int, _rows("self-refinement")] = 10,
    paper_rows: Annotated[int, _rows("the paper's procedure, which takes minutes a row")] = 5,
    quick_baselines: QuickBaselines = False,
    seed: Seed = 0,
    split: Split = "test",
    fresh: Fresh = False,
    as_json: options.AsJson = False,
    trace: options.Trace = None,
    rounds: options.Rounds = None,
    threshold: options.Threshold = None,
    edit_threshold: options.EditThreshold = None,
    model: options.Model = None,
    entailment_model: options.EntailmentModel = None,
    encoder_model: options.EncoderModel = None,
    head: options.Head = None,
) -> None:
    """What `refine` does to the labelled errors, and to the rest of the text."""
    _experiment(
        "repair",
        locals(),
        {
            "rewrite_rows": rewrite_rows,
            "self_refine_rows": self_refine_rows,
            "paper_rows": paper_rows,
            "lookup": quick_baselines,
        },
    )


@app.command()
def fit(
    data: Annotated[list[Path], Option(help=f"{_DATA_HELP} Repeat for more; the score is calibrated on the first.")],
    out: Annotated[Path, Option(help="The head file to write, for --head.")],
    from_scratch: Annotated[bool, Option("--from-scratch", help="Don't start from the shipped head.")] = False,
    portable: Annotated[
        bool, Option("--portable", help="Read no hidden states, to suit any entailment model.")
    ] = False,
    generated: Annotated[int, Option(min=0, help="How many generated and perturbed rows to add.")] = 600,
    limit: Limit = None,
    seed: Seed = 0,
    split: Split = "train",
    as_json: options.AsJson = False,
    trace: options.Trace = None,
    threshold: options.Threshold = None,
    edit_threshold: options.EditThreshold = None,
    entailment_model: options.EntailmentModel = None,
    encoder_model: options.EncoderModel = None,
) -> None:
    """Fit the scorer's head to labelled rows. A yes or no for each draft is enough."""
    given = dict(locals())
    from ..evaluation.datasets import load_labelled
    from . import eval_view, terminal

    if out.suffix != ".safetensors" or not out.parent.is_dir():
        raise InputError("--out must be a file that ends in .safetensors, in a folder that exists.")
    datasets = {str(path): load_labelled(path, limit=limit, seed=seed, split=split) for path in data}
    with _runner(given) as runner:
        from ..evaluation.fitting.fit import fit_head

        head, summary = fit_head(
            datasets, runner, generated=generated, from_scratch=from_scratch, portable=portable, seed=seed
        )
    head.save(out)
    if as_json:
        terminal.print_json(summary)
    else:
        eval_view.show_fit(summary, out)


def _experiment(name: str, given: dict[str, Any], baseline_options: dict[str, Any]) -> None:
    from importlib import import_module

    from ..evaluation.datasets import load_labelled
    from ..evaluation.report import prepare_folder
    from . import eval_view, terminal

    rows = load_labelled(given["data"], limit=given["limit"], seed=given["seed"], split=given["split"])
    if given["out"]:
        prepare_folder(given["out"], given["data"])
    with _runner(given) as runner:
        from ..evaluation.experiment import Study, run_experiment

        experiment = import_module(f"..evaluation.{name}", __package__)
        entries = experiment.entries(runner, **baseline_options)[: None if given["baselines"] else 1]
        study = Study(
            runner, given["data"], rows, entries, given["seed"], given["out"], {"recall": given.get("recall")}
        )
        results = run_experiment(name, experiment.measure, study)
    if given["as_json"]:
        terminal.print_json(results)
    else:
        eval_view.show_results(results, given["out"])


@contextmanager
def _runner(given: dict[str, Any]) -> Iterator["Runner"]:
    from . import terminal

    settings = options.settings_from(given)
    with terminal.working("Loading models") as notify:
        from ..runs.runner import Runner
        from ..storage.output_cache import OutputCache

        # Cached outputs hold the rows' text, so without tracing there is no cache.
        cache = (
            OutputCache(settings.home.expanduser() / "outputs", fresh=given.get("fresh", False))
            if settings.trace
            else None
        )
        yield Runner(settings, notify=terminal.without_rounds(notify), cache=cache)
