"""The parts that a sentence can lose and stay grammatical, read from its parse."""

from collections.abc import Iterator

from spacy.tokens import Doc, Token

from ..facts.triples import SUBJECTS, is_verb
from .conjuncts import conjunct_cuts
from .splice import Change

_ASIDES = frozenset({"appos", "relcl", "acl", "advcl", "parataxis", "npadvmod"})
_SETTINGS = frozenset(
    """in on at during after before since despite including with without near because due following amid
    across throughout within while according like by for from""".split()
)
_KEPT_MODIFIERS = frozenset(
    """not never no only former alleged allegedly almost nearly about around more less least most few many
    much such other same first last next previous possible possibly potential reportedly probably likely
    hardly rarely longer fake""".split()
)
_CONDITIONS = frozenset({"if", "unless", "when", "until", "whether", "than", "except"})


def optional_constituents(doc: Doc) -> list[Change]:
    return list(dict.fromkeys(change for token in doc for change in _cuts(token) if change.end > change.start))


def _cuts(token: Token) -> Iterator[Change]:
    first, last = token.left_edge, token.right_edge
    if token.conjuncts and token.dep_ != "conj":
        yield from conjunct_cuts(token)
    if (token.dep_ in _ASIDES and not _is_needed(token)) or (token.dep_ == "prep" and _is_setting(token)):
        yield _cut_aside(first, last)
    elif (token.dep_ in ("amod", "advmod") and _is_decoration(token)) or _is_title_or_forename(token):
        yield _cut_modifier(first, last)


def _is_needed(token: Token) -> bool:
    """Without its condition, or the clause that picks out its noun, a sentence would claim more than it did."""
    if token.left_edge.lower_ in _CONDITIONS or token.left_edge.lower_ == "-":
        return True
    set_off = token.left_edge.i == 0 or token.left_edge.nbor(-1).text in ",(—–" or token.left_edge.text in ",("
    if token.dep_ == "appos":
        return not set_off
    if token.dep_ in ("relcl", "acl") and not set_off:
        indefinite = any(child.lower_ in ("a", "an") for child in token.head.lefts)
        return not (
            indefinite
            and token.head.dep_ in ("attr", "dobj")
            and any(c.dep_ in ("amod", "compound") for c in token.head.lefts)
        )
    return token.dep_ == "npadvmod" and not (is_verb(token.head) and token.ent_type_ in ("DATE", "TIME"))


def _is_setting(token: Token) -> bool:
    """A prepositional phrase that adds a circumstance, rather than completing its verb."""
    head = token.head
    # In "with the mayor warning that", the parser often leaves the participle outside the phrase.
    if token.lower_ == "with" and any(
        word.tag_ == "VBG" for word in token.doc[token.right_edge.i + 1 : token.right_edge.i + 3]
    ):
        return False
    if token.left_edge.i == 0 or token.left_edge.nbor(-1).text == ",":
        return head.dep_ == "ROOT" or token.left_edge.i > 0
    if token.lower_ not in _SETTINGS and token.lower_ != "such" and token.left_edge.lower_ != "such":
        return False
    timely = any(word.ent_type_ in ("DATE", "TIME") for word in token.children)
    if not is_verb(head):
        return (
            head.pos_ in ("NOUN", "PROPN")
            and head.dep_ not in SUBJECTS
            and (token.lower_ not in ("for", "by", "from", "on") or timely)
        )
    completed = any(
        child.dep_ in ("dobj", "attr", "acomp", "prep", "xcomp", "agent", "npadvmod") and child.i < token.i
        for child in head.rights
    )
    return (
        completed
        or (timely and head.lemma_ != "be")
        or token.lower_ in ("because", "despite", "after", "during", "amid")
    )


def _is_decoration(token: Token) -> bool:
    words = list(token.subtree)
    # A long "modifier" is usually a misread phrase that holds the noun itself.
    if len(words) > 3 or any(word.lower_ in _KEPT_MODIFIERS or word.tag_ in ("JJR", "JJS", "WRB") for word in words):
        return False
    hyphened = (
        token.right_edge.i + 1 < len(token.doc)
        and not token.right_edge.whitespace_
        and token.right_edge.nbor().text != ","
    )
    adverb = token.dep_ == "advmod"
    return (
        token.i < token.head.i
        and not hyphened
        and not token.ent_type_.startswith(("ORG", "GPE", "FAC"))
        and (not adverb or token.lower_.endswith("ly"))
    )


def _is_title_or_forename(token: Token) -> bool:
    if (
        token.dep_ != "compound"
        or token.head.ent_type_ != "PERSON"
        or not token.whitespace_
        or token.right_edge != token
    ):
        return False
    # "The late singer Ann Lee" can't lose "singer" alone.
    return token.left_edge.i == 0 or token.left_edge.nbor(-1).dep_ not in ("det", "amod", "poss")


def _end(token: Token) -> int:
    return token.idx + len(token)


def _cut_aside(first: Token, last: Token) -> Change:
    """Takes the commas or brackets around it too."""
    doc = first.doc
    while last.i > first.i and last.text in ".!?,":
        last = last.nbor(-1)
    following = last.nbor() if last.i + 1 < len(doc) else None
    if first.i == 0:
        rest = doc[last.i + 1 + (following is not None and following.text == ",") :]
        return Change(0, rest.start_char if len(rest) > 2 else 0)
    before = first.nbor(-1)
    if before.text in ",(—–" and before.i:
        closes = following is not None and following.text == {"(": ")"}.get(before.text, before.text)
        # After an opening phrase or before "and", the second comma still has work to do.
        needed = (
            following is not None
            and before.text == ","
            and following.i + 1 < len(doc)
            and following.nbor().dep_ in ("cc", "det", "nsubj")
        )
        return Change(_end(before.nbor(-1)), _end(following if following and closes and not needed else last))
    return Change(_end(before), _end(last))


def _cut_modifier(first: Token, last: Token) -> Change:
    doc = first.doc
    rest = doc[last.i + 1 + (last.nbor().text == ",") :]
    start = first.idx
    if first.i > 1 and first.nbor(-1).text == "," and first.nbor(-2).dep_ == "amod":
        return Change(_end(first.nbor(-2)), _end(last))
    if first.i and first.nbor(-1).lower_ in ("a", "an") and len(rest):
        article = first.nbor(-1).text[0] + "n" * (
            rest[0].lower_[0] in "aeio" or rest[0].lower_.startswith(("un", "up", "um"))
        )
        return Change(first.nbor(-1).idx, rest.start_char, f"{article} ")
    return Change(start, rest.start_char if len(rest) else start)
