"""Sources that arrive as values rather than as files."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from ...core.errors import InputError, first_line
from ...core.records import Source

MAX_DEPTH = 100


def source_from_value(value: Any, name: str) -> Source:
    """Text, a JSON object or array, or a string that parses as one."""
    if isinstance(value, Mapping | list):
        return Source(
            id=name,
            text=check_text(json.dumps(_within_depth(value, name), ensure_ascii=False, default=str), name),
            form="json",
        )
    if not isinstance(value, str):
        raise InputError(f"{name} must be text or a JSON object or array, not {type(value).__name__}.")
    return Source(id=name, text=check_text(value, name), form="json" if _is_json(value, name) else "text")


def sources_from_passages(passages: Any) -> list[Source]:
    """Retrieved chunks: strings, numbered from 1, or objects with `id` and `text`."""
    if isinstance(passages, str) or not isinstance(passages, Sequence):
        raise InputError("passages must be a list of strings, or of objects with id and text.")
    sources = []
    for number, passage in enumerate(passages, 1):
        name, text = (
            (passage.get("id", number), passage.get("text", passage.get("page_content")))
            if isinstance(passage, Mapping)
            else (number, passage)
        )
        if not isinstance(text, str):
            raise InputError(f"Passage {number} has no text: give a string, or an object with the key text.")
        source = source_from_value(text, f"Passage {number}")
        sources.append(source.model_copy(update={"id": check_text(str(name), "A passage's id"), "citable": True}))
    return sources


def parse_json(text: str, name: str) -> Any:
    try:
        value = json.loads(text, strict=False)
    except ValueError as error:
        raise InputError(f"{name} is not valid JSON: {first_line(error)}.") from None
    except RecursionError:
        raise _too_deep(name) from None
    return _within_depth(value, name)


def _within_depth(value: Any, name: str) -> Any:
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        nested = (
            each.values() if isinstance(each, Mapping) else each for each in level if isinstance(each, Mapping | list)
        )
        if not (level := [inner for each in nested for inner in each if isinstance(inner, Mapping | list)]):
            return value
    raise _too_deep(name)


def _too_deep(name: str) -> InputError:
    return InputError(f"{name} nests its JSON more than {MAX_DEPTH} levels deep, which is the limit.")


def check_text(text: str, name: str) -> str:
    if "\0" in text:
        raise InputError(f"{name} is binary, not text: it holds a NUL character.")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError(f"{name} holds half of a surrogate pair at character {error.start}.") from None
    return text


def check_length(name: str, length: int, limit: int, setting: str) -> None:
    if length > limit:
        raise InputError(f"{name} has {length:,} characters, over the limit of {limit:,}; raise {setting} to read it.")


def _is_json(text: str, name: str) -> bool:
    try:
        value = json.loads(text) if text.lstrip()[:1] in ("{", "[") else None
    except ValueError:
        return False
    except RecursionError:
        raise _too_deep(name) from None
    return isinstance(_within_depth(value, name), dict | list)
