"""Dropping one member of "A, B and C", with the commas and the "and" put right."""

from collections.abc import Iterator

from spacy.tokens import Span, Token

from ..facts.triples import SUBJECTS, is_verb
from .splice import Change

_HELPERS = ("aux", "auxpass", "neg")


def conjunct_cuts(first: Token) -> Iterator[Change]:
    members = sorted([first, *first.conjuncts])
    doc = first.doc
    joiners = [word for word in doc[first.i : members[-1].i] if word.dep_ == "cc" and word.head in members]
    # A shortened subject would no longer agree with its verb.
    if not joiners or first.dep_ in SUBJECTS or first.head.lower_ == "between" or joiners[-1].lower_ == "nor":
        return
    extents = [_extent(member, members) for member in members]
    if both := [child for child in first.subtree if child.dep_ == "preconj" and child.i < first.i]:
        if len(members) == 2 and not is_verb(first):
            yield from _cuts_after_both(both[0], members, extents)
        return
    yield from _first_cut(members, extents)
    for at in range(1, len(members) - 1):
        if not any(extents[at - 1].end <= joiner.i < extents[at].start for joiner in joiners):
            lone_comma = len(members) == 3 and doc[extents[at].end].text == ","
            yield Change(extents[at - 1].end_char, extents[at].end_char + lone_comma)
    if len(members) == 2 or joiners[0].i < extents[-2].start:
        yield Change(extents[-2].end_char, extents[-1].end_char)
    else:
        comma = "," if len(members) > 3 and joiners[-1].nbor(-1).text == "," else ""
        yield Change(extents[-3].end_char, extents[-1].end_char, f"{comma} {joiners[-1].text} {extents[-2].text}")


def _first_cut(members: list[Token], extents: list[Span]) -> Iterator[Change]:
    first, second = members[:2]
    start = extents[0].start_char
    # A fragment or a gerund at the start is where the parser most often takes the wrong reach.
    if extents[0].start == 0 and first.tag_ not in ("VBD", "VBP", "VBZ", "VBN", "VB"):
        return
    if is_verb(first) and not any(child.dep_ in SUBJECTS for child in second.children):
        # The subject stays. So do the helping verbs, if the second verb leans on them.
        leans = first.tag_ == second.tag_ and not any(child.dep_ in _HELPERS for child in second.children)
        start = min([first, *(child for child in first.lefts if child.dep_ in _HELPERS and not leans)]).idx
    elif is_verb(first) and any(child.dep_ in SUBJECTS and child.pos_ == "PRON" for child in second.children):
        return
    after = extents[1].start_char
    if len(members) == 3 and first.doc[extents[1].end].text == ",":
        yield Change(start, extents[1].end_char + 1, extents[1].text)
    else:
        yield Change(start, after)


def _cuts_after_both(both: Token, members: list[Token], extents: list[Span]) -> Iterator[Change]:
    doc = both.doc
    if members[0].pos_ == members[1].pos_:
        yield Change(both.idx, extents[1].end_char, doc[both.i + 1 : extents[0].end].text)
    yield Change(both.idx, extents[1].start_char)


def _extent(member: Token, members: list[Token]) -> Span:
    """A member's own words: not the later members, nor the commas and conjunctions that lead to them."""
    doc = member.doc
    later = min((other.left_edge.i for other in members if other.i > member.i), default=len(doc))
    end = max(member.i + 1, min(later, member.right_edge.i + 1))
    while end - 1 > member.i and (doc[end - 1].text in ",.;!?" or "cc" in (doc[end - 1].dep_, doc[end - 1].head.dep_)):
        end -= 1
    return doc[member.left_edge.i : end]
