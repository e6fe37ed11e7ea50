"""The database, which holds everything: SQLite by default, or Postgres."""

from softsense.db.engine import OUTAGES, Database, lacks_room, now
from softsense.db.upgrade import upgrade

__all__ = ["OUTAGES", "Database", "lacks_room", "now", "upgrade"]
