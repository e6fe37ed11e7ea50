"""A trained soft sensor: everything needed to turn tag values into an estimate and a status."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress, repeat
from typing import Any

import numpy as np

from softsense.core import status
from softsense.core.arrays import Matrix
from softsense.core.estimator import Estimator
from softsense.core.features import FeatureSet, History, Mask
from softsense.core.status import Columns, Prediction, Reason
from softsense.core.tag import Ranges, Tag

MAX_BLAMED = 3
# A past value that is out of range is doubted while it moves the estimate by this share of the interval.
SPIKE_SHARE = 1 / 8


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
        predictions: list[Prediction] = []
        strange = []
        for value, lower, upper, novelty in self.estimator.by_row(features):
            if not self._is_usual(novelty, upper):
                strange.append((len(predictions), upper))
            predictions.append(
                {"value": value, "lower": lower, "upper": upper, "status": "good", "reasons": []}
            )
        for row, reasons in self._reasons(values, history, features, short, strange).items():
            for reason in reasons:
                status.attach(predictions[row], reason)
        return predictions

    def predict_columns(self, values: Matrix, history: History | None = None) -> Columns:
        """The same, without the cost of an object for each row."""
        features, short = self.features.matrix(values, history)
        *numbers, novelty = self.estimator.estimate(features)
        rows = np.flatnonzero(~self._is_usual(novelty, numbers[2]))
        strange = zip(rows.tolist(), numbers[2][rows].tolist(), strict=True)
        return Columns(np.array(numbers), self._reasons(values, history, features, short, strange))

    @cached_property
    def keeps_rows_apart(self) -> bool:
        """Whether a few rows without times get the very numbers together that each would get alone."""
        return self.features.bare and self.estimator.regressor.is_shallow

    def _is_usual(self, novelty: Any, upper: Any) -> Any:
        return (novelty <= self.estimator.novelty.limit) & (abs(upper) < math.inf)

    def _reasons(
        self,
        values: Matrix,
        history: History | None,
        features: Matrix,
        short: Mask,
        strange: Iterable[tuple[int, float]],
    ) -> dict[int, list[Reason]]:
        """By row. `strange` has the rows that are not usual, each with the top of its interval."""
        found: dict[int, list[Reason]] = {}
        for row, reason in self._doubts(values, features, short):
            found.setdefault(row, []).append(reason)
        for row, tag in self._past_spikes(values, history, features) if history else ():
            reasons = found.setdefault(row, [])
            if all(reason["tag"] != tag for reason in reasons):
                reasons.append(status.past_spike(tag))
        for row, upper in strange:
            reasons = found.setdefault(row, [])
            if not math.isfinite(upper) and status.of(reasons) != "bad":
                reasons.append(status.OVERFLOW)
            elif not reasons:
                reasons += map(status.unusual_combination, self._most_unusual(features[:, row : row + 1]))
        return found

    def _past_spikes(self, values: Matrix, history: History, features: Matrix) -> Iterator[tuple[int, str]]:
        """A lag spreads a spike so thinly that the features stay in range, while the estimate is far off."""
        calmed, ranges = {}, self._input_ranges
        for tag, low, high in zip(self.features.tags, ranges.low.flat, ranges.high.flat, strict=True):
            past = history.series[tag].values
            if np.fmin.reduce(past, initial=low) < low or np.fmax.reduce(past, initial=high) > high:
                calm = np.where(np.isinf(past), past, past.clip(low, high))
                calmed[tag] = replace(history.series[tag], values=calm)
        if not calmed:
            return
        without, _ = self.features.matrix(values, replace(history, series={**history.series, **calmed}))
        found, other = self.estimator.estimate(features), self.estimator.estimate(without)
        with np.errstate(all="ignore"):
            moved = np.abs(found.values - other.values) > SPIKE_SHARE * (other.upper - other.lower)
        for row in np.flatnonzero(moved).tolist():
            changed = compress(
                self.features.features, ~np.isclose(features[:, row], without[:, row], 1e-12, 0)
            )
            tags = (tag for feature in changed for tag in self.features.tags_of(feature.source))
            yield from ((row, tag) for tag in dict.fromkeys(tags) if tag in calmed)

    def _most_unusual(self, row: Matrix) -> list[str]:
        blame = self.estimator.novelty.blame(self.estimator.standardise(row)[:, 0])
        blamed = (self.seen[place].name for place in np.argsort(-blame) if blame[place] >= blame.max() / 2)
        return list(dict.fromkeys(blamed))[:MAX_BLAMED]

    def _doubts(self, values: Matrix, features: Matrix, short: Mask) -> Iterator[tuple[int, Reason]]:
        flagged = set()
        for row, tag, value in self._input_ranges.outside(values):
            flagged.add((row, tag.name))
            yield row, status.out_of_range(tag, value) if math.isfinite(value) else status.missing(tag.name)
        for condition in self.features.filters:
            present = dict(zip(self.features.tags, values, strict=True))
            known = np.isfinite([present[tag] for tag in condition.tags]).all(axis=0)
            for row in np.flatnonzero(known & (condition.evaluate(present) == 0)).tolist():
                yield row, status.unit_down(condition)
        if features is not values:
            yield from zip(
                np.flatnonzero(short).tolist(), repeat(status.no_history(self.features.history_rows))
            )
            complete = np.flatnonzero(~short & np.isfinite(values).all(axis=0))
            for place, tag, value in self._feature_ranges.outside(features[:, complete]):
                row = int(complete[place])
                if math.isnan(value):
                    yield row, status.incomputable(tag.name)
                elif (row, tag.name) not in flagged:
                    flagged.add((row, tag.name))
                    yield row, status.out_of_range(tag, value)
        if self.untrained:
            yield from ((row, status.UNTRAINED) for row in range(values.shape[1]))

    @cached_property
    def _input_ranges(self) -> Ranges:
        return Ranges(self.inputs)

    @cached_property
    def _feature_ranges(self) -> Ranges:
        return Ranges(self.seen)
