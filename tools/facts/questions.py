"""A short answer and its question, read as one statement."""

from spacy.tokens import Doc, Token

from .triples import SUBJECTS


def frame_answer(question: Doc, answer: Doc) -> tuple[str, str]:
    """The words that go before and after an answer to make a statement of it."""
    words = [token for token in question if token.text != "?"]
    asking = next((token for token in words if token.tag_ in ("WDT", "WP", "WP$", "WRB")), None)
    verb = next((token for token in words if asking and token.i > asking.i and _is_finite(token)), None)
    if asking is None or verb is None:
        return f"{_join(words)}: ", "."
    counted = words[asking.i + 2 : verb.i] if asking.i + 1 < verb.i and words[asking.i + 1].lower_ == "many" else []
    setting, rest = words[: asking.i], words[verb.i :]
    if (verb.pos_ != "AUX" and verb.lemma_ != "do") or not (subject := _subject_after(verb)):
        return f"{_join(setting)} ".lstrip(), f" {_join(counted + rest)}."
    predicate = [token for token in rest[1:] if token not in subject]
    linked = answer[0].pos_ in ("ADP", "SCONJ", "ADV") or (predicate and predicate[-1].pos_ == "ADP")
    link = "" if linked else {"why": "because of", "where": "in"}.get(asking.lower_, "")
    before = " ".join(filter(None, [_join(subject), verb.text, _join(predicate), _join(setting).lower(), link]))
    return f"{before[0].upper()}{before[1:]} ", f" {_join(counted)}".rstrip() + "."


def state_yes_or_no(question: Doc, *, yes: bool) -> str:
    """ "Is it open?" as "It is open." or "It is not open."."""
    words = [token for token in question if token.text != "?"]
    if not words or not (subject := _subject_after(words[0])):
        return f"It is {'true' if yes else 'false'} that {_join(words)}."
    predicate = [token for token in words[1:] if token not in subject]
    return f"{_join(subject)} {words[0].lower_}{'' if yes else ' not'} {_join(predicate)}."


def _is_finite(token: Token) -> bool:
    return token.tag_ in ("VBD", "VBP", "VBZ", "MD") or token.dep_ == "ROOT"


def _subject_after(verb: Token) -> list[Token]:
    """The subject of an inverted question, which stands right after the auxiliary."""
    for token in verb.doc[verb.i + 1 :]:
        if token.dep_ in SUBJECTS | {"attr"} and token.left_edge.i == verb.i + 1:
            # The parser tends to hang the predicate on the subject, as in "Is [the drug approved]".
            end = min((child.left_edge.i for child in token.rights if child.dep_ != "prep"), default=len(token.doc))
            return [word for word in token.subtree if word.i < end and word.text != "?" and not _is_stranded(word)]
    after = [token for token in verb.doc[verb.i + 1 :] if token.text != "?"]
    return after[:-1] if verb.lemma_ == "do" else []


def _is_stranded(token: Token) -> bool:
    return token.pos_ == "ADP" and not any(True for _ in token.rights)


def _join(words: list[Token]) -> str:
    return "".join(token.text_with_ws for token in words).strip()
