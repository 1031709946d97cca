"""`eval speed`: each feature through the command line, Python and HTTP, at the usual size and at ten times it."""

import itertools
import uuid
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...runs.tickets import Ticket
from ...storage.database import Database
from ...storage.store import Store
from ...tools.media.probing import IMAGE_SUFFIXES, MEDIA_SUFFIXES
from ..blocks import Block, Table
from ..experiment import Experiment, Results
from . import ratios
from .caller import Call
from .drivers import Driver, Timing, Watched
from .workloads import SIZES, Workloads

WARM_CALLS, CLIENTS = 4, 8
BATCH_ROWS, DOCUMENTS, SAVED_RUNS, REQUESTS, PASSAGES = 12, 500, 1000, 1000, 100_000
CAPTION, SUMMARY = "A man in a red jacket stands next to a dog.", "The speaker says that the old man wore boots."


@dataclass(kw_only=True)
class Speed(Experiment):
    name = "speed"
    steps = (
        "check",
        "refine",
        "batch",
        "photos",
        "speech",
        "verify",
        "trace",
        "load",
        "inside",
        "search",
        "experiments",
    )
    work: Workloads
    media: Sequence[Path] = ()
    """Folders of photos and recordings."""
    only: Collection[str] = ()
    sizes: Sequence[int] = SIZES
    lines: list[dict[str, Any]] = field(default_factory=list)
    figures: dict[str, float] = field(default_factory=dict)

    def run_step(self, name: str) -> Results:
        if name in (self.only or self.steps):
            self.runner.models.notify(f"Timing {name}")
            getattr(self, name)()
        return {"timings": list(self.lines), "figures": dict(self.figures)}

    def check(self, kind: Any = "check") -> None:
        for size in self.sizes:
            for grown in ("source", "draft and source") if size > 1 else ("",):
                drafts = size if "draft" in grown else 1
                calls = self.work.texts(kind, _calls(size), drafts=drafts, sources=size)
                self._every_way(kind, f"{size}× {grown}".strip(), calls)

    def refine(self) -> None:
        self.check("refine")

    def batch(self) -> None:
        for rows in (BATCH_ROWS * size for size in self.sizes):
            timing = self._run_batch(self.work.batch(rows)).timing()
            self._note("check --batch", f"{rows} rows", "command", timing)

    def photos(self) -> None:
        photos = self._files(IMAGE_SUFFIXES)
        for size in self.sizes if photos else ():
            groups = self._groups(photos, size, _calls(size))
            self._every_way(
                "check", f"{size} photo(s)", [Call("check", CAPTION, list(map(str, own))) for own in groups]
            )

    def speech(self) -> None:
        clips = self._files(MEDIA_SUFFIXES - IMAGE_SUFFIXES)
        for size in self.sizes if clips else ():
            made = [self.work.recording(own, uuid.uuid4().hex) for own in self._groups(clips, size, _calls(size))]
            length = sum(seconds for _, seconds in made[1:]) / len(made[1:])
            self._every_way("check", f"{length:.0f} s of speech", [Call("check", SUMMARY, [path]) for path, _ in made])

    def verify(self) -> None:
        calls = [Call("verify", claim) for claim in self.work.claims(1 + 2 * WARM_CALLS)]
        for count in (DOCUMENTS * size for size in self.sizes):
            driver, size = self._driver(), f"{count:,} documents"
            rows = self.work.write("corpus.jsonl", self.work.documents(count))
            self._note("corpus add", size, "command", driver.command("corpus", "add", rows))
            self._every_way("verify", size, calls, driver)

    def trace(self) -> None:
        driver, saved = self._driver(), 0
        store = Store(Database(driver.home))
        for count in (SAVED_RUNS * size for size in self.sizes):
            for job in itertools.islice(itertools.cycle(self.work.jobs), count - saved - 1):
                store.start_run(run_id := Ticket().run_id, kind="check", texts=[job.draft or ""], provenance={})
                store.finish_run(run_id, status="grounded", result={"draft": job.draft}, provenance={})
            driver.by_command(self.work.texts("check", 1, drafts=1, sources=1))
            saved, size = count, f"{count:,} runs"
            for name, path in (("list", "/api/runs"), ("show", "/api/runs/last")):
                self._note(f"trace {name}", size, "command", driver.command("trace", name))
                with driver.serving() as (client, watched):
                    for _ in range(1 + WARM_CALLS):
                        client.get(path)
                        watched.mark()
                self._note(f"trace {name}", size, "HTTP", watched.timing())

    def load(self) -> None:
        """The same rows as a batch and as concurrent requests, both from a cold start."""
        rows = self.work.batch(REQUESTS * max(self.sizes) // max(SIZES))
        with self._driver().serving() as (client, served), ThreadPoolExecutor(CLIENTS) as clients:
            replies = clients.map(lambda row: (client.post("/api/check", json=row), served.mark()), rows)
            batch = self._run_batch(rows, beside=served)
            list(replies)
        for name, watched in (("check --batch", batch), (f"{CLIENTS} HTTP clients", served)):
            self.figures[f"{name}, rows a second"] = len(rows) / watched.ends[-1]
            for done in range(len(rows) // 5, len(rows) + 1, len(rows) // 5):
                self.figures[f"{name}, peak MB after {done} rows"] = watched.peaks[done - 1]

    def inside(self) -> None:
        jobs = self.work.jobs[: 1 + 10 * max(self.sizes)]
        self.figures |= ratios.inside_check(jobs, self.runner.settings, self.runner.models, self._driver().home)

    def search(self) -> None:
        self.figures |= ratios.retrieval(self.work, self.runner, PASSAGES * max(self.sizes) // max(SIZES))

    def experiments(self) -> None:
        self.figures |= ratios.heads_together(self.seed, rows=2000, steps=20 * max(self.sizes))
        self.figures |= ratios.batched_scoring(
            self.work.claims(6 * max(self.sizes)), self.runner.models.weights["language"]
        )

    def present(self, results: Results) -> Iterator[Block]:
        if rows := [list(line.values()) for line in results["timings"]]:
            note = "Cold is from the start of a process to its first result. Warm is the mean of its later calls."
            yield Table("Seconds and memory", ["Feature", "Size", "Through", "Cold", "Warm", "Peak MB"], rows, note)
        if results["figures"]:
            yield Table("Side by side", ["Measure", "Value"], list(results["figures"].items()))

    def items(self) -> Sequence[dict[str, Any]]:
        return self.lines

    def _every_way(self, feature: str, size: str, calls: Sequence[Call], driver: Driver | None = None) -> None:
        for way, drive in (("command", Driver.by_command), ("Python", Driver.by_python), ("HTTP", Driver.by_http)):
            self._note(feature, size, way, drive(driver or self._driver(), calls))

    def _run_batch(self, rows: list[dict[str, Any]], beside: Watched | None = None) -> Watched:
        return self._driver().batch(self.work.write("batch.jsonl", rows), beside)

    def _note(self, feature: str, size: str, way: str, timing: Timing) -> None:
        self.lines.append({"feature": feature, "size": size, "through": way} | timing)
        self.runner.models.notify(f"{feature}, {size}, {way}: {timing['cold']:.1f} s cold")

    def _driver(self) -> Driver:
        """With an empty store, so that no source is cached."""
        return Driver(self.runner.settings, self.work.folder / uuid.uuid4().hex)

    def _files(self, suffixes: Collection[str]) -> list[Path]:
        return sorted(path for folder in self.media for path in folder.rglob("*") if path.suffix.lower() in suffixes)

    def _groups(self, files: Sequence[Path], size: int, count: int) -> list[list[Path]]:
        """No two are alike, even where the files run out."""
        return [
            list(itertools.islice(itertools.cycle(files), at * (size + 1), at * (size + 1) + size))
            for at in range(count)
        ]


def _calls(size: int) -> int:
    """The cold call and the warm ones. One large call holds as much work as many small ones."""
    return 1 + (WARM_CALLS if size == 1 else 1)
