"""A trained soft sensor: everything needed to turn tag values into an estimate and a status."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from softsense.core import status
from softsense.core.arrays import Matrix
from softsense.core.estimator import Estimator
from softsense.core.features import FeatureSet, History, Mask
from softsense.core.status import Prediction, Reason
from softsense.core.tag import Ranges, Tag

MAX_BLAMED = 3


@dataclass(frozen=True)
class Model:
    target: Tag
    inputs: tuple[Tag, ...]
    """The raw tags, in the order of `features.tags`."""
    features: FeatureSet
    seen: tuple[Tag, ...]
    """The range of each feature, under its source's name."""
    estimator: Estimator
    untrained: bool = False
    """Training got nowhere, so no estimate deserves trust."""

    def predict(self, values: Matrix, history: History | None = None) -> list[Prediction]:
        """One prediction per row of values (inputs, rows), where a missing value is NaN."""
        features, short = self.features.matrix(values, history)
        limit, strange = self.estimator.novelty.limit, []
        predictions: list[Prediction] = []
        for value, lower, upper, novelty in self.estimator.by_row(features):
            if not (novelty <= limit and math.isfinite(upper)):
                strange.append((len(predictions), upper))
            predictions.append(
                {"value": value, "lower": lower, "upper": upper, "status": "good", "reasons": []}
            )
        for row, reason in self._doubts(values, features, short):
            status.attach(predictions[row], reason)
        for row, upper in strange:
            if predictions[row]["status"] != "bad" and not math.isfinite(upper):
                status.attach(predictions[row], status.OVERFLOW)
            elif not predictions[row]["reasons"]:
                for source in self._most_unusual(features[:, row : row + 1]):
                    status.attach(predictions[row], status.unusual_combination(source))
        return predictions

    def _most_unusual(self, row: Matrix) -> list[str]:
        blame = self.estimator.novelty.blame(self.estimator.standardise(row)[:, 0])
        blamed = (self.seen[place].name for place in np.argsort(-blame) if blame[place] >= blame.max() / 2)
        return list(dict.fromkeys(blamed))[:MAX_BLAMED]

    def _doubts(self, values: Matrix, features: Matrix, short: Mask) -> Iterator[tuple[int, Reason]]:
        flagged = set()
        for row, tag, value in self._input_ranges.outside(values):
            flagged.add((row, tag.name))
            yield row, status.out_of_range(tag, value) if np.isfinite(value) else status.missing(tag.name)
        for condition in self.features.filters:
            present = dict(zip(self.features.tags, values, strict=True))
            known = np.isfinite([present[tag] for tag in condition.tags]).all(axis=0)
            for row in np.flatnonzero(known & (condition.evaluate(present) == 0)).tolist():
                yield row, status.unit_down(condition)
        if features is not values:
            for row in np.flatnonzero(short).tolist():
                yield row, status.no_history(self.features.history_rows)
            complete = ~short & np.isfinite(values).all(axis=0)
            for row, tag, value in self._feature_ranges.outside(features):
                if complete[row] and ((row, tag.name) not in flagged or np.isnan(value)):
                    flagged.add((row, tag.name))
                    yield (
                        row,
                        status.incomputable(tag.name) if np.isnan(value) else status.out_of_range(tag, value),
                    )
        if self.untrained:
            yield from ((row, status.UNTRAINED) for row in range(values.shape[1]))

    @cached_property
    def _input_ranges(self) -> Ranges:
        return Ranges(self.inputs)

    @cached_property
    def _feature_ranges(self) -> Ranges:
        return Ranges(self.seen)
