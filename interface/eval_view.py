"""An experiment's results, as a person sees them."""

from pathlib import Path
from typing import Any

from rich import box
from rich.table import Table

from ..evaluation.glossary import GLOSSARY
from .terminal import console, note, plain


def show_results(results: dict[str, Any], out: Path | None) -> None:
    report = console()
    lines = [line for line in results["table"] if not line["subset"]]
    for size in dict.fromkeys(line["rows"] for line in lines):
        same = [line for line in lines if line["rows"] == size]
        title = plain(f"{results['data']}, {size} rows, with 95% intervals", "bold")
        table = Table("", *(line["system"] for line in same), title=title, title_justify="left", box=box.SIMPLE_HEAD)
        for name in same[0]["metrics"]:
            found = [line["metrics"][name] for line in same]
            if any(found):
                cells = ("{value:.3f} ({low:.2f}–{high:.2f})".format(**each) if each else "–" for each in found)
                table.add_row(GLOSSARY[name][0], *cells)
        report.print(table)
    for name, found in results.get("theorem", {}).items():
        report.print(
            "{name}: ε = {epsilon:.2f}, β = {beta:.2f}, ξ = {xi:.2f}, over {runs} runs".format(name=name, **found)
        )
    if found := results.get("for_recall"):
        wording = "For a recall of {wanted}, use --threshold {threshold}. "
        wording += "It flags {clean_drafts_flagged:.0%} of clean drafts."
        report.print(wording.format(**found), soft_wrap=True)
    note(
        f"The report is {out / 'report.html'}."
        if out
        else "Add --out DIR for the report, the plots and each row's result."
    )


def show_fit(summary: dict[str, Any], out: Path) -> None:
    report = console()
    table = Table("Held out by source", "Rows", "AUROC", "Balanced accuracy", box=box.SIMPLE_HEAD)
    for name, found in summary["held_out"].items():
        table.add_row(plain(name), str(found["rows"]), f"{found['auroc']:.3f}", f"{found['balanced_accuracy']:.3f}")
    report.print(table)
    report.print("Threshold {threshold:.2f}; edit threshold {edit_threshold:.2f}.".format(**summary["card"]))
    report.print(plain(f"Use it with --head {out}"), soft_wrap=True)
