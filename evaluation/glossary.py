"""Each metric's heading and meaning, for reports."""

GLOSSARY = {
    "f1": ("F1", "By draft; a draft is found if its status is flagged."),
    "precision": ("Precision", "Of the flagged drafts, the share that hold an error."),
    "recall": ("Recall", "Of the drafts that hold an error, the share flagged."),
    "balanced_accuracy": ("Balanced accuracy", "The mean of recall on faulty and on clean drafts."),
    "span_f1": ("Span F1", "By character, flagged spans against marked spans."),
    "auroc": ("AUROC", "How well score ranks faulty drafts above clean ones."),
    "best_f1": ("Best F1", "At the best threshold for these very rows: a ceiling, fair to baselines."),
    "best_balanced_accuracy": ("Best balanced accuracy", "Likewise."),
    "calibration_error": ("Calibration error", "Expected calibration error of score, over ten bins of equal width."),
    "clean_drafts_flagged": ("Clean drafts flagged", "False alarms, by draft."),
    "true_facts_flagged": ("True facts flagged", "Of the facts that touch no marked error, the share flagged."),
    "grounded_with_error": ("Grounded, with an error", "Of the grounded results, the share that hold a marked error."),
    "unchecked": ("Unchecked", "Rows that were unchecked or failed. They count as not flagged."),
    "marked_changed": (
        "Marked characters changed",
        "Of the characters in marked errors, the share changed or removed.",
    ),
    "unmarked_kept": ("Unmarked characters kept", "Of all other characters, the share kept."),
    "clean_unchanged": ("Clean drafts unchanged", "Returned character for character."),
    "nearer": ("Nearer", "Faulty drafts that end nearer the verified text, by word edit distance."),
    "further": ("Further", "Faulty drafts that end further from it."),
    "grounded_with_error_before": (
        "Grounded with an error, before",
        "Of drafts grounded from the start, the faulty share.",
    ),
    "grounded_with_error_after": (
        "Grounded with an error, after",
        "Of grounded results, those with a marked error untouched.",
    ),
    "corrections": ("Corrections a row", "Edits that replace words, rather than remove them."),
    "wrong_corrections": (
        "Wrong corrections",
        "Corrections that get no nearer the verified text or, where there is none, change no marked error.",
    ),
    "seconds": ("Seconds a row", "Models loaded. Left out where cached outputs were used; --fresh times every row."),
}
