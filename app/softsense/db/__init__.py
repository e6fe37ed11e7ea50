"""The database, which holds everything: SQLite by default, or Postgres."""

from softsense.db.engine import Database, now
from softsense.db.upgrade import upgrade

__all__ = ["Database", "now", "upgrade"]
