"""Measurements made side by side in this process."""

import copy
import statistics
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
from spacy.tokens import Doc
from torch.nn.modules.module import register_module_forward_hook, register_module_forward_pre_hook

from ...core.records import Job
from ...core.settings import Settings
from ...runs.inputs import make_documents
from ...runs.runner import Runner
from ...storage.database import Database
from ...tools.models.loading import Weights
from ...tools.models.parser import Parser
from ...tools.models.pool import Models
from ...tools.models.probed import ProbedModel
from ..hindsight.bottleneck import EMBEDDING, FEATURES, PENALTIES, SEEDS, WIDTHS
from ..hindsight.heads import Cell, Heads, Rows
from ..hindsight.masking import ANSWERS, INSTRUCTION
from .workloads import LAST_DAY, Workloads

Figures = dict[str, float]


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


class ForwardClock:
    """Adds up the time inside torch's outermost modules and spaCy's pipeline."""

    def __init__(self) -> None:
        self.seconds, self._depth = 0.0, 0

    def enter(self, *_: object) -> None:
        self.seconds -= time.perf_counter() * (self._depth == 0)
        self._depth += 1

    def leave(self, *_: object) -> None:
        self._depth -= 1
        self.seconds += time.perf_counter() * (self._depth == 0)


class ClockedParser(Parser):
    def __init__(self, clock: ForwardClock) -> None:
        super().__init__(lambda _: None)
        self._clock = clock

    def stream(self, sentences: Iterable[str], *, whole: bool = False) -> Iterator[Doc]:
        self._clock.enter()
        docs = list(super().stream(sentences, whole=whole))
        self._clock.leave()
        return iter(docs)


def inside_check(jobs: Sequence[Job], settings: Settings, models: Models, home: Path) -> Figures:
    """Each row runs with tracing and without, each first in turn. Neither has seen its draft."""
    clock = ForwardClock()
    models.warm(["entailment"])

    def make_runner(trace: bool) -> Runner:
        own = copy.copy(models)
        own.parser = ClockedParser(clock)
        scratch = {"trace": trace, "home": home, "db": None, "keep": "all"}
        runner = Runner(settings.model_copy(update=scratch), models=own)
        runner.run("check", jobs[0])
        return runner

    traced, plain = make_runner(True), make_runner(False)
    spent, passes = {traced: 0.0, plain: 0.0}, {traced: 0.0, plain: 0.0}
    with register_module_forward_pre_hook(clock.enter), register_module_forward_hook(clock.leave):
        for number, job in enumerate(jobs[1:]):
            for runner in (traced, plain)[:: 1 if number % 2 else -1]:
                before = clock.seconds
                spent[runner] += seconds(partial(runner.run, "check", job))
                passes[runner] += clock.seconds - before
    Database(home).scrub(rebuild=False)
    return {
        "check, share outside forward passes": 1 - passes[traced] / spent[traced],
        "the same, with --no-trace": 1 - passes[plain] / spent[plain],
        "tracing, share added to a check": spent[traced] / spent[plain] - 1,
        "tracing, KB a check": sum(path.stat().st_size for path in home.iterdir()) / len(jobs) / 1000,
    }


def retrieval(work: Workloads, runner: Runner, passages: int) -> Figures:
    shelf = runner.library.shelve(make_documents(list(work.documents(passages))))
    gate = runner.library.gate(LAST_DAY, shelf)
    times = [seconds(partial(gate.search, claim)) for claim in work.claims(41)]
    return {f"a search of {len(shelf.sizes):,} passages, median ms": 1000 * statistics.median(times[1:])}


def heads_together(seed: int, rows: int, steps: int) -> Figures:
    chance = np.random.default_rng(seed)
    features, evidence, outcome = (chance.normal(size=(rows, width)) for width in (FEATURES, EMBEDDING, EMBEDDING))
    train = Rows(features, evidence, outcome, np.arange(rows) % 2)
    cells = [Cell(*each) for each in product(PENALTIES, WIDTHS, range(SEEDS))]
    Heads(cells[:1], train, deep=False, steps=2)
    together = seconds(lambda: Heads(cells, train, deep=False, steps=steps))
    apart = seconds(lambda: [Heads([cell], train, deep=False, steps=steps) for cell in cells])
    return {f"{len(cells)} heads together, times as fast as one by one": apart / together}


def batched_scoring(claims: Sequence[str], weights: Weights) -> Figures:
    model, requests = ProbedModel(weights), [f"Claim: {claim}" for claim in dict.fromkeys(claims)]
    model.chances(INSTRUCTION, requests[:1], ANSWERS)
    batched: list[float | None] = []
    plain: list[float] = []
    together = seconds(lambda: batched.extend(model.chances(INSTRUCTION, requests, ANSWERS)))
    apart = seconds(lambda: plain.extend(model.plain_chance(INSTRUCTION, each, ANSWERS) for each in requests))
    return {
        "batched scoring, times as fast as plain calls": apart / together,
        "batched scoring, largest difference in P(true)": float(np.abs(np.array(batched) - plain).max()),
    }
