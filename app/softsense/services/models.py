"""Stored models. They never change, so their contents can be cached for ever."""

from typing import Any

from sqlalchemy import RowMapping, select

from softsense.core import model_file
from softsense.core.fit import Fitted
from softsense.core.model import Model
from softsense.core.plan import Plan
from softsense.db import Database
from softsense.db.tables import models
from softsense.services.exchange import ModelFile
from softsense.services.jobs import Job
from softsense.services.records import Page, find, new_id, not_found, page
from softsense.services.reports import ModelSummary, describe

SUMMARIES = select(models.c.id, models.c.summary)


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
        return model_file.load(find(connection, models, select(models.c.document), model_id)["document"])


def check_exists(db: Database, model_id: str) -> None:
    with db.read() as connection:
        find(connection, models, select(models.c.id), model_id)


def list_all(db: Database, cursor: str | None, limit: int) -> Page[ModelSummary]:
    return page(db, models, SUMMARIES, _view, cursor, limit)


def delete(db: Database, model_id: str) -> None:
    with db.write() as connection:
        if not connection.execute(models.delete().where(models.c.id == model_id)).rowcount:
            raise not_found(models, model_id)


def _view(row: RowMapping) -> ModelSummary:
    return ModelSummary.model_validate(row["summary"])
