"""Words reduced to what two texts can be compared by."""

import re
import unicodedata
from functools import lru_cache

import snowballstemmer
from spacy.lang.en.stop_words import STOP_WORDS

_WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+")
_INNER_HYPHEN = re.compile(r"(?<=[^\W\d_])-(?=[^\W\d_])")
# spaCy's list is made for topic search, and drops words that a fact can turn on.
_MEANINGFUL = frozenset(
    """one two three four five six eight nine ten eleven twelve fifteen twenty forty fifty sixty hundred
    first third last next top bottom front back full empty above below before after more less most least
    never none nothing always name call side part amount serious move show take made make used well
    alone former latter up down out""".split()
)
FUNCTION_WORDS = frozenset((STOP_WORDS - _MEANINGFUL) | {"s", "t", "n"})


@lru_cache(maxsize=200_000)
def stem(word: str) -> str:
    plain = "".join(c for c in unicodedata.normalize("NFKD", word.casefold()) if not unicodedata.combining(c))
    if plain[:1].isdigit():
        return plain.replace(",", "")
    return snowballstemmer.stemmer("english").stemWord(plain)


def stems(text: str) -> list[str]:
    """Every word's stem, in order."""
    return [stem(word) for word in _WORD.findall(unicodedata.normalize("NFC", text))]


def terms(text: str) -> set[str]:
    """The stems of the words that carry content. "Wi-Fi" also gives "wifi"."""
    text = unicodedata.normalize("NFC", text)
    words = _WORD.findall(text) + (_WORD.findall(_INNER_HYPHEN.sub("", text)) if "-" in text else [])
    return {stem(word) for word in words if word.lower() not in FUNCTION_WORDS}
