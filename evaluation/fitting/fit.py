"""`eval fit`: trains the head, then calibrates it and sets its thresholds on rows that it was not trained on."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score, roc_auc_score
from sklearn.model_selection import GroupKFold

from ...core.errors import InputError
from ...runs.runner import Runner
from ...tools.scoring.head import Head, HeadCard, choose_head
from ..datasets import Labelled, label_rows
from .examples import Example, make_example
from .generated import generate_rows
from .perturbed import perturb_rows
from .training import Recipe, draft_logits, train

FOLDS = 3
MIN_OF_EACH_LABEL = 10
# Each kind of added row counts for this share of all the labelled rows together.
ADDED_SHARES = {"verified": 0.05, "perturbed": 0.12, "generated": 0.12}
# The edit threshold leaves this share of the first file's clean drafts below it.
CLEAN_LEFT_ALONE = 0.87


def fit_head(
    datasets: Mapping[str, Sequence[Labelled]],
    runner: Runner,
    *,
    generated: int,
    from_scratch: bool,
    portable: bool,
    seed: int,
) -> tuple[Head, dict[str, Any]]:
    for name, rows in datasets.items():
        faulty = sum(row.hallucinated for row in rows)
        if min(faulty, len(rows) - faulty) < MIN_OF_EACH_LABEL:
            raise InputError(
                f"{name} has {faulty} faulty and {len(rows) - faulty} clean rows; "
                f"fitting needs {MIN_OF_EACH_LABEL} of each."
            )
    labelled = {name: _examples(name, rows, runner) for name, rows in datasets.items()}
    added = {
        name: _examples(name, rows, runner) for name, rows in _added_rows(datasets, runner, generated, seed).items()
    }
    examples, weights = _mix(list(labelled.values()), added)
    start = _starting_point(examples[0], runner, from_scratch=from_scratch, portable=portable)

    recipe, sources = Recipe(seed=seed), [example.source for example in examples]
    held_out = np.zeros(len(examples))
    for fold, (kept, left) in enumerate(GroupKFold(FOLDS).split(sources, groups=sources), 1):
        runner.models.notify(f"Training on fold {fold} of {FOLDS}")
        head = train([examples[at] for at in kept], weights[kept], start, recipe)
        held_out[left] = draft_logits(head, [examples[at] for at in left])
    runner.models.notify("Training on all rows")
    head = train(examples, weights, start, recipe)

    logits = np.split(held_out, np.cumsum([len(each) for each in labelled.values()]))[:-1]
    labels = [np.array([example.faulty for example in each]) for each in labelled.values()]
    head.card, scores = _calibrate(head.card, logits, labels)
    chosen = {name: value for name in ("threshold", "edit_threshold") if (value := getattr(runner.settings, name))}
    head.card = head.card.model_copy(update=chosen)
    summary = {
        name: {
            "rows": len(label),
            "auroc": roc_auc_score(label, score),
            "balanced_accuracy": balanced_accuracy_score(label, score >= head.card.threshold),
        }
        for name, label, score in zip(labelled, labels, scores, strict=True)
    }
    return head, {"held_out": summary, "card": head.card.model_dump(), "seed": seed, "provenance": runner.provenance()}


def _examples(name: str, rows: Sequence[Labelled], runner: Runner) -> list[Example]:
    examples = []
    # Rows of one source go together, so that it is indexed once.
    for number, row in enumerate(sorted(rows, key=lambda row: row.source_key)):
        if number % 200 == 0:
            runner.models.notify(f"Reading {name}: row {number + 1} of {len(rows)}")
        examples.append(make_example(row, runner.bench.index(row.job.sources), runner.models))
    return [example for example in examples if example]


def _added_rows(
    datasets: Mapping[str, Sequence[Labelled]], runner: Runner, count: int, seed: int
) -> dict[str, list[Labelled]]:
    rows = [row for each in datasets.values() for row in each]
    drafts = {row.draft.strip() for row in rows}
    repaired = {row.repair: row for row in rows if row.repair and row.repair.strip() not in drafts}
    return {
        "verified": [
            Labelled(job=row.job.model_copy(update={"draft": text}), hallucinated=False)
            for text, row in repaired.items()
        ],
        "perturbed": label_rows(list(perturb_rows(rows, runner.models.parser, count // 3, seed=seed))),
        "generated": label_rows(list(generate_rows(count - count // 3, seed=seed))),
    }


def _mix(labelled: list[list[Example]], added: Mapping[str, list[Example]]) -> tuple[list[Example], np.ndarray]:
    """A file counts by the root of its number of sentences, and its faulty and clean rows count equally."""
    shares = np.sqrt([sum(len(example.claims) for example in each) for each in labelled])
    parts = [
        *zip(labelled, shares / shares.sum(), strict=True),
        *((each, ADDED_SHARES[name]) for name, each in added.items()),
    ]
    weights = []
    for examples, share in parts:
        faulty = np.array([example.faulty for example in examples], dtype=int)
        weights += list(share / np.bincount(faulty)[faulty] / len(set(faulty))) if examples else []
    return [example for examples, _ in parts for example in examples], np.array(weights)


def _starting_point(example: Example, runner: Runner, *, from_scratch: bool, portable: bool) -> Head | HeadCard:
    fingerprint = None if portable else runner.models.entailment.fingerprint
    if not from_scratch and (shipped := choose_head(fingerprint, None)).card.fingerprint == fingerprint:
        return shipped
    words = example.claims[0]
    return HeadCard(
        fingerprint=fingerprint, state_size=0 if portable else words.states.shape[1], cue_size=words.cues.shape[1]
    )


def _calibrate(card: HeadCard, logits: list[np.ndarray], labels: list[np.ndarray]) -> tuple[HeadCard, list[np.ndarray]]:
    """Platt scaling on the first file; one threshold, for the best mean balanced accuracy over all files."""
    if not all(0 < label.sum() < len(label) for label in labels):
        raise InputError("Too few rows have a claim that can be checked; each file needs both faulty and clean ones.")
    platt = LogisticRegression().fit(logits[0][:, None], labels[0])
    slope, intercept = float(platt.coef_[0, 0]), float(np.ravel(platt.intercept_)[0])
    if slope <= 0:
        raise InputError(
            "The head does no better than chance on held-out rows. Is hallucinated true for the faulty ones?"
        )
    scores = [platt.predict_proba(each[:, None])[:, 1] for each in logits]
    grid = np.arange(5, 96) / 100
    accuracy = np.mean(
        [
            [balanced_accuracy_score(label, score >= at) for at in grid]
            for label, score in zip(labels, scores, strict=True)
        ],
        0,
    )
    # Smoothing keeps the choice off a chance peak.
    threshold = float(grid[np.convolve(accuracy, np.ones(9), "same").argmax()])
    edit_threshold = max(threshold + 0.02, round(float(np.quantile(scores[0][~labels[0]], CLEAN_LEFT_ALONE)), 2))
    update = {
        "slope": slope,
        "intercept": intercept,
        "threshold": threshold,
        "edit_threshold": min(edit_threshold, 0.99),
    }
    return card.model_copy(update=update), scores
