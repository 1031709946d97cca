"""Alembic migrations. Raise `database.SCHEMA` with each new one."""
