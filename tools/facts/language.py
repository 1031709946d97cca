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


def may_be_foreign(text: str) -> bool:
    """A quick look, which spares most runs the second that the identifier takes to load."""
    words = text.split()
    if sum(word.lower() in _COMMON for word in words) >= max(1, len(words) / 8):
        return False
    # Names and short labels fool the identifier: it takes some ordinary words to tell.
    has_words = len(words) >= 4 and any(word.islower() and word.rstrip(".,").isalpha() for word in words)
    return has_words or _in_other_script(text)


def _in_other_script(text: str) -> bool:
    letters = [character for character in text if character.isalpha()]
    return sum(character > "\u024f" for character in letters) > len(letters) / 2


@lru_cache(maxsize=6000)
def foreign_language(text: str) -> str | None:
    """The code of the text's language, where it is clearly not English."""
    if not may_be_foreign(text):
        return None
    ranking = _identifier().rank(text)
    (language, likelihood), english = ranking[0], dict(ranking)["en"]
    return language if _in_other_script(text) or (likelihood > 0.4 and likelihood > 60 * english) else None
