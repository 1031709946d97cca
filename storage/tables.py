"""The tables. A column of type JSON holds a packed value: see `packing.py`."""

from typing import Any

from sqlalchemy.orm import registry
from sqlmodel import JSON, Field, SQLModel


class Table(SQLModel, registry=registry()):
    """Has its own registry, so that these tables stay out of an application's `SQLModel.metadata`."""


class Blob(Table, table=True):
    hash: str = Field(primary_key=True)
    data: bytes


class Run(Table, table=True):
    id: str = Field(primary_key=True)
    kind: str
    status: str
    started: float = Field(index=True)
    finished: float | None = None
    title: str
    provenance: Any = Field(sa_type=JSON)
    result: Any = Field(default=None, sa_type=JSON)


class Checkpoint(Table, table=True):
    thread_id: str = Field(primary_key=True)
    namespace: str = Field(primary_key=True)
    id: str = Field(primary_key=True)
    parent_id: str | None = None
    saved: float
    body: Any = Field(sa_type=JSON)
    details: Any = Field(sa_type=JSON)


class Write(Table, table=True):
    thread_id: str = Field(primary_key=True)
    namespace: str = Field(primary_key=True)
    checkpoint_id: str = Field(primary_key=True)
    task_id: str = Field(primary_key=True)
    position: int = Field(primary_key=True)
    task_path: str
    channel: str
    saved: float
    value: Any = Field(sa_type=JSON)


class Call(Table, table=True):
    id: int | None = Field(default=None, primary_key=True)
    run_id: str = Field(index=True)
    step: int
    node: str
    body: Any = Field(sa_type=JSON)


class Extraction(Table, table=True):
    """The cache of observed sources."""

    key: str = Field(primary_key=True)
    value: Any = Field(sa_type=JSON)
