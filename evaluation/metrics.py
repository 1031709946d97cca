"""Metrics over per-row columns, and their bootstrap intervals."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.metrics import precision_recall_curve, roc_auc_score, roc_curve

from ..core.records import Span

Columns = dict[str, np.ndarray]
Metric = Callable[[Columns], float]
RESAMPLES = 500


def ratio(part: str, whole: str) -> Metric:
    """One column's sum over another's. Rows where either is unknown are left out."""

    def metric(columns: Columns) -> float:
        known = ~np.isnan(columns[part] + columns[whole])
        total = columns[whole][known].sum()
        return columns[part][known].sum() / total if total else math.nan

    return metric


def f1(hits: str, found: str, true: str) -> Metric:
    return lambda columns: 2 * ratio("hits", "both")({"hits": columns[hits], "both": columns[found] + columns[true]})


def mean_seconds(columns: Columns) -> float:
    """Unknown if any row came from the cache: the rest would be the rows that needed no model."""
    return float(columns["seconds"].mean())


def _ranked(metric: Callable[[np.ndarray, np.ndarray], float]) -> Metric:
    """A metric of labels and scores, which needs both classes. Rows with no score are left out."""

    def guarded(columns: Columns) -> float:
        known = ~np.isnan(columns["score"])
        labels = columns["faulty"][known]
        return metric(labels, columns["score"][known]) if 0 < labels.sum() < len(labels) else math.nan

    return guarded


def _best_f1(labels: np.ndarray, scores: np.ndarray) -> float:
    precision, recall, _ = precision_recall_curve(labels, scores)
    return float((2 * precision * recall / (precision + recall).clip(1e-9)).max())


def _best_balanced_accuracy(labels: np.ndarray, scores: np.ndarray) -> float:
    false_rate, true_rate, _ = roc_curve(labels, scores)
    return float((1 + true_rate - false_rate).max() / 2)


def calibration_error(labels: np.ndarray, scores: np.ndarray, bins: int = 10) -> float:
    """Over bins of equal width: the gap between mean score and share of faulty rows, weighted by size."""
    bin_of = np.minimum((scores * bins).astype(int), bins - 1)
    return float(np.abs(np.bincount(bin_of, scores - labels)).sum() / len(labels))


auroc = _ranked(lambda labels, scores: float(roc_auc_score(labels, scores)))
best_f1 = _ranked(_best_f1)
best_balanced_accuracy = _ranked(_best_balanced_accuracy)
expected_calibration_error = _ranked(calibration_error)


def threshold_for_recall(labels: np.ndarray, scores: np.ndarray, recall: float) -> float:
    """The highest threshold, to three places, that flags at least this share of the faulty rows."""
    faulty = np.sort(scores[labels == 1])[::-1]
    return min(
        max(math.floor((faulty[math.ceil(round(recall * len(faulty), 9)) - 1] - 1e-4) * 1000) / 1000, 0.001), 0.999
    )


def estimate(
    rows: Sequence[Mapping[str, Any]], metrics: Mapping[str, Metric], clusters: Sequence[str], *, seed: int
) -> dict[str, dict[str, float] | None]:
    """Each metric with a 95% interval, from resampling whole clusters. None where the labels can't give it."""
    columns = {name: np.array([row[name] for row in rows], dtype=float) for name in rows[0]}
    _, cluster_of = np.unique(clusters, return_inverse=True)
    members = [np.flatnonzero(cluster_of == cluster) for cluster in range(cluster_of.max() + 1)]
    draws = np.random.default_rng(seed).integers(len(members), size=(RESAMPLES, len(members)))
    samples = [np.concatenate([members[at] for at in draw]) for draw in draws]
    resampled = [{name: column[sample] for name, column in columns.items()} for sample in samples]
    estimates: dict[str, dict[str, float] | None] = {}
    for name, metric in metrics.items():
        if math.isnan(value := metric(columns)):
            estimates[name] = None
            continue
        low, high = np.nanpercentile([metric(sample) for sample in resampled], [2.5, 97.5])
        estimates[name] = {"value": round(float(value), 4), "low": round(float(low), 4), "high": round(float(high), 4)}
    return estimates


def character_mask(length: int, spans: Sequence[Span]) -> np.ndarray:
    mask = np.zeros(length, dtype=bool)
    for span in spans:
        mask[span.start : span.end] = True
    return mask


def word_distance(first: str, second: str) -> int:
    """Levenshtein distance over words."""
    targets = second.split()
    row = list(range(len(targets) + 1))
    for number, word in enumerate(first.split(), 1):
        previous, row = row, [number]
        for at, target in enumerate(targets):
            row.append(min(previous[at + 1] + 1, row[at] + 1, previous[at] + (word != target)))
    return row[-1]
