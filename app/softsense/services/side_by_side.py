"""Models judged on the test rows that they share, since errors on different rows say nothing of which is better."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel, Field

from softsense.core.metrics import Metrics, score
from softsense.db import Database
from softsense.services import models
from softsense.services.trends import Position


class Entrant(BaseModel):
    model_id: str
    metrics: Metrics
    predicted: list[float]


class SideBySide(BaseModel):
    times: list[Position] = Field(
        description="The rows that are in every model's test, with the same result."
    )
    actual: list[float]
    models: list[Entrant]


def compare(db: Database, model_ids: Sequence[str]) -> SideBySide:
    tests = {model_id: models.report(db, model_id)["test"] for model_id in model_ids}
    estimates = {
        model_id: dict(zip(zip(test["times"], test["actual"], strict=True), test["predicted"], strict=True))
        for model_id, test in tests.items()
    }
    shared = [row for row in estimates[model_ids[0]] if all(row in own for own in estimates.values())]
    actual, entrants = [result for _, result in shared], []
    for model_id, own in estimates.items():
        predicted = [own[row] for row in shared]
        metrics = score(np.array(predicted), np.array(actual))
        entrants.append(Entrant(model_id=model_id, metrics=metrics, predicted=predicted))
    return SideBySide(times=[time for time, _ in shared], actual=actual, models=entrants)
