"""Timing a new process of factrace, through the command line, Python or HTTP, with its peak memory."""

import itertools
import json
import os
import re
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypedDict

import httpx
import psutil

from ...core.errors import FactraceError
from ...core.settings import Settings
from .caller import Call

TURN = 1.0
_COMMAND = ("-m", "factrace.interface")


class Timing(TypedDict):
    cold: float
    """Seconds from the start of the process to its first result."""
    warm: float | None
    """The mean of the later calls, each on other input."""
    peak_mb: int


@dataclass
class Watched:
    process: Any
    started: float
    peak: int = 0
    ends: list[float] = field(default_factory=list)
    peaks: list[int] = field(default_factory=list)

    def mark(self) -> None:
        self.ends.append(time.perf_counter() - self.started)
        self.peaks.append(round(self.peak / 1e6))

    def timing(self) -> Timing:
        first, *later = self.ends
        warm = (later[-1] - first) / len(later) if later else None
        return Timing(cold=first, warm=warm, peak_mb=self.peaks[-1])


@dataclass(frozen=True)
class Driver:
    settings: Settings
    home: Path
    """A scratch store: the user's own is never written to."""

    def command(self, *arguments: object) -> Timing:
        with self._start(*_COMMAND, *arguments) as watched:
            output = watched.process.stdout.read()
            if watched.process.wait() not in (0, 1):
                raise FactraceError(f"factrace {arguments[0]} failed: {output[-300:].strip()}")
            watched.mark()
        return watched.timing()

    def batch(self, path: Path, beside: Watched | None = None) -> Watched:
        """Marked at each row. It takes turns with the process `beside` it."""
        arguments = "check", "--batch", path, "--out", self.home / "out.jsonl"
        with self._start(*_COMMAND, *arguments) as watched, _taking_turns([watched, beside] if beside else []):
            line = ""
            for line in watched.process.stdout:
                if line.startswith("Row "):
                    watched.mark()
            if watched.process.wait() not in (0, 1):
                raise FactraceError(f"The batch failed: {line.strip()}")
        return watched

    def by_command(self, calls: Sequence[Call]) -> Timing:
        """A command is always cold."""
        kind, text, paths = calls[0]
        if kind == "verify":
            return self.command(kind, "--json", "--", text)
        draft = self._write("draft.md", text)
        return self.command(kind, "--json", "--draft", draft, *(f"--source={path}" for path in paths))

    def by_python(self, calls: Sequence[Call]) -> Timing:
        with self._start("-m", f"{__package__}.caller", self._write("calls.json", json.dumps(calls))) as watched:
            line = ""
            for line in watched.process.stdout:
                if line.strip() in ("grounded", "flagged", "unchecked", "done"):
                    watched.mark()
                if len(watched.ends) == len(calls):
                    return watched.timing()
        raise FactraceError(f"A call from Python failed: {line.strip()}")

    def by_http(self, calls: Sequence[Call]) -> Timing:
        with self.serving() as (client, watched):
            for kind, text, paths in calls:
                if kind == "verify":
                    client.post("/api/verify", json={"claim": text})
                else:
                    files = [("files", (Path(path).name, Path(path).read_bytes())) for path in paths]
                    client.post(f"/api/{kind}/upload", data={"draft": text}, files=files)
                watched.mark()
        return watched.timing()

    @contextmanager
    def serving(self) -> Iterator[tuple[httpx.Client, Watched]]:
        with self._start(*_COMMAND, "serve", "--port", 0) as watched:
            found = (re.search(r"http://127\.0\.0\.1:\d+", line) for line in watched.process.stdout)
            if not (address := next(filter(None, found), None)):
                raise FactraceError("factrace serve did not start.")
            hooks: dict[str, list[Callable[..., Any]]] = {"response": [httpx.Response.raise_for_status]}
            with httpx.Client(base_url=address[0], timeout=None, trust_env=False, event_hooks=hooks) as client:
                yield client, watched

    def _write(self, name: str, text: str) -> Path:
        self.home.mkdir(parents=True, exist_ok=True)
        (path := self.home / name).write_text(text, encoding="utf-8")
        return path

    @contextmanager
    def _start(self, *arguments: object) -> Iterator[Watched]:
        command, started = [sys.executable, *map(str, arguments)], time.perf_counter()
        pipes: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
        with psutil.Popen(command, env=self._environment(), **pipes) as process:
            watched = Watched(process, started)
            threading.Thread(target=_watch_memory, args=(watched,), daemon=True).start()
            try:
                yield watched
            finally:
                with suppress(psutil.NoSuchProcess):
                    process.kill()

    def _environment(self) -> dict[str, str]:
        key = self.settings.api_key
        own = self.settings.affecting_results() | {"home": str(self.home), "config": os.devnull, "corpus": "default"}
        own |= {"api_key": key and key.get_secret_value()}
        return {name: value for name, value in os.environ.items() if not name.startswith("FACTRACE_")} | {
            f"FACTRACE_{name.upper()}": value if isinstance(value, str) else json.dumps(value)
            for name, value in own.items()
            if value is not None
        }


@contextmanager
def _taking_turns(processes: Sequence[Watched]) -> Iterator[None]:
    """A shared machine's speed drifts by a tenth within minutes. In turns of a second, each meets the same drift."""
    done = threading.Event()

    def alternate() -> None:
        for waiting in itertools.cycle(processes):
            with suppress(psutil.NoSuchProcess):
                waiting.process.suspend()
                stopped = time.perf_counter()
                done.wait(TURN)
                waiting.started += time.perf_counter() - stopped
                waiting.process.resume()
            if done.is_set():
                return

    (thread := threading.Thread(target=alternate)).start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def _watch_memory(watched: Watched) -> None:
    with suppress(psutil.Error):
        while resident := watched.process.memory_info().rss:
            watched.peak = max(watched.peak, resident)
            time.sleep(0.05)
