"""Carrying a change of a statement over to the draft, leaving its Markdown and all other text as they were."""

import difflib
import re
from itertools import accumulate, pairwise
from typing import NamedTuple

from ...core.records import Claim

_WORDS = re.compile(r"\s*(?:\d+(?:[.,:]\d+)*|\w+(?:['’]\w+)?|\S|\Z)")
# Past this many words, the commonest are not used as anchors, which keeps a diff from taking quadratic time.
_LONG = 3000
_CITATION = r"\s*(?:\[\^?[^\[\]]*\](?!\()|【[^】]*】|\([^()]*\d\))"
_MARKUP = re.compile(rf"(?P<citation>{_CITATION})|\*+|_+|~~|\[|\]\([^)]*\)|</?\w[^>]*>")
_LINE_PREFIX = re.compile(r"[ \t>]*(?:(?:[-*+•◦▪‣·]|#{1,6}|\(?\d{1,3}[.)]|\(?[a-z]\)|\[[ xX]\]|Step \d+[:.])[ \t]+)*")
_BREAK = r"(?:\r\n|\r(?!\n)|\n)"


class Change(NamedTuple):
    """Replace a stretch of some text."""

    start: int
    end: int
    after: str = ""


def apply_changes(text: str, changes: list[Change]) -> str:
    for change in sorted(changes, reverse=True):
        text = text[: change.start] + change.after + text[change.end :]
    return text


def diff(before: str, after: str) -> list[Change]:
    """The word-level changes that turn one text into the other."""
    old, new = _WORDS.findall(before), _WORDS.findall(after)
    starts = list(accumulate(map(len, old), initial=0))
    changes = []
    for _, first, last, new_first, new_last in difflib.SequenceMatcher(None, old, new, len(old) > _LONG).get_opcodes():
        removed, added = "".join(old[first:last]), "".join(new[new_first:new_last])
        # A word carries the space before it, so both sides may share that space, or a word whose space alone changed.
        same_start = int(removed[:1] == added[:1] == " ")
        shared = (
            old[last - 1].strip() if removed and added and old[last - 1].strip() == new[new_last - 1].strip() else ""
        )
        if removed != added:
            changes.append(
                Change(
                    starts[first] + same_start, starts[last] - len(shared), added[same_start : len(added) - len(shared)]
                )
            )
    return changes


def place_change(text: str, claim: Claim, change: Change) -> Change | None:
    """The change in the draft's offsets. None if it touches code, a URL or borrowed words, such as the question's."""
    if change.start == change.end:
        # An insertion takes a neighbouring character along, to have a place.
        at = min(change.start, len(claim.statement) - 1)
        character = claim.statement[at]
        change = Change(at, at + 1, change.after + character if at == change.start else character + change.after)
    start, end, after = change
    if not after and start == 0 and end < len(claim.statement):
        end, after = end + 1, claim.statement[end]
    if start == 0 and claim.statement[0].isupper():
        after = after[:1].upper() + after[1:]
    pieces = [piece for piece in claim.pieces if piece.start < end and start < piece.end]
    place = claim.locate(start, end)
    if place is None or sum(min(piece.end, end) - max(piece.start, start) for piece in pieces) < end - start:
        return None
    hidden = [match for a, b in pairwise(pieces) for match in _MARKUP.finditer(text, a.draft_end, b.draft_start)]
    last = place.end if after else _past_own_citation(text, claim, place.start, place.end)
    return _keep_markup(text, Change(place.start, last, after), hidden)


def _past_own_citation(text: str, claim: Claim, start: int, end: int) -> int:
    """Where the words before a removed clause have their citation, the one after the clause was the clause's alone."""
    gaps = {(a.draft_end, b.draft_start) for a, b in pairwise(claim.pieces)}
    cited = {gap for gap in gaps if re.fullmatch(f"(?:{_CITATION})+", text[slice(*gap)])}
    if not any(last == start for _, last in cited):
        return end
    return next((last for first, last in cited if first == end), end)


def _keep_markup(text: str, change: Change, hidden: list[re.Match[str]]) -> Change:
    """Markers that open or close inside the change move to its edges, and a pair left around nothing goes."""
    start, end, after = change
    opening: list[str] = []
    closing: list[str] = []
    for match in hidden:
        mark = match[0]
        if match["citation"]:
            after += mark if after else ""
        elif not (mark.startswith(("]", "</")) or (mark[0] in "*_~" and text[match.start() - 1] not in " \t\n(")):
            opening.append(mark)
        elif opening:
            opening.pop()
        else:
            closing.append(mark)
    while not after and closing and text.endswith(opener := "[" if closing[0][0] == "]" else closing[0], 0, start):
        start -= len(opener)
        closing.pop(0)
    while not after and opening and (closer := _MARKUP.match(text, end)) and not closer["citation"]:
        end = closer.end()
        opening.pop()
    return Change(start, end, "".join([after, *closing, *opening] if closing else [*opening, after]))


def remove_claim(text: str, claim: Claim) -> Change | None:
    """Takes the claim out with the space, bullet or blank line that was only there for it."""
    start, end = claim.start, claim.end
    if any(text.count(mark, start, end) % 2 for mark in ("**", "__", "~~", "`")):
        return None
    line_start = max(text.rfind("\n", 0, start), text.rfind("\r", 0, start)) + 1
    line_end = re.compile(rf"{_BREAK}|\Z").search(text, end)
    assert line_end
    before, after = text[line_start:start], text[end : line_end.start()]
    if claim.kind == "cell" and before.strip(" |"):
        return Change(start, end)
    if claim.kind != "cell" and after.strip():
        return Change(start, end + len(after) - len(after.lstrip()))
    if claim.kind != "cell" and not _LINE_PREFIX.fullmatch(before):
        return Change(line_start + len(before.rstrip()), end)
    rest = text[line_end.end() :]
    if not rest.strip():
        return Change(len(text[:line_start].rstrip()), line_end.start())
    stood_alone = not text[:line_start].strip() or re.search(
        rf"{_BREAK}[ \t]*{_BREAK}\Z", text[max(0, line_start - 80) : line_start]
    )
    blank = re.match(rf"(?:[ \t]*{_BREAK})*", rest) if stood_alone else None
    return Change(line_start, line_end.end() + (blank.end() if blank else 0))
