"""Sentence boundaries, on spaCy's tokens so that abbreviations and decimals stay whole."""

import re
from collections.abc import Iterator

from spacy.tokens import Doc, Token

_CLOSERS = frozenset("\"'”’)]»")
_OPENERS = frozenset(
    "The It They He She We I This That These Those There In On A An But However Its His Her Their You".split()
)
_ABBREVIATIONS = frozenset(
    """no vs etc approx fig est dept sgt lt col capt gov sen rep rev hon ft oz lb lbs al ave blvd rd ste
    mon tue tues wed thu thurs fri""".split()
)


def split_sentences(doc: Doc, *, max_words: int) -> Iterator[tuple[int, int]]:
    """Each sentence's offsets. One longer than `max_words` comes in parts, so that no model has to cut it."""
    start = 0
    for token in doc:
        if token.i + 1 == len(doc) or _ends_sentence(token):
            yield from _parts(doc, start, token.i + 1, max_words)
            start = token.i + 1


def _ends_sentence(token: Token) -> bool:
    following = token.nbor()
    if token.text == "." and token.i and token.nbor(-1).text in ("Sat", "Sun") and not following.is_title:
        return False
    if not token.whitespace_ and not (token.text in ".!?。" and following.is_title):
        return False
    while token.text in _CLOSERS and token.i:
        token = token.nbor(-1)
    if re.fullmatch(r"[.!?。！？]+", token.text):
        if token.text == "." and token.i and token.nbor(-1).lower_ in _ABBREVIATIONS:
            return following.text in _OPENERS or (token.nbor(-1).lower_ == "no" and not following.like_num)
        return following.text != "&" and (token.text == "." or not following.is_lower)
    return token.text.endswith(".") and following.text in _OPENERS


def _parts(doc: Doc, start: int, end: int, max_words: int) -> Iterator[tuple[int, int]]:
    while start < end:
        stop = end
        if end - start > max_words:
            window = range(start + max_words // 3, min(start + max_words, end - 5))
            stop = 1 + max(window, key=lambda at: ({";": 3, ",": 2}.get(doc[at].text, bool(doc[at].whitespace_)), at))
        yield doc[start:stop].start_char, doc[start:stop].end_char
        start = stop
