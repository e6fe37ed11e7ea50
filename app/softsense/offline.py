"""An exported model in a Python program, with no server: `softsense.load("model.json").predict(rows)`."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from pydantic import BaseModel, Field, ValidationError

from softsense.core.series import Ticks
from softsense.core.status import Prediction
from softsense.errors import Invalid
from softsense.services import exchange, predictions
from softsense.services.strict import first_fault
from softsense.services.times import ticks
from softsense.settings import Settings


class _Request(BaseModel):
    rows: list[dict[str, Any]] = Field(fail_fast=True)
    times: list[datetime] | None


class OfflineModel:
    """`summary` and `report` are what the service tells of the model."""

    def __init__(self, file: exchange.ModelFile) -> None:
        self.summary, self.report, self._model = file.summary, file.report, file.model
        self._zone = Settings().timezone

    def predict(self, rows: Any, times: Iterable[Any] | None = None) -> list[Prediction]:
        """One prediction per row of a list of dicts, or a pandas or polars frame. One dict is one row.

        `times` holds a datetime or ISO 8601 text for each row. A pandas index of times is the default.
        """
        if isinstance(rows, Mapping):
            rows = [rows]
        elif isinstance(rows, pl.DataFrame):
            rows = rows.to_dicts()
        elif hasattr(rows, "iloc") and rows.ndim == 2:
            if times is None and rows.index.dtype.kind == "M":
                times = rows.index
            rows = rows.to_dict("records")
        try:
            request = _Request(rows=rows, times=None if times is None else list(map(_datetime, times)))
        except ValidationError as error:
            raise Invalid(first_fault(error)) from None
        return predictions.predict(self._model, request.rows, self._ticks(request))

    def _ticks(self, request: _Request) -> Ticks | None:
        if request.times is None:
            return None
        if len(request.times) != len(request.rows):
            raise Invalid(
                f"There are {len(request.rows)} rows but {len(request.times)} times. Give one per row."
            )
        return np.array([ticks(time, self._zone) for time in request.times], np.int64)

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
