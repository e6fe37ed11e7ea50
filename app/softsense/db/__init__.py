"""The database, which holds everything: SQLite by default, or Postgres."""

from softsense.db.engine import OUTAGES, Database, now
from softsense.db.upgrade import upgrade

__all__ = ["OUTAGES", "Database", "now", "upgrade"]
