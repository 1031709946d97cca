"""JSON and CSV records as passages, field by field."""

import json
import re
from collections.abc import Iterator
from typing import Any

from ...core.records import Passage, Source, Triple
from ..media.spreadsheet import read_table
from .triples import entity_key

_NAMING_KEYS = ("name", "title", "full_name", "label", "product", "id")
_CLOCK_RANGE = re.compile(r"(\d{1,2}):(\d{1,2}) ?[-–] ?(\d{1,2}):(\d{1,2})")
_POLARITY = {
    "yes": "yes",
    "true": "yes",
    "no": "no",
    "false": "no",
    "none": "no",
    "": "unknown",
    "null": "unknown",
    "n/a": "unknown",
}
# Keys that hold other fields and say nothing themselves.
_WRAPPERS = frozenset({"attributes", "data", "properties", "fields", "items", "results", "details"})


def read_fields(source: Source) -> Iterator[Passage]:
    """A passage for each field. One that holds prose comes back whole, with no label, to be split into sentences."""
    if source.form == "json":
        return _walk(json.loads(source.text, parse_float=str), "", [], "")
    return _walk(read_table(source.text), "", [], "")


def _walk(value: Any, path: str, labels: list[str], owner: str) -> Iterator[Passage]:
    if isinstance(value, dict) and value:
        table, _, number = path.removesuffix("]").rpartition("[") if path.endswith("]") else ("", "", "")
        name = _name_of(value, in_list=bool(number))
        if name or number:
            owner, labels = " ".join([*labels[-1:], name or str(int(number) + 1)]), []
        for key, child in value.items():
            label = [] if key.lower() in _WRAPPERS and isinstance(child, dict | list) else [_words(key)]
            for passage in _walk(child, f"{path}.{key}".lstrip("."), labels + label, owner):
                yield (
                    passage.model_copy(update={"row": (table, name)})
                    if name and number and not passage.row
                    else passage
                )
    elif isinstance(value, list) and any(isinstance(item, dict | list) or len(str(item)) > 60 for item in value):
        for at, item in enumerate(value):
            yield from _walk(item, f"{path}[{at}]", labels, owner)
    else:
        yield _field(value, path, labels, owner)


def _name_of(record: dict[str, Any], *, in_list: bool) -> str:
    """What a record is about: its name, or for a row its first short field."""
    short = {
        key: str(value) for key, value in record.items() if type(value) in (str, int) and 0 < len(str(value)) <= 80
    }
    lowered = {key.lower(): key for key in short}
    key = next((lowered[name] for name in _NAMING_KEYS if name in lowered), None)
    key = key or next((key for key in short if key.lower().endswith("name")), None)
    if (
        key is None
        and in_list
        and (first := next(iter(record))) in short
        and not re.fullmatch(r"\d+\.\d+", short[first])
    ):
        key = first
    if key is None:
        return ""
    return short[key] if key.lower().endswith(("name", "title")) else f"{_words(key)} {short[key]}"


def _field(value: Any, path: str, labels: list[str], owner: str) -> Passage:
    wording = (
        ", ".join(map(str, value))
        if isinstance(value, list | dict)
        else ""
        if value is None
        else " ".join(str(value).split())
    )
    label, group = labels[-1] if labels else "value", " ".join(labels[:-1])
    lead = ", ".join(filter(None, [owner, group]))
    if len(wording.split()) > 25 or re.search(r"\w[.!?] +[A-Z]\w* \w+ \w+", wording):
        return Passage(text=wording, lead=", ".join(filter(None, [lead, label])), field=path)
    polarity: Any = "no" if value == [] else _POLARITY.get(wording.lower())
    wording = polarity or _CLOCK_RANGE.sub(_spell_clock_range, wording)
    text = {
        "yes": f"{label}: yes.",
        "no": f"{label}: no, not {label}.",
        "unknown": f"{label}: unknown.",
    }.get(polarity, f"{label}: {wording.rstrip('.')}.")
    triple = Triple(
        subject=owner,
        predicate=f"{group} {label}".strip(),
        object=wording,
        entities=[entity_key(owner)] if owner else [],
    )
    return Passage(
        text=text[0].upper() + text[1:], lead=lead, field=path, label=label, polarity=polarity, triples=[triple]
    )


def _words(key: str) -> str:
    """ "OutdoorSeating" and "outdoor_seating" as "outdoor seating". Short humps stay whole, as in "WiFi"."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=\bis)(?=[A-Z])|_+", " ", key)
    return (
        " ".join(word.lower() if word.istitle() and len(spaced.split()) > 1 else word for word in spaced.split()) or key
    )


def _spell_clock_range(match: re.Match[str]) -> str:
    def spell(hour: int, minute: int) -> str:
        return f"{hour % 12 or 12}:{minute:02} {'am' if hour % 24 < 12 else 'pm'}"

    opens, opens_minute, closes, closes_minute = map(int, match.groups())
    if max(opens, closes) > 24 or (0 < closes < opens <= 12 and closes > 3):
        return match[0]
    return f"{spell(opens, opens_minute)} to {spell(closes, closes_minute)}"
