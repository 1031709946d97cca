"""Comparisons that need no model: quantities, opening hours, and yes-or-no fields."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from spacy.tokens import Doc, Token

from ..evidence.index import SourceIndex
from ..evidence.routing import Route
from ..facts.quantities import find_quantities
from ..facts.terms import terms
from ..facts.weekdays import DAYS, find_days

_NEGATIONS = frozenset("no not n't n’t never without neither nor lacks lack lacking unavailable cannot none".split())
_BOUNDS = terms("only least most minimum maximum over under above below more less fewer exceeding")


class Comparison(NamedTuple):
    """A stretch of a statement, and what comparing it with the sources showed."""

    start: int
    end: int
    outcome: str


OUTCOMES = (
    "quantity_in_best",
    "quantity_in_premise",
    "quantity_elsewhere",
    "quantity_absent",
    "spelled_quantity_absent",
    "quantity_has_rival",
    "figure_clash",  # The same figure, in another unit or with the opposite bound.
    "hours_agree",
    "hours_differ",
    "field_agrees",
    "field_differs",
    "field_unknown",
    "field_unknown_denied",
    "field_only_evidence",
)


def compare_exactly(doc: Doc, route: Route, index: SourceIndex) -> list[Comparison]:
    return [*_quantities(doc.text, route, index), *_hours(doc.text, route, index), *_fields(doc, route, index)]


def is_near_copy(statement: str, route: Route, index: SourceIndex) -> bool:
    """Whether the best passage is prose with all of its words but the small ones, and denies no more or less."""
    passage = index.passages[route.passages[0]]
    denials = [
        len(_NEGATIONS & set(re.findall(r"n['’]t|\w+?(?=n['’]t)|\w+", each.lower())))
        for each in (statement, passage.text)
    ]
    same_words = terms(statement) - _BOUNDS <= index.terms[route.passages[0]]
    return same_words and not passage.label and denials[0] == denials[1]


def _quantities(statement: str, route: Route, index: SourceIndex) -> Iterator[Comparison]:
    claimed = find_quantities(statement)
    stated = [find_quantities(index.passages[number].quote) for number in route.passages]
    best, routed = stated[0], [quantity for passage in stated for quantity in passage]
    for quantity in claimed:
        span = quantity.start, quantity.end
        bounds = {other.hedge for other in routed if (other.kind, other.value) == (quantity.kind, quantity.value)}
        if (
            {quantity.hedge, *bounds} == {"above", "below"}
            and len(bounds) == 1
            and is_near_copy(statement, route, index)
        ):
            yield Comparison(*span, "figure_clash")
        if any(map(quantity.is_stated_by, best)):
            yield Comparison(*span, "quantity_in_best")
            continue
        if any(map(quantity.is_stated_by, routed)):
            yield Comparison(*span, "quantity_in_premise")
        elif any(map(quantity.is_stated_by, index.quantities)):
            yield Comparison(*span, "quantity_elsewhere")
        else:
            yield Comparison(*span, "spelled_quantity_absent" if quantity.spelled else "quantity_absent")
            if any(map(quantity.clashes_in_unit, routed)):
                yield Comparison(*span, "figure_clash")
        if any(other.kind == quantity.kind and not any(mine.is_stated_by(other) for mine in claimed) for other in best):
            yield Comparison(*span, "quantity_has_rival")


def _hours(statement: str, route: Route, index: SourceIndex) -> Iterator[Comparison]:
    """Holds "9 to 5 on weekdays" against a record with a field for each day."""
    runs = find_days(statement)
    lead = next((index.passages[n].lead for n in route.passages if index.passages[n].label.title() in DAYS), None)
    if not runs or lead is None:
        return
    fields = [index.passages[n] for day in DAYS for n in index.postings.get(terms(day).pop(), ())]
    schedule = {
        field.label.title(): {quantity.value for quantity in find_quantities(field.text) if quantity.kind == "clock"}
        for field in fields
        if field.lead == lead and field.label.title() in DAYS
    }
    groups: list[list] = []
    for clock in (quantity for quantity in find_quantities(statement) if quantity.kind == "clock"):
        if groups and len(groups[-1]) == 1 and clock.start - groups[-1][0].end <= 12:
            groups[-1].append(clock)
        else:
            groups.append([clock])
    for number, run in enumerate(runs):
        clause = statement[runs[number - 1].end if number else 0 : run.start]
        if re.search(r"\b(?:closed|except)\b[^,]*$", clause):
            agrees, clocks = not any(len(schedule.get(day, ())) > 1 for day in run.days), []
        elif len(groups) == len(runs) or (len(runs) == 1 and not groups):
            clocks = groups[number] if groups else []
            days = run.days - {day for other in runs if other.days < run.days for day in other.days}
            agrees = all(day in schedule and {clock.value for clock in clocks} <= schedule[day] for day in days)
        elif not run.days <= schedule.keys() and "except" not in statement:
            agrees, clocks = False, []
        else:
            continue
        for part in (run, *clocks):
            yield Comparison(part.start, part.end, "hours_agree" if agrees else "hours_differ")


def _fields(doc: Doc, route: Route, index: SourceIndex) -> Iterator[Comparison]:
    """Holds each word that names a yes-or-no field against the field's value. An empty field is unknown, not no."""
    flags = [number for number in route.passages if index.passages[number].polarity]
    for token in doc if flags else []:
        joined = token.text + doc[token.i + 2].text if token.i + 2 < len(doc) and doc[token.i + 1].text == "-" else ""
        own = terms(f"{token.text} {joined}")
        named = [number for number in flags if _names(own, index.label_terms(number))]
        values = {index.passages[number].polarity for number in named}
        if len(values) != 1:
            continue
        denied, span = _is_denied(token), (token.idx, token.idx + len(token))
        if values == {"unknown"}:
            yield Comparison(*span, "field_unknown_denied" if denied else "field_unknown")
        else:
            yield Comparison(*span, "field_agrees" if denied == (values == {"no"}) else "field_differs")
        if all(index.passages[number].polarity for term in own for number in index.postings.get(term, ())):
            yield Comparison(*span, "field_only_evidence")


def _names(word: set[str], label: set[str]) -> bool:
    """Stems alone miss pairs such as "delivers" and "delivery"."""
    return any(
        a == b or (min(len(a), len(b)) >= 5 and (a.startswith(b) or b.startswith(a))) for a in word for b in label
    )


def _is_denied(token: Token) -> bool:
    for word in (token, *token.ancestors):
        if word.lower_ in _NEGATIONS or any(child.lower_ in _NEGATIONS for child in word.children):
            return True
        if word.pos_ in ("VERB", "AUX") and word.dep_ not in ("xcomp", "amod", "pcomp"):
            break
    return False
