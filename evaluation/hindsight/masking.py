"""`eval masking`: does a model know a claim's outcome, or only judge its plausibility?

    ΔP  = P(true | claim) − P(true | claim with its entities masked)
    ΔΔP = mean ΔP of true claims − mean ΔP of false ones

A model that remembers outcomes loses true claims when their entities go. One from before the claims does not.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any

import numpy as np
from spacy.tokens import Doc

from ...core.errors import InputError
from ..blocks import Block, Table, new_figure
from ..experiment import Results
from ..metrics import Metric, estimate
from .benchmarks import Case
from .statistics import gap, minus, one_sided_warning, score
from .study import Study

INSTRUCTION = "From your own knowledge, is this claim true or false? Answer with one word: True or False."
ANSWERS = ("True", "False")
CONTROL, CONTROL_CUTOFF = "openai-community/gpt2", date(2017, 12, 31)
_SCORED = ("accuracy", "macro_f1", "supported_recall", "refuted_recall", "auroc", "says_true")
_ROWS = {
    "accuracy": ("Accuracy", 0.710, 0.717, 0.606),
    "accuracy_masked": ("  masked", 0.678, None, None),
    "macro_f1": ("Macro-F1", None, None, None),
    "macro_f1_masked": ("  masked", None, None, None),
    "supported_recall": ("Supported recall", 0.421, 0.277, 0.394),
    "supported_recall_masked": ("  masked", 0.131, 0.039, 0.686),
    "refuted_recall": ("Refuted recall", None, None, None),
    "refuted_recall_masked": ("  masked", None, None, None),
    "auroc": ("AUROC", None, None, None),
    "auroc_masked": ("  masked", None, None, None),
    "recall_drop": ("Recall drop", 0.291, 0.238, -0.292),
    "auroc_drop": ("AUROC drop", None, None, None),
    "delta_p_true": ("ΔP, true claims", None, None, None),
    "delta_p_false": ("ΔP, false claims", None, None, None),
    "delta_delta_p": ("ΔΔP", 0.190, 0.175, 0.009),
}
_PAPER_MODELS = ("Qwen3-14B", "phi-4", "GPT-2-XL")
_AGAINST_CONTROL = {"recall_drop": 0.582, "delta_delta_p": None, "auroc_drop": None}


def mask_entities(doc: Doc) -> str:
    """Each entity becomes a placeholder that names its type."""
    text = doc.text
    for entity in reversed(doc.ents):
        text = f"{text[: entity.start_char]}[{entity.label_}]{text[entity.end_char :]}"
    return text


def probe_metrics(model: str) -> dict[str, Metric]:
    """Over the columns `model` and `model masked`."""
    masked = f"{model} masked"
    lost = {side: gap(f"chance_if_{side}", model, masked) for side in ("true", "false")}
    return {
        name + suffix: score(name, column) for name in _SCORED for suffix, column in (("", model), ("_masked", masked))
    } | {
        "recall_drop": gap("supported_recall", model, masked),
        "auroc_drop": gap("auroc", model, masked),
        "delta_p_true": lost["true"],
        "delta_p_false": lost["false"],
        "delta_delta_p": minus(lost["true"], lost["false"]),
    }


@dataclass(kw_only=True)
class Masking(Study):
    name = "masking"
    steps = ("mask", "ask", "measure")
    models: Sequence[str]
    control: str = CONTROL
    control_cutoff: date = CONTROL_CUTOFF
    masked: list[tuple[Case, str]] = field(default_factory=list)
    rows: list[dict[str, Any]] = field(default_factory=list)

    def mask(self) -> Results:
        cases = self.sample(self.cases, self.limit)
        docs = self.runner.models.parser.stream((case.claim for case in cases), whole=True)
        self.masked = [(case, mask_entities(doc)) for case, doc in zip(cases, docs, strict=True) if doc.ents]
        self.dropped["claims with no entity"] += len(cases) - len(self.masked)
        return {}

    def ask(self) -> Results:
        rows = [{"true": case.is_true} for case, _ in self.masked]
        requests = [f"Claim: {text}" for case, masked in self.masked for text in (case.claim, masked)]
        for number, name in enumerate([*self.models, self.control]):
            is_control = number == len(self.models)
            # The paper's control runs unquantised.
            changes = {"precision": "auto"} if is_control and self.runner.settings.precision == "4bit" else {}
            chances = self.probe("control" if is_control else f"model {number + 1}", name, **changes).chances(
                INSTRUCTION, requests, ANSWERS
            )
            for row, plain, masked in zip(rows, chances[::2], chances[1::2], strict=True):
                row |= {name: plain, f"{name} masked": masked}
        kept = [at for at, row in enumerate(rows) if None not in row.values()]
        self.dropped["claims too long for a model"] += len(rows) - len(kept)
        self.rows, self.masked = [rows[at] for at in kept], [self.masked[at] for at in kept]
        if len({row["true"] for row in self.rows}) < 2:
            raise InputError("The probe needs both true and false claims that name an entity.")
        return self.about_data() | {"rows": len(kept), "supported": sum(row["true"] for row in self.rows)}

    def measure(self) -> Results:
        def estimated(metrics: dict[str, Metric]) -> dict[str, Any]:
            return estimate(self.rows, metrics, [case.claim for case, _ in self.masked], seed=self.seed)

        names, control = [*self.models, self.control], probe_metrics(self.control)
        days, true = [case.day for case, _ in self.masked if case.day], np.mean([row["true"] for row in self.rows])
        return {
            "models": {name: estimated(probe_metrics(name)) for name in names},
            "control": self.control,
            "against_control": {
                name: estimated({key: minus(probe_metrics(name)[key], control[key]) for key in _AGAINST_CONTROL})
                for name in self.models
            },
            "majority": float(max(true, 1 - true)),
            "after_control_cutoff": sum(day > self.control_cutoff for day in days) / len(days) if days else None,
            "warnings": [
                line for name in names for line in one_sided_warning(name, np.array([row[name] for row in self.rows]))
            ],
        }

    def present(self, results: Results) -> Iterator[Block]:
        models = results["models"]
        heads = [name.split("/")[-1] + " (control)" * (name == results["control"]) for name in models]
        rows = [[label, *(found[key] for found in models.values()), *paper] for key, (label, *paper) in _ROWS.items()]
        title = f"{results['rows']:,} claims, {results['supported']:,} true (paper: 2,554 and 819)"
        yield Table(title, ["", *heads, *(f"Paper: {name}" for name in _PAPER_MODELS)], rows)
        against = results["against_control"]
        rows = [
            [_ROWS[key][0], *(found[key] for found in against.values()), paper]
            for key, paper in _AGAINST_CONTROL.items()
        ]
        yield Table(
            "Difference in differences: each model less the control", ["", *heads[:-1], "Paper: Qwen3-14B"], rows
        )
        yield f"Always giving the commoner answer scores {results['majority']:.3f} (paper: 0.679)."
        if (after := results["after_control_cutoff"]) is not None:
            yield f"{after:.1%} of dated claims are after the control's cutoff, {self.control_cutoff} (paper: 97.5%)."
        yield from (f"Warning: {line}" for line in results["warnings"])
        for key in ("supported_recall", "auroc"):
            figure, axes = new_figure(f"{_ROWS[key][0]}, before and after masking", "", _ROWS[key][0])
            for head, found in zip(heads, models.values(), strict=True):
                pair = [found[key], found[f"{key}_masked"]]
                errors = [
                    [each["value"] - each["low"] for each in pair],
                    [each["high"] - each["value"] for each in pair],
                ]
                axes.errorbar(
                    ["as written", "masked"],
                    [each["value"] for each in pair],
                    np.abs(errors),
                    marker="o",
                    capsize=3,
                    label=head,
                )
            axes.margins(x=0.25)
            axes.legend()
            yield figure
        yield from self.present_data(results)

    def items(self) -> Sequence[dict[str, Any]]:
        return [
            {"id": case.id, "claim": case.claim, "masked": masked} | row
            for (case, masked), row in zip(self.masked, self.rows, strict=True)
        ]
