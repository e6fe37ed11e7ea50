"""API keys. Each is 256 random bits, so a plain SHA-256 of it is all that needs storing."""

import hashlib
import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from sqlalchemy import RowMapping, insert, select, update
from sqlalchemy.exc import IntegrityError

from softsense.db import Database
from softsense.db.tables import keys
from softsense.errors import Conflict, Invalid, NotFound

Role = Literal["admin", "plant", "viewer"]

PREFIX = "softsense_"
NAME = re.compile(r"\w[\w.:@-]{0,99}")
HOW_TO_CREATE = "softsense keys create NAME --role admin"


@dataclass(frozen=True)
class Key:
    name: str
    role: Role
    sensors: list[str]
    """If any, the only sensors that a plant key may use."""
    created_at: datetime
    revoked_at: datetime | None


@dataclass(frozen=True)
class Keyring:
    closed: bool
    """A key has been created, whether or not any is left."""
    by_digest: dict[str, Key]

    def holder(self, secret: bytes) -> Key | None:
        return self.by_digest.get(_digest(secret))


def create(db: Database, name: str, role: Role, sensors: Sequence[str] = ()) -> str:
    """The key itself, which cannot be had again."""
    for given in (name, *sensors):
        if not NAME.fullmatch(given):
            raise Invalid(f"{given[:100]!r} is no name: use up to 100 letters, digits and _ . : @ -")
    if sensors and role != "plant":
        raise Invalid("Only a `plant` key can be limited to named sensors.")
    secret = PREFIX + secrets.token_urlsafe(32)
    row = vars(Key(name, role, list(sensors), datetime.now(UTC), None))
    try:
        with db.write() as connection:
            connection.execute(insert(keys), row | {"digest": _digest(secret.encode()), "active_name": name})
    except IntegrityError:
        raise Conflict(
            f"There is a key named {name} already. Choose another name, or revoke it first."
        ) from None
    return secret


def revoke(db: Database, name: str) -> None:
    with db.write() as connection:
        ending = (
            update(keys)
            .where(keys.c.active_name == name)
            .values(active_name=None, revoked_at=datetime.now(UTC))
        )
        if not connection.execute(ending).rowcount:
            raise NotFound(f"There is no key in use named {name[:100]!r}. `softsense keys list` shows them.")


def list_all(db: Database) -> list[Key]:
    return list(map(_view, _rows(db)))


def keyring(db: Database) -> Keyring:
    rows = _rows(db)
    return Keyring(bool(rows), {row["digest"]: _view(row) for row in rows if row["active_name"]})


def _rows(db: Database) -> Sequence[RowMapping]:
    with db.read() as connection:
        return connection.execute(select(keys).order_by(keys.c.created_at)).mappings().all()


def _view(row: RowMapping) -> Key:
    return Key(row["name"], row["role"], row["sensors"], row["created_at"], row["revoked_at"])


def _digest(secret: bytes) -> str:
    return hashlib.sha256(secret).hexdigest()
