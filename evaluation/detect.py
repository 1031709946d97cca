"""`eval detect`: how well errors are found, by the data's labels."""

import math
from typing import Any

import numpy as np
from sklearn.calibration import calibration_curve

from ..core.errors import InputError
from ..runs.runner import Runner
from . import metrics, systems
from .datasets import Labelled
from .experiment import Entry, Prediction, Study, compare
from .metrics import character_mask, f1, ratio

METRICS: dict[str, metrics.Metric] = {
    "f1": f1("caught", "flagged", "faulty"),
    "precision": ratio("caught", "flagged"),
    "recall": ratio("caught", "faulty"),
    "balanced_accuracy": lambda columns: (
        (ratio("caught", "faulty")(columns) + 1 - ratio("false_alarm", "clean")(columns)) / 2
    ),
    "span_f1": f1("characters_caught", "characters_flagged", "characters_marked"),
    "auroc": metrics.auroc,
    "best_f1": metrics.best_f1,
    "best_balanced_accuracy": metrics.best_balanced_accuracy,
    "calibration_error": metrics.expected_calibration_error,
    "clean_drafts_flagged": ratio("false_alarm", "clean"),
    "true_facts_flagged": ratio("true_facts_flagged", "true_facts"),
    "grounded_with_error": ratio("missed", "grounded"),
    "unchecked": ratio("unchecked", "row"),
    "seconds": metrics.mean_seconds,
}


def entries(runner: Runner, *, all_pairs_rows: int) -> list[Entry]:
    # Loaded now, so that no row's time includes it.
    _ = runner.models.parser, runner.models.encoder, runner.models.entailment
    return [
        Entry("factrace", systems.factrace(runner, "check")),
        Entry("flag everything", systems.flag_everything),
        Entry("paper scorer", systems.paper_scorer(runner)),
        Entry("all-pairs entailment", systems.all_pairs(runner), all_pairs_rows),
    ]


def tally(row: Labelled, prediction: Prediction) -> dict[str, Any]:
    result, errors = prediction.result, row.errors
    flagged, grounded = result.status == "flagged", result.status == "grounded"
    found, marked = character_mask(len(row.draft), result.spans), character_mask(len(row.draft), row.spans or [])
    located = 1 if row.spans is not None else math.nan
    true_facts = [fact for fact in result.facts if errors is not None and not any(map(fact.overlaps, errors))]
    return {
        "row": 1,
        "faulty": row.hallucinated,
        "clean": not row.hallucinated,
        "flagged": flagged,
        "grounded": grounded,
        "unchecked": not flagged and not grounded,
        "caught": flagged and row.hallucinated,
        "false_alarm": flagged and not row.hallucinated,
        "missed": grounded and row.hallucinated,
        "score": result.score,
        "characters_flagged": located * found.sum(),
        "characters_marked": located * marked.sum(),
        "characters_caught": located * (found & marked).sum(),
        "true_facts": len(true_facts),
        "true_facts_flagged": sum(fact.flagged for fact in true_facts),
        "seconds": prediction.seconds,
    }


def measure(predictions: dict[str, list[Prediction]], study: Study) -> dict[str, Any]:
    pairs = zip(study.rows, predictions["factrace"], strict=True)
    scored = np.array(
        [(row.hallucinated, each.result.score) for row, each in pairs if each.result.score is not None]
    ).reshape(-1, 2)
    labels, scores = scored.T
    found: dict[str, Any] = {"table": compare(predictions, study, tally, METRICS)}
    if 0 < labels.sum() < len(labels):
        observed, predicted = calibration_curve(labels, scores, n_bins=10)
        found["calibration"] = {"score": predicted.tolist(), "faulty": observed.tolist()}
        found["thresholds"] = [_at_threshold(labels, scores, step / 20) for step in range(1, 20)]
    if recall := study.options.get("recall"):
        if not labels.any():
            raise InputError("--recall needs at least one row that is labelled as hallucinated.")
        found["for_recall"] = {"wanted": recall} | _at_threshold(
            labels, scores, metrics.threshold_for_recall(labels, scores, recall)
        )
    return found


def _at_threshold(labels: np.ndarray, scores: np.ndarray, threshold: float) -> dict[str, float]:
    flagged = scores >= threshold
    rates = {"recall": flagged[labels == 1], "clean_drafts_flagged": flagged[labels == 0]}
    return {"threshold": threshold} | {
        name: round(float(hits.sum() / max(1, len(hits))), 4) for name, hits in rates.items()
    }
