"""Writing and reading runs. Reading needs neither torch nor LangGraph."""

import time
from itertools import groupby
from pathlib import Path
from typing import Any

from sqlalchemy.dialects.sqlite import insert
from sqlmodel import Session, col, select, update

from ..core.calls import ModelCall
from ..core.errors import InputError
from .database import Database
from .packing import pack, unpack
from .tables import Call, Checkpoint, Extraction, Run, Write

TITLE_LENGTH = 80


class Store:
    def __init__(self, home: Path) -> None:
        self.database = Database(home)

    def start_run(self, run_id: str, *, kind: str, title: str, provenance: dict[str, Any]) -> None:
        with self.database.session() as session:
            title = " ".join(title[: 2 * TITLE_LENGTH].split())[:TITLE_LENGTH]
            packed = pack(session, provenance)
            session.add(
                Run(id=run_id, kind=kind, status="running", started=time.time(), title=title, provenance=packed)
            )

    def finish_run(self, run_id: str, *, status: str, result: Any, provenance: dict[str, Any]) -> None:
        with self.database.session() as session:
            packed = {"result": pack(session, result), "provenance": pack(session, provenance)}
            session.execute(
                update(Run).where(col(Run.id) == run_id).values(status=status, finished=time.time(), **packed)
            )

    def add_call(self, run_id: str, step: int, node: str, call: ModelCall) -> None:
        with self.database.session() as session:
            session.add(Call(run_id=run_id, step=step, node=node, body=pack(session, call)))

    def recall(self, key: str) -> Any:
        with self.database.session() as session:
            row = session.get(Extraction, key)
            return row and unpack(session, row.value)

    def remember(self, key: str, value: Any) -> None:
        with self.database.session() as session:
            session.execute(insert(Extraction).values(key=key, value=pack(session, value)).on_conflict_do_nothing())

    def list_runs(self, *, limit: int) -> list[dict[str, Any]]:
        """Newest first."""
        with self.database.session() as session:
            return [_summary(run) for run in session.exec(select(Run).order_by(col(Run.started).desc()).limit(limit))]

    def read_run(self, name: str) -> dict[str, Any]:
        """The run that a prefix of its id, or `last`, names, with all its steps."""
        with self.database.session() as session:
            run = _find(session, name)
            saved = {"provenance": unpack(session, run.provenance), "result": unpack(session, run.result)}
            return _summary(run) | {"steps": _steps(session, run.id)} | saved


def _summary(run: Run) -> dict[str, Any]:
    return {
        "run_id": run.id,
        "kind": run.kind,
        "status": run.status,
        "started": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(run.started)),
        "seconds": run.finished and round(run.finished - run.started, 3),
        "title": run.title,
    }


def _find(session: Session, name: str) -> Run:
    query = select(Run).order_by(col(Run.started).desc())
    query = query.limit(1) if name == "last" else query.where(col(Run.id).startswith(name, autoescape=True)).limit(2)
    runs = session.exec(query).all()
    if not runs:
        raise InputError(
            "No run has been saved yet." if name == "last" else f"No saved run has an id that starts with {name}."
        )
    if len(runs) > 1:
        raise InputError(f"More than one run starts with {name}; give more of the id.")
    return runs[0]


def _steps(session: Session, run_id: str) -> list[dict[str, Any]]:
    """A step is one node's turn: the writes of one LangGraph task, with the calls made during it."""
    checkpoints = {row.id: row for row in session.exec(select(Checkpoint).where(Checkpoint.thread_id == run_id))}
    calls = session.exec(select(Call).where(Call.run_id == run_id).order_by(col(Call.id))).all()
    writes = session.exec(
        select(Write).where(Write.thread_id == run_id).order_by(col(Write.saved), col(Write.position))
    ).all()
    steps: list[dict[str, Any]] = []
    previous = 0.0
    for (checkpoint_id, task_path), group in groupby(writes, key=lambda write: (write.checkpoint_id, write.task_path)):
        own, checkpoint = list(group), checkpoints[checkpoint_id]
        node, superstep = task_path.rpartition(", ")[2], unpack(session, checkpoint.details)["step"] + 1
        changes = {
            write.channel: unpack(session, write.value)
            for write in own
            if not write.channel.startswith(("branch:", "__no"))
        }
        steps.append(
            {
                "step": len(steps),
                "node": "input" if node == "__start__" else node,
                "seconds": round(max(0, own[0].saved - max(checkpoint.saved, previous)), 3),
                "error": changes.pop("__error__", None),
                "changes": changes,
                "calls": [unpack(session, call.body) for call in calls if (call.step, call.node) == (superstep, node)],
            }
        )
        previous = own[0].saved
    return steps
