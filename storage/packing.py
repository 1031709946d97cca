"""Values as plain JSON, with each large part compressed and stored once under its hash."""

import hashlib
import zlib
from typing import Any

from pydantic_core import from_json, to_json, to_jsonable_python
from sqlalchemy.dialects.sqlite import insert
from sqlmodel import Session

from ..core.errors import StoreError
from .tables import Blob

LARGE = 512
# A long list is kept whole: its items are small, and compress better together.
MAX_SPLIT_ITEMS = 16
_REFERENCE = "$blob"


def pack(session: Session, value: Any) -> Any:
    """Records lose their classes here; the graph's state schema gives them back."""
    return _pack(session, to_jsonable_python(value, fallback=_describe))


def unpack(session: Session, value: Any) -> Any:
    if isinstance(value, list):
        return [unpack(session, item) for item in value] if len(value) <= MAX_SPLIT_ITEMS else value
    if not isinstance(value, dict):
        return value
    if _REFERENCE not in value:
        return {key: unpack(session, item) for key, item in value.items()}
    blob = session.get(Blob, value[_REFERENCE])
    if blob is None:
        raise StoreError(f"The store is damaged: blob {value[_REFERENCE]} is missing.")
    return unpack(session, from_json(zlib.decompress(blob.data)))


def _pack(session: Session, value: Any) -> Any:
    if len(to_json(value)) < LARGE:
        return value
    if isinstance(value, dict):
        value = {key: _pack(session, item) for key, item in value.items()}
    elif isinstance(value, list) and len(value) <= MAX_SPLIT_ITEMS and len(to_json(value)) > 32 * LARGE:
        value = [_pack(session, item) for item in value]
    data = to_json(value)
    if len(data) < LARGE:
        return value
    key = hashlib.sha256(data).hexdigest()[:32]
    session.execute(insert(Blob).values(hash=key, data=zlib.compress(data, 3)).on_conflict_do_nothing())
    return {_REFERENCE: key}


def _describe(value: Any) -> str:
    """LangGraph saves a failed node's exception. Its message is all that a trace needs."""
    if isinstance(value, BaseException):
        return str(value) or type(value).__name__
    raise TypeError(f"State must be plain data, and {type(value).__name__} is not.")
