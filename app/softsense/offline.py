"""An exported model in a Python program, with no server: `softsense.load("model.json").predict(rows)`."""

from datetime import datetime
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from softsense.client.inputs import Rows, Times, rows_and_times
from softsense.core.status import Prediction
from softsense.errors import Invalid
from softsense.services import exchange, predictions
from softsense.services.strict import first_fault
from softsense.services.times import ticks
from softsense.settings import Settings


class _Request(BaseModel):
    rows: list[predictions.Row] = Field(fail_fast=True)
    times: list[datetime] | None


class OfflineModel:
    """`summary` and `report` are what the service tells of the model."""

    def __init__(self, file: exchange.ModelFile) -> None:
        self.summary, self.report, self._model = file.summary, file.report, file.model
        self._zone = Settings().timezone

    def predict(self, rows: Rows, times: Times = None) -> list[Prediction]:
        """One prediction per row of a list of dicts, or a pandas or polars frame. One dict is one row.

        `times` holds a datetime or ISO 8601 text for each row, or names a column. The default is the frame's one
        column or index of times.
        """
        rows, times = rows_and_times(rows, times)
        try:
            request = _Request(rows=rows, times=None if times is None else list(map(_datetime, times)))
        except ValidationError as error:
            raise Invalid(first_fault(error)) from None
        clock = (
            np.array([ticks(time, self._zone) for time in request.times], np.int64) if request.times else None
        )
        return predictions.predict(self._model, request.rows, clock)

    def __repr__(self) -> str:
        inputs = [tag.name for tag in self.summary.inputs]
        return f"<{self.summary.verdict.grade} model of {self.summary.target!r} from {inputs}>"


def load(path: str | PathLike[str]) -> OfflineModel:
    """Read a model's JSON export. A file that an import would refuse raises a SoftsenseError."""
    return OfflineModel(exchange.read(Path(path).read_bytes()))


def _datetime(time: Any) -> Any:
    if isinstance(time, np.datetime64):
        return time.astype("M8[us]").item()
    # The missing time of pandas is a datetime by type, and unequal to itself.
    return None if isinstance(time, datetime) and time != time else time
