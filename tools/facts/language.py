"""Telling text that the English models can't judge."""

from functools import cache, lru_cache
from typing import Any

_COMMON = frozenset(
    "the and of with that this is are was were has have had from by for it its not they he she which at".split()
)


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


@lru_cache(maxsize=6000)
def foreign_language(text: str) -> str | None:
    """The code of the text's language, where it is clearly not English."""
    letters = [character for character in text if character.isalpha()]
    words = text.split()
    if sum(word.lower() in _COMMON for word in words) >= max(1, len(words) / 8):
        return None
    other_script = sum(character > "\u024f" for character in letters) > len(letters) / 2
    # Names and short labels fool the identifier: it takes some ordinary words to tell.
    if not other_script and (
        len(words) < 4 or not any(word.islower() and word.rstrip(".,").isalpha() for word in words)
    ):
        return None
    ranking = _identifier().rank(text)
    (language, likelihood), english = ranking[0], dict(ranking)["en"]
    return language if other_script or (likelihood > 0.4 and likelihood > 60 * english) else None
