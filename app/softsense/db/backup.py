"""Backups. Each is a SQLite store of its own, so a later release opens it through the usual migrations."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy.exc import DatabaseError

from softsense.db.engine import Database
from softsense.db.tables import metadata
from softsense.db.types import Document
from softsense.db.upgrade import newest_revision, revision, upgrade
from softsense.errors import Conflict, Invalid

# These may have megabytes in a row.
HEAVY = {"chunks", "datasets", "histories", "models"}
HEAVY_ROWS, LIGHT_ROWS = 8, 5_000


def back_up(db: Database, file: Path) -> dict[str, int]:
    """The store as it is at one moment, while others go on writing. Gives the rows in each table."""
    if file.exists():
        raise Conflict(f"{file} exists already. Choose another name, or remove it first.")
    if not file.parent.is_dir():
        raise Invalid(f"There is no folder {file.parent}. Make it first.")
    if (found := revision(db)) != newest_revision():
        why = (
            "Check --data-dir and SOFTSENSE_DATABASE_URL."
            if found is None
            else "Use the release that serves it."
        )
        raise Invalid(f"{db.engine.url.database} holds no store of this release. {why}")
    # Beside its final place and private, so that it appears whole or not at all.
    with tempfile.TemporaryDirectory(dir=file.parent) as folder:
        with _opened(draft := Path(folder, "backup.db")) as copy:
            counts = _copy(db, copy)
        draft.chmod(0o600)
        draft.replace(file)
    return counts


def restore(file: Path, db: Database) -> dict[str, int]:
    """Into a store that is empty. It is all there afterwards, or none of it."""
    if (log := file.with_name(f"{file.name}-wal")).exists() and log.stat().st_size:
        raise Invalid(
            f"{file} is a live store, whose newest data are in {log.name}. "
            "Make a backup of it with `softsense backup`, and restore that."
        )
    with tempfile.TemporaryDirectory() as folder:
        # Migrating an older backup must not change the user's only copy.
        working = Path(shutil.copyfile(file, Path(folder, "backup.db")))
        _check(working, file)
        with _opened(working) as source:
            upgrade(db)
            return _copy(source, db)


def _check(working: Path, file: Path) -> None:
    db = Database.in_file(working)
    try:
        with db.read() as connection:
            sound = connection.exec_driver_sql("PRAGMA quick_check").scalar() == "ok" and revision(db)
    except DatabaseError:
        sound = False
    finally:
        db.engine.dispose()
    if not sound:
        raise Invalid(
            f"{file} is not a whole Softsense backup: it is damaged, cut short, or another kind of file."
        )


@contextmanager
def _opened(file: Path) -> Iterator[Database]:
    db = Database.in_file(file)
    try:
        upgrade(db)
        yield db
    finally:
        db.engine.dispose()


def _copy(source: Database, target: Database) -> dict[str, int]:
    counts = dict.fromkeys(metadata.tables, 0)
    with source.snapshot() as reading, target.write() as writing:
        for table in metadata.sorted_tables:
            if writing.execute(sa.select(sa.exists().select_from(table))).scalar():
                raise Conflict(
                    f"{target.engine.url.database} already holds {table.name}. Restore into an empty store."
                )
        for table in metadata.sorted_tables:
            # JSON is carried over as the text that it is.
            columns = (
                sa.column(c.name, sa.Text if isinstance(c.type, Document) else c.type) for c in table.c
            )
            plain = sa.table(table.name, *columns)
            query = plain.select().execution_options(
                yield_per=HEAVY_ROWS if table.name in HEAVY else LIGHT_ROWS
            )
            for rows in reading.execute(query).mappings().partitions():
                writing.execute(plain.insert(), list(map(dict, rows)))
                counts[table.name] += len(rows)
    return counts
