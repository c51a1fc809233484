"""Alembic migrations. docs/contributing.md says how to add one."""
