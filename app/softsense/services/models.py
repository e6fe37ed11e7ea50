"""Stored models. They never change, so their contents can be cached for ever."""

import threading
from typing import Any, NamedTuple

from cachetools import LRUCache, cached
from sqlalchemy import Connection, RowMapping, or_, select

from softsense.core import model_file
from softsense.core.fit import Fitted
from softsense.core.model import Model
from softsense.core.plan import Plan
from softsense.core.sensor.upkeep import Upkeep
from softsense.core.verdict import Grade
from softsense.db import Database
from softsense.db.tables import models, sensors
from softsense.errors import Conflict
from softsense.services.exchange import ModelFile
from softsense.services.jobs import Job
from softsense.services.records import Page, find, new_id, page
from softsense.services.reports import ModelSummary, describe

SUMMARIES = select(models.c.id, models.c.summary)
KEPT_LOADED = 10_000


class Contents(NamedTuple):
    model: Model
    upkeep: Upkeep
    grade: Grade


def new_row(job: Job, plan: Plan, fitted: Fitted) -> dict[str, Any]:
    """Made before the transaction that stores it, since describing a model takes a while."""
    summary, report = describe(new_id(), job, plan, fitted)
    return {
        "id": summary.id,
        "job_id": job.id,
        "summary": summary.model_dump(mode="json"),
        "report": report.model_dump(mode="json"),
        "document": model_file.dump(fitted.model),
    }


def add_imported(db: Database, file: ModelFile) -> ModelSummary:
    """The job and the dataset that the file names belong to another installation."""
    summary = file.summary.model_copy(update={"id": new_id(), "job_id": None, "dataset_id": None})
    row = {
        "id": summary.id,
        "summary": summary.model_dump(mode="json"),
        "report": file.report.model_dump(mode="json"),
        "document": model_file.dump(file.model),
    }
    with db.write() as connection:
        connection.execute(models.insert(), row)
    return summary


def get(db: Database, model_id: str) -> ModelSummary:
    with db.read() as connection:
        return _view(find(connection, models, SUMMARIES, model_id))


def report(db: Database, model_id: str) -> dict[str, Any]:
    """The fields of Report."""
    with db.read() as connection:
        return dict(find(connection, models, select(models.c.report), model_id)["report"])


def load(db: Database, model_id: str) -> Model:
    with db.read() as connection:
        find(connection, models, select(models.c.id), model_id)
        return contents(connection, model_id).model


@cached(LRUCache(KEPT_LOADED), key=lambda _, model_id: model_id, lock=threading.Lock())
def contents(connection: Connection, model_id: str) -> Contents:
    """Of a model that is known to exist."""
    row = find(connection, models, SUMMARIES.add_columns(models.c.document), model_id)
    summary = _view(row)
    return Contents(model_file.load(row["document"]), summary.upkeep, summary.verdict.grade)


def hold(connection: Connection, model_id: str) -> None:
    """Keep the model from being deleted until this transaction ends."""
    find(connection, models, select(models.c.id).with_for_update(read=True), model_id)


def list_all(db: Database, cursor: str | None, limit: int) -> Page[ModelSummary]:
    return page(db, models, SUMMARIES, _view, cursor, limit)


def delete(db: Database, model_id: str) -> None:
    with db.write() as connection:
        find(connection, models, select(models.c.id).with_for_update(), model_id)
        uses = or_(*(sensors.c[use] == model_id for use in ("model_id", "previous_id", "challenger_id")))
        if name := connection.scalar(select(sensors.c.name).where(uses).limit(1)):
            raise Conflict(
                f"The sensor {name} needs this model: it serves it, shadows it, or would roll back to it. "
                "Change or delete the sensor first."
            )
        connection.execute(models.delete().where(models.c.id == model_id))


def _view(row: RowMapping) -> ModelSummary:
    return ModelSummary.model_validate(row["summary"])
