"""Alembic revisions. They import nothing of the app, so old ones keep working as it changes."""
