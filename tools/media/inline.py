"""Sources that arrive as values rather than as files."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from ...core.errors import InputError
from ...core.records import Source


def source_from_value(value: Any, name: str) -> Source:
    """Text, a JSON object or array, or a string that parses as one."""
    if isinstance(value, Mapping | list):
        return Source(id=name, text=check_text(json.dumps(value, ensure_ascii=False, default=str), name), form="json")
    if not isinstance(value, str):
        raise InputError(f"{name} must be text or a JSON object or array, not {type(value).__name__}.")
    return Source(id=name, text=check_text(value, name), form="json" if _is_json(value) else "text")


def sources_from_passages(passages: Any) -> list[Source]:
    """Retrieved chunks: strings, numbered from 1, or objects with `id` and `text`."""
    if isinstance(passages, str) or not isinstance(passages, Sequence):
        raise InputError("passages must be a list of strings, or of objects with id and text.")
    sources = []
    for number, passage in enumerate(passages, 1):
        name, text = (
            (passage.get("id", number), passage.get("text")) if isinstance(passage, Mapping) else (number, passage)
        )
        if not isinstance(text, str):
            raise InputError(f"Passage {number} has no text.")
        source = source_from_value(text, f"Passage {number}")
        sources.append(source.model_copy(update={"id": check_text(str(name), "A passage's id"), "citable": True}))
    return sources


def check_text(text: str, name: str) -> str:
    if "\0" in text:
        raise InputError(f"{name} is binary, not text: it holds a NUL character.")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError(f"{name} holds half of a surrogate pair at character {error.start}.") from None
    return text


def _is_json(text: str) -> bool:
    try:
        return text.lstrip()[:1] in ("{", "[") and isinstance(json.loads(text), dict | list)
    except (ValueError, RecursionError):
        return False
