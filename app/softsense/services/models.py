"""Stored models. They never change, so their contents can be cached for ever."""

from datetime import UTC, datetime

from pydantic import BaseModel, Field
from sqlalchemy import Connection, RowMapping, insert, select

from softsense.core import model_file
from softsense.core.fit import Fitted
from softsense.core.metrics import Metrics
from softsense.core.model import Model
from softsense.core.network import Network
from softsense.core.series import SECOND
from softsense.core.solvers.base import Stop
from softsense.core.tag import Tag
from softsense.db import Database
from softsense.db.tables import models
from softsense.services.jobs import Job
from softsense.services.records import Page, find, not_found, page
from softsense.tables import Note

SUMMARIES = select(models.c.id, models.c.summary)


class InputSummary(BaseModel):
    name: str
    unit: str | None
    min: float = Field(description="The lowest value in the training rows.")
    max: float


class Scores(BaseModel):
    train: Metrics
    validation: Metrics
    test: Metrics


class ModelSummary(BaseModel):
    id: str
    target: str
    unit: str | None
    inputs: list[InputSummary]
    formulas: dict[str, str]
    filters: list[str] = Field(description="Outside these, a prediction is `bad`.")
    sample_seconds: float | None = Field(description="The time from one sample to the next, in training.")
    history_rows: int = Field(description="How many earlier samples a prediction needs.")
    metrics: Scores
    method: str
    network: Network
    best_iteration: int = Field(description="The iteration of the job's history whose weights these are.")
    stop_reason: Stop
    notes: list[Note]
    job_id: str
    dataset_id: str
    created_at: datetime


def add(connection: Connection, model_id: str, job: Job, fitted: Fitted) -> None:
    model, features = fitted.model, fitted.model.features
    summary = ModelSummary(
        id=model_id,
        target=model.target.name,
        unit=model.target.unit,
        inputs=[_input_summary(tag) for tag in model.inputs],
        formulas={name: formula.text for name, formula in features.formulas.items()},
        filters=[condition.text for condition in features.filters],
        sample_seconds=features.step / SECOND if features.timed else None,
        history_rows=features.history_rows,
        metrics=Scores(**fitted.metrics),
        method=job.method,
        network=model.estimator.network,
        best_iteration=fitted.outcome.iteration,
        stop_reason=fitted.outcome.stop,
        notes=job.notes,
        job_id=job.id,
        dataset_id=job.dataset_id,
        created_at=datetime.now(UTC),
    )
    row = {"summary": summary.model_dump(mode="json"), "document": model_file.dump(model)}
    connection.execute(insert(models).values(id=model_id, job_id=job.id, **row))


def get(db: Database, model_id: str) -> ModelSummary:
    with db.read() as connection:
        return _view(find(connection, models, SUMMARIES, model_id))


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


def _input_summary(tag: Tag) -> InputSummary:
    return InputSummary(name=tag.name, unit=tag.unit, min=tag.low, max=tag.high)
