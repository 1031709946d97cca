"""Reading runs, with neither torch nor LangGraph."""

import time
from itertools import groupby, islice, zip_longest
from typing import Any, NamedTuple, get_args

from sqlalchemy.orm import defer
from sqlmodel import Session, col, func, select

from ..core.errors import UnknownRunError
from ..core.records import Saved
from ..core.verdicts import ClaimVerdict
from .database import Database
from .liveness import SILENCE, is_alive
from .packing import unpack
from .tables import Call, Checkpoint, Run, Write

STATUSES = ("grounded", "flagged", "unchecked", "done", "error", "running", "interrupted", *get_args(ClaimVerdict))


class Filter(NamedTuple):
    kind: str | None = None
    status: str | None = None
    since: float | None = None
    before: float | None = None
    text: str | None = None


class Turn(NamedTuple):
    """One node's turn: the writes of one LangGraph task, with the calls made during it."""

    node: str
    checkpoint: Checkpoint
    writes: list[Write]
    calls: list[Call]


def list_runs(database: Database, wanted: Filter = Filter(), *, limit: int | None, skip: int = 0) -> list[Saved]:  # noqa: B008
    """Newest first."""
    large: Any = (Run.result, Run.provenance, Run.words)
    query = select(Run).options(*(defer(column) for column in large)).order_by(col(Run.started).desc())
    if wanted.kind:
        query = query.where(Run.kind == wanted.kind)
    if wanted.status:
        # A killed run is still stored as running.
        stored = {wanted.status, wanted.status.replace("interrupted", "running")}
        query = query.where(col(Run.status).in_(stored) | (Run.verdict == wanted.status))
    if wanted.since is not None:
        query = query.where(Run.started >= wanted.since)
    if wanted.before is not None:
        query = query.where(Run.started < wanted.before)
    for word in (wanted.text or "").casefold().split():
        named = col(Run.id).startswith(word, autoescape=True) if len(word) >= 6 else False
        query = query.where(col(Run.words).contains(word, autoescape=True) | named)
    with database.session() as session:
        rows = session.exec(query.execution_options(yield_per=200))
        summaries = (_summary(session, run) for run in rows)
        found = (each for each in summaries if not wanted.status or wanted.status in (each["status"], each["verdict"]))
        return list(islice(found, skip, limit and skip + limit))


def read_run(database: Database, name: str) -> Saved:
    """The run that a prefix of its id, or `last`, names, with all its steps."""
    with database.session() as session:
        run = _find(session, name)
        saved = {"provenance": unpack(session, run.provenance), "result": unpack(session, run.result)}
        return _summary(session, run) | {"steps": _steps(session, run.id)} | saved


def read_summary(database: Database, name: str) -> Saved:
    with database.session() as session:
        return _summary(session, _find(session, name))


def read_progress(database: Database, name: str) -> tuple[str, int]:
    """A run's status, and a number that grows as it works."""
    with database.session() as session:
        run = _find(session, name)
        counts = (select(func.count()).where(owner == run.id) for owner in (col(Write.thread_id), col(Call.run_id)))
        return status_of(session, run), sum(session.exec(count).one() for count in counts)


def _find(session: Session, name: str) -> Run:
    query = select(Run).order_by(col(Run.started).desc())
    query = query.limit(1) if name == "last" else query.where(col(Run.id).startswith(name, autoescape=True)).limit(2)
    runs = session.exec(query).all() if name else []
    if not runs:
        raise UnknownRunError(
            "No run has been saved yet." if name == "last" else f"No saved run has an id that starts with {name!r}."
        )
    if len(runs) > 1:
        raise UnknownRunError(f"More than one run starts with {name}; give more of the id.")
    return runs[0]


def status_of(session: Session, run: Run) -> str:
    if run.status != "running":
        return run.status
    if (alive := is_alive(run.process)) is None:
        last = session.exec(select(func.max(Checkpoint.saved)).where(Checkpoint.thread_id == run.id)).one()
        alive = time.time() - max(last or 0, run.started) < SILENCE
    return "running" if alive else "interrupted"


def turns(session: Session, run_id: str) -> list[Turn]:
    """In order. A node that has made calls but not yet ended comes last, with no writes."""
    # Writes first: a run in progress may add to both tables between the two queries.
    order = col(Write.checkpoint_id), col(Write.saved), col(Write.position)
    writes = session.exec(select(Write).where(Write.thread_id == run_id).order_by(*order)).all()
    calls = session.exec(select(Call).where(Call.run_id == run_id).order_by(col(Call.id))).all()
    checkpoints = {row.id: row for row in session.exec(select(Checkpoint).where(Checkpoint.thread_id == run_id))}
    # A subgraph's steps come before the step of the node that holds it.
    writes = sorted(writes, key=lambda write: write.saved) if any(write.namespace for write in writes) else writes
    supersteps = {key: unpack(session, row.details)["step"] + 1 for key, row in checkpoints.items()}
    own_calls: dict[tuple[int, str], list[Call]] = {}
    for call in calls:
        own_calls.setdefault((call.step, call.node), []).append(call)
    found = []
    for (key, task_path), group in groupby(writes, key=lambda write: (write.checkpoint_id, write.task_path)):
        node = task_path.rpartition(", ")[2]
        found.append(Turn(node, checkpoints[key], list(group), own_calls.pop((supersteps[key], node), [])))
    return found + [Turn(node, checkpoints[max(checkpoints)], [], own) for (_, node), own in own_calls.items()]


def _summary(session: Session, run: Run) -> Saved:
    return {
        "run_id": run.id,
        "kind": run.kind,
        "status": status_of(session, run),
        "started": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(run.started)),
        "seconds": run.finished and round(run.finished - run.started, 3),
        "title": run.title,
        "verdict": run.verdict,
        "parent": run.parent_id and {"run_id": run.parent_id, "step": run.parent_step},
    }


def _steps(session: Session, run_id: str) -> list[Saved]:
    steps: list[Saved] = []
    previous, every = 0.0, turns(session, run_id)
    for (node, checkpoint, writes, calls), following in zip_longest(every, every[1:]):
        changes = {
            write.channel: unpack(session, write.value)
            for write in writes
            if not write.channel.startswith(("branch:", "__no"))
        }
        bodies = [unpack(session, call.body) for call in calls]
        # Branches are saved together, so all but the last are timed by their calls alone.
        by_calls = not writes or (following and following.writes and following.checkpoint is checkpoint)
        began = max(checkpoint.saved, previous)
        took = sum(body["seconds"] for body in bodies) if by_calls else writes[0].saved - began
        steps.append(
            {
                "step": len(steps),
                "node": "input" if node == "__start__" else node,
                "seconds": round(max(0, took), 3),
                "finished": bool(writes),
                "error": changes.pop("__error__", None),
                "changes": changes,
                "calls": bodies,
            }
        )
        previous = began + took
    return steps
