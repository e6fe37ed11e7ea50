"""A sensor's log of changes: who did what to its models, its settings, its bias and its labs."""

from datetime import UTC, datetime
from typing import Any

from pydantic import BaseModel, Field
from pydantic_core import to_jsonable_python
from sqlalchemy import Connection, insert, select

from softsense.db import Database
from softsense.db.tables import changes
from softsense.services.records import Page, new_id, page
from softsense.services.sensors import state
from softsense.services.sensors.state import Sensor


class Change(BaseModel):
    time: datetime
    action: str = Field(examples=["deploy", "rollback", "freeze", "lab_corrected"])
    detail: dict[str, Any]
    by: str | None = Field(description="The name of the key that asked for it.")


def log(connection: Connection, sensor: Sensor, by: str | None, action: str, /, **detail: Any) -> None:
    row = {"sensor_id": sensor.id, "id": new_id(), "time": datetime.now(UTC), "action": action, "by": by}
    connection.execute(insert(changes), row | {"detail": to_jsonable_python(detail)})


def list_all(db: Database, name: str, cursor: str | None, limit: int) -> Page[Change]:
    with db.read() as connection:
        own = select(changes).where(changes.c.sensor_id == state.load(connection, name).id)
    return page(db, changes, own, lambda row: Change.model_validate(dict(row)), cursor, limit)
