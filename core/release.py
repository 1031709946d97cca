"""Which factrace this is, for run records and cache keys."""

import hashlib
from functools import cache
from importlib.metadata import version
from pathlib import Path

_DECIDING_LAYERS = ("core", "tools", "agents", "graphs")


@cache
def release() -> str:
    """The version, and a hash of the code that decides results: an install from git can change without the version."""
    root = Path(__file__).parents[1]
    paths = sorted(path for layer in _DECIDING_LAYERS for path in (root / layer).rglob("*.py"))
    return f"{version('factrace')}+{hashlib.sha256(b''.join(path.read_bytes() for path in paths)).hexdigest()[:10]}"
