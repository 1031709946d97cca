"""Runs, their checkpoints and model calls, and the cache of sources."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def _keys(*names: str) -> list[sa.Column]:
    return [sa.Column(name, sa.String, primary_key=True) for name in names]


def _required(**types: type[sa.types.TypeEngine]) -> list[sa.Column]:
    return [sa.Column(name, kind, nullable=False) for name, kind in types.items()]


def upgrade() -> None:
    op.create_table("blob", *_keys("hash"), *_required(data=sa.LargeBinary))
    op.create_table(
        "run",
        *_keys("id"),
        *_required(
            kind=sa.String, status=sa.String, started=sa.Float, title=sa.String, provenance=sa.JSON, result=sa.JSON
        ),
        sa.Column("finished", sa.Float),
    )
    op.create_index("ix_run_started", "run", ["started"])
    op.create_table(
        "checkpoint",
        *_keys("thread_id", "namespace", "id"),
        sa.Column("parent_id", sa.String),
        *_required(saved=sa.Float, body=sa.JSON, details=sa.JSON),
    )
    op.create_table(
        "write",
        *_keys("thread_id", "namespace", "checkpoint_id", "task_id"),
        sa.Column("position", sa.Integer, primary_key=True),
        *_required(task_path=sa.String, channel=sa.String, saved=sa.Float, value=sa.JSON),
    )
    op.create_table(
        "call",
        sa.Column("id", sa.Integer, primary_key=True),
        *_required(run_id=sa.String, step=sa.Integer, node=sa.String, body=sa.JSON),
    )
    op.create_index("ix_call_run_id", "call", ["run_id"])
    op.create_table("extraction", *_keys("key"), *_required(value=sa.JSON))
