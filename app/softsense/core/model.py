"""A trained soft sensor: everything needed to turn tag values into an estimate and a status."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypedDict

import numpy as np

from softsense.core.arrays import Matrix, Vector
from softsense.core.network import Network
from softsense.core.scaling import Scale, input_signal

# A steady process keeps setting small records, so the trusted range is wider than the one seen in
# training by this share of its span on each side.
RANGE_MARGIN = 0.2
BLOCK_ROWS = 4096

Status = Literal["good", "uncertain", "bad"]


class Reason(TypedDict):
    code: str
    tag: str | None
    message: str


class Prediction(TypedDict):
    value: float | None
    lower: float | None
    upper: float | None
    status: Status
    reasons: list[Reason]


UNTRAINED: Reason = {
    "code": "weak_model",
    "tag": None,
    "message": "The model explains almost none of its training rows. Train longer, or on other inputs.",
}


@dataclass(frozen=True)
class Tag:
    """An input or the target, with the range that training saw."""

    name: str
    unit: str | None
    low: float
    high: float
    scale: Scale


@dataclass(frozen=True)
class Model:
    target: Tag
    inputs: tuple[Tag, ...]
    network: Network
    weights: Vector
    untrained: bool = False
    """Training got nowhere, so no estimate deserves trust."""

    def estimate(self, values: Matrix) -> Vector:
        """Estimates (rows,) from values (inputs, rows), whatever their status."""
        layers, scales = self.network.layers(self.weights), [tag.scale for tag in self.inputs]
        estimates = np.empty(values.shape[1])
        with np.errstate(all="ignore"):
            for start in range(0, len(estimates), BLOCK_ROWS):
                block = values[:, start : start + BLOCK_ROWS]
                output, _ = self.network.forward(layers, input_signal(scales, block, block.shape[1]))
                estimates[start : start + BLOCK_ROWS] = self.target.scale.restore(output)
        return estimates

    def predict(self, values: Matrix) -> list[Prediction]:
        """One prediction per row of values (inputs, rows), where a missing value is NaN."""
        estimates = self.estimate(values)
        predictions: list[Prediction] = [
            {"value": value, "lower": None, "upper": None, "status": "good", "reasons": []}
            for value in estimates.tolist()
        ]
        if self.untrained:
            for prediction in predictions:
                prediction.update({"status": "uncertain", "reasons": [UNTRAINED]})
        low, high = self._trusted
        doubts = ~((values >= low) & (values <= high))
        if doubts.any():
            for row, place in np.argwhere(doubts.T).tolist():
                predictions[row]["status"] = "uncertain"
                predictions[row]["reasons"].append(_reason(self.inputs[place], float(values[place, row])))
            for row in np.flatnonzero(~(np.isfinite(values).all(axis=0) & np.isfinite(estimates))).tolist():
                predictions[row].update({"value": None, "status": "bad"})
        return predictions

    @cached_property
    def _trusted(self) -> tuple[Matrix, Matrix]:
        low, high = np.array([[[tag.low] for tag in self.inputs], [[tag.high] for tag in self.inputs]])
        margin = RANGE_MARGIN * (high - low)
        return low - margin, high + margin


def _reason(tag: Tag, value: float) -> Reason:
    if not np.isfinite(value):
        return {"code": "missing", "tag": tag.name, "message": f"{tag.name} is missing or not a number."}
    message = f"{tag.name} is {value:.6g}; training saw {tag.low:.6g} to {tag.high:.6g}."
    return {"code": "out_of_range", "tag": tag.name, "message": message}
