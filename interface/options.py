"""Options that several commands share. One that is named like a setting sets it."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

if TYPE_CHECKING:
    from ..core.settings import Settings


def _in(panel: str, text: str, *names: str) -> Any:
    return Option(*names, help=text, rich_help_panel=panel, show_default=False)


Sources = Annotated[
    list[Path] | None,
    _in("Input", "A document, table, media file or folder. Repeat for more.", "--source"),
]
Draft = Annotated[str | None, _in("Input", "The file to check, or - for standard input.")]
Question = Annotated[str, _in("Input", "The question that the draft answers. It is never evidence.")]
Prompt = Annotated[str | None, _in("Input", "In place of --draft: have the model write one from the sources.")]

Batch = Annotated[Path | None, _in("Batch", "JSON Lines, CSV or xlsx, one job a row.")]
Out = Annotated[Path | None, _in("Batch", "Where the batch's results go. Run again to resume.")]
Overwrite = Annotated[bool, _in("Batch", "Start --out again instead of resuming it.", "--overwrite")]
Columns = Annotated[list[str] | None, _in("Batch", "NAME=COLUMN: your file's name for one of ours.", "--column")]
Engine = Annotated[Literal["local", "dask"] | None, _in("Batch", "Where the rows run. Default: local.")]
Scheduler = Annotated[str | None, _in("Batch", "A Dask scheduler's address. Default: a local cluster.")]
Workers = Annotated[int | None, Option(min=1, help="The local cluster's size. Default: 2.", rich_help_panel="Batch")]
Deadline = Annotated[float | None, _in("Method", "Seconds that a run may take; what is left then is unchecked.")]
MaxFlagged = Annotated[float, _in("Batch", "The share of flagged rows, 0 to 1, that still exits with 0.")]

AsJson = Annotated[bool, Option("--json", help="Print one JSON value and nothing else.")]
Yes = Annotated[bool, Option("--yes", "-y", help="Don't ask first.")]
Trace = Annotated[
    bool | None, Option("--trace/--no-trace", help="Save the run (the default), or write nothing.", show_default=False)
]

Scorer = Annotated[str | None, _in("Method", "What judges facts: calibrated, paper, or your module:function.")]
Extractor = Annotated[str | None, _in("Method", "What finds facts: spacy, llm, or your module:function.")]
Preset = Annotated[Literal["paper"] | None, _in("Method", "Run TIGER as published.")]
Threshold = Annotated[float | None, _in("Method", "The score from which a fact is flagged. Lower misses less.")]
EditThreshold = Annotated[float | None, _in("Method", "The score from which a fact may be edited.")]
Rounds = Annotated[int | None, _in("Method", "The most rounds of repair. Default: 3.")]
Alpha = Annotated[float | None, _in("Method", "α: the share of facts that a round may repair. Default: 0.2.")]
ConflictWeight = Annotated[float | None, _in("Method", "λ: the weight of conflict in risk. Default: 1.5.", "--lambda")]
Gamma = Annotated[float | None, _in("Method", "γ: support's decay per hop (paper scorer). Default: 0.8.")]
Hops = Annotated[int | None, _in("Method", "K: how far support spreads (paper scorer). Default: 2.")]

Corpus = Annotated[str | None, _in("Evidence", "The corpus's name. Default: default. `example` is bundled.")]
Wikipedia = Annotated[bool | None, _in("Evidence", "Also read Wikipedia, as it stood on the date.", "--wikipedia")]
FactChecks = Annotated[bool | None, _in("Evidence", "Let fact-check articles be evidence.", "--fact-checks")]
DateOrder = Annotated[Literal["dmy", "mdy"] | None, Option(help="How to read a date such as 03/04/2020.")]
Wayback = Annotated[bool, Option("--wayback", help="Ask the Wayback Machine where a page is gone, undated or edited.")]
AllowPrivate = Annotated[bool | None, Option("--allow-private", help="Fetch from private addresses too.")]
Planner = Annotated[Literal["auto", "rules", "llm"] | None, _in("Method", "What drives the searches. Default: auto.")]
Searches = Annotated[int | None, _in("Method", "The most rounds of search. Default: 3.")]

JudgeModel = Annotated[str | None, _in("Models", "The entailment model of `verify`: a hub name or a folder.")]
Model = Annotated[str | None, _in("Models", "The language model: a hub name, a folder, or a server as URL#NAME.")]
EntailmentModel = Annotated[str | None, _in("Models", "The entailment model: a hub name or a folder.")]
EncoderModel = Annotated[str | None, _in("Models", "The sentence encoder: a hub name or a folder.")]
VisionModel = Annotated[str | None, _in("Models", "The vision model, likewise.")]
SpeechModel = Annotated[str | None, _in("Models", "The Whisper model.")]
SoundModel = Annotated[str | None, _in("Models", "The model that names sounds, or none.")]
Frames = Annotated[int | None, _in("Method", "The most frames read from a video. Default: 8.")]
Head = Annotated[Path | None, _in("Models", "A head from `eval fit`.")]


EVERYWHERE: dict[str, Any] = {}
"""--db and --config, which any command takes."""


def settings_from(parameters: dict[str, Any]) -> "Settings":
    from ..core.settings import Settings, load_settings

    return load_settings(
        **EVERYWHERE, **{name: value for name, value in parameters.items() if name in Settings.model_fields}
    )
