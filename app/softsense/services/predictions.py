"""From the rows of a request to a model's predictions."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from softsense.core.arrays import Matrix
from softsense.core.explain import contributions
from softsense.core.model import Model
from softsense.core.series import Ticks
from softsense.core.status import Prediction
from softsense.errors import Invalid
from softsense.tables.names import names_like

Row = Mapping[str, Any]
LISTED = 10


def predict(model: Model, rows: Sequence[Row], times: Ticks | None) -> list[Prediction]:
    if not rows:
        return []
    values = _values(model, rows)
    return model.predict(values, model.features.history(values, times))


def explain(model: Model, rows: Sequence[Row], times: Ticks | None) -> dict[str, Any]:
    if not rows:
        raise Invalid("`rows` is empty. Send the row to explain, last.")
    values = _values(model, rows)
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


def _values(model: Model, rows: Sequence[Row]) -> Matrix:
    return np.array([[_number(row.get(key)) for row in rows] for key in _keys(model.features.tags, rows)])


def _keys(names: list[str], rows: Sequence[Row]) -> list[str]:
    """The key under which the rows hold each input."""
    sent: set[str] = set().union(*rows)
    if sent.issuperset(names):
        return names
    others = sorted(sent.difference(names))
    keys, absent = [], []
    for name in names:
        alike = [name] if name in sent else names_like(name, others)
        keys += alike
        if len(alike) != 1:
            absent.append(name)
    if absent:
        more = f" and {len(absent) - LISTED} more" if len(absent) > LISTED else ""
        raise Invalid(
            f"No row has the model's input {', '.join(map(repr, absent[:LISTED]))}{more}. "
            "Send every input; null stands for one that has no reading."
        )
    return keys


def _number(value: Any) -> float:
    """NaN for whatever is not a reading, such as null, status text or a boolean."""
    if type(value) is float:
        return value
    if isinstance(value, bool):
        return math.nan
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return math.nan
