"""An experiment's files: results.json, predictions.jsonl and report.html."""

import io
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from pydantic_core import to_json

from ..core.errors import InputError
from ..views.pages import render
from .glossary import GLOSSARY

FILES = ("results.json", "predictions.jsonl", "report.html")


def prepare_folder(out: Path, data: Path) -> None:
    """Fails before the work rather than after it."""
    if any((out / name).resolve() == data.resolve() for name in FILES):
        raise InputError(f"{data} is the input, and the report would overwrite it. Give another --out.")
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Can't write to {out}: {error.strerror}.") from None


def write_report(out: Path, results: dict[str, Any], items: Sequence[dict[str, Any]]) -> None:
    page = render("report.html", results=results, glossary=GLOSSARY, plots=[_svg(figure) for figure in _plots(results)])
    contents = to_json(results, indent=2), b"".join(to_json(item) + b"\n" for item in items), page.encode()
    for name, content in zip(FILES, contents, strict=True):
        (out / name).write_bytes(content)


def _plots(results: dict[str, Any]) -> Iterator[Figure]:
    if curve := results.get("calibration"):
        figure, axes = _figure("Calibration", "score", "share of drafts with an error")
        axes.plot([0, 1], [0, 1], ":", color="grey", label="perfect")
        axes.plot(curve["score"], curve["faulty"], "o-", label="factrace")
        axes.legend()
        yield figure
    if points := results.get("thresholds"):
        figure, axes = _figure("Misses against false alarms", "--threshold", "share flagged")
        for key, label, style in (("recall", "faulty drafts", "o-"), ("clean_drafts_flagged", "clean drafts", "s--")):
            axes.plot(
                [point["threshold"] for point in points],
                [point[key] for point in points],
                style,
                label=label,
                markersize=4,
            )
        axes.legend()
        yield figure
    for name, found in results.get("theorem", {}).items():
        figure, axes = _figure(f"Risk by round: {name} ({found['runs']} runs)", "round", "mean total risk")
        axes.plot(found["mean_risk"], "o-", label="measured")
        if found["bound"]:
            axes.plot(found["bound"], "s--", label="bound, from the estimated ε, β and ξ")
        axes.set_xticks(range(len(found["mean_risk"])))
        axes.set_ylim(0, 1.15 * axes.get_ylim()[1])
        axes.legend()
        yield figure


def _figure(title: str, x: str, y: str) -> tuple[Figure, Any]:
    figure = Figure(figsize=(5.2, 3.6), layout="constrained")
    axes = figure.add_subplot(title=title, xlabel=x, ylabel=y)
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def _svg(figure: Figure) -> str:
    buffer = io.StringIO()
    figure.savefig(buffer, format="svg", metadata={"Date": None})
    return buffer.getvalue()[buffer.getvalue().index("<svg") :]
