"""From the rows of a request to a model's predictions."""

import math
import struct
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from pydantic import BaseModel, Field

from softsense.core.arrays import Matrix, Vector
from softsense.core.explain import contributions
from softsense.core.model import Model
from softsense.core.series import Ticks
from softsense.core.status import Prediction, Status
from softsense.errors import Invalid
from softsense.tables.names import folded

Row = Mapping[str, Any]
LISTED = 10
MANY_CELLS = 100


class Reason(BaseModel):
    code: str = Field(examples=["missing", "out_of_range"])
    tag: str | None
    message: str


class Answer(BaseModel):
    """A prediction."""

    value: float | None
    lower: float | None
    upper: float | None
    status: Status
    reasons: list[Reason]


def predict(model: Model, rows: Sequence[Row], times: Ticks | None) -> list[Prediction]:
    values = values_of(model.features.tags, rows)
    return model.predict(values, model.features.history(values, times)) if rows else []


def explain(model: Model, rows: Sequence[Row], times: Ticks | None) -> dict[str, Any]:
    if not rows:
        raise Invalid("`rows` is empty. Send the row to explain, last.")
    values = values_of(model.features.tags, rows)
    history = model.features.history(values, times)
    last = values[:, -1:], history and history.take(slice(-1, None))
    [prediction] = model.predict(*last)
    baseline, parts = (
        (None, {})
        if prediction["status"] == "bad"
        else contributions(model, model.features.matrix(*last)[0][:, 0])
    )
    largest_first = sorted(parts.items(), key=lambda part: -abs(part[1]))
    listed = [{"name": name, "value": value} for name, value in largest_first]
    return {"prediction": prediction, "baseline": baseline, "contributions": listed}


def values_of(names: list[str], rows: Sequence[Row]) -> Matrix:
    """As (names, rows), with NaN where missing."""
    return numbers(cells_of(names, rows)).reshape(len(rows), len(names)).T


def cells_of(names: list[str], rows: Sequence[Row]) -> list[Any]:
    """Row after row. An input that is in none of the rows is refused."""
    keys = keys_for(names, rows)
    if (
        rows
        and keys is not names
        and (absent := [n for n, key in zip(names, keys, strict=True) if key is None])
    ):
        more = f" and {len(absent) - LISTED} more" if len(absent) > LISTED else ""
        raise Invalid(
            f"No row has the model's input {', '.join(map(repr, absent[:LISTED]))}{more}. "
            "Send every input; null stands for one that has no reading."
        )
    return [row.get(key) for row in rows for key in keys if key is not None]


def keys_for(names: list[str], rows: Sequence[Row]) -> Sequence[str | None]:
    """The key under which the rows hold each name: itself, or the only one that differs in case or padding."""
    sent: set[str] = set().union(*rows)
    if sent.issuperset(names):
        return names
    others: dict[str, str | None] = {}
    for key in sent.difference(names):
        others[folded(key)] = None if folded(key) in others else key
    return [name if name in sent else others.get(folded(name)) for name in names]


def numbers(cells: Sequence[Any]) -> Vector:
    """Each cell's `number`."""
    if len(cells) > MANY_CELLS:
        # Several times quicker, if all are numbers. It takes a boolean for one too, which shows as 0 or 1.
        with suppress(struct.error, OverflowError):
            values = np.frombuffer(struct.Struct(f"{len(cells)}d").pack(*cells))
            if all(
                type(cells[place]) is not bool for place in np.flatnonzero(values == (values > 0)).tolist()
            ):
                return values
    return np.array([cell if type(cell) is float else number(cell) for cell in cells], float)


def number(value: Any) -> float:
    """NaN for whatever is not a reading, such as null, status text or a boolean."""
    try:
        return math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        return math.nan
