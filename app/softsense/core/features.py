"""What a model computes from raw tags before it estimates: formulas, and weighted windows of the past.

Training, scoring and live use all go through this code, so the same data give the same numbers.
"""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from softsense.core.arrays import Floats, Matrix, Rows, Vector
from softsense.core.formula import Formula
from softsense.core.series import HOLD_SAMPLES, Series, Ticks

# A lag's memory is cut after this many time constants.
LAG_SPAN = 3
# A delayed feature does without missing values of the past while the rest carry this share of its weight.
MIN_WEIGHT = 0.75
WINDOW_CELLS = 1 << 18

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Feature:
    """A tag or formula after a dead time and through a first-order lag, both counted in samples."""

    source: str
    delay: int = 0
    lag: float = 0.0

    @property
    def depth(self) -> int:
        """How many samples it spans, the present among them."""
        return self.delay + math.ceil(LAG_SPAN * self.lag) + 1

    def kernel(self, depth: int) -> Vector:
        """The weight of each sample, newest first."""
        weights = np.zeros(depth)
        weights[self.delay : self.depth] = np.exp(-np.arange(self.depth - self.delay) / (self.lag or 1))
        weights /= weights.sum()
        return weights


@dataclass(frozen=True)
class History:
    """When each row is, and the tags' values up to then."""

    moments: Ticks
    series: Mapping[str, Series]

    def take(self, rows: Rows | slice) -> "History":
        return History(self.moments[rows], self.series)


@dataclass(frozen=True)
class FeatureSet:
    features: tuple[Feature, ...]
    formulas: Mapping[str, Formula] = field(default_factory=dict)
    filters: tuple[Formula, ...] = ()
    step: int = 0
    """The ticks from one sample to the next."""
    timed: bool = False
    """Whether that is real time, or only counts the rows of a file without timestamps."""
    average: int = 1
    """Without delays, each feature is the mean of whatever is known of this many samples."""

    @cached_property
    def tags(self) -> list[str]:
        """The raw tags that a caller must send."""
        needs = [tag for feature in self.features for tag in self.tags_of(feature.source)]
        return list(dict.fromkeys(needs + [tag for condition in self.filters for tag in condition.tags]))

    @cached_property
    def history_rows(self) -> int:
        """How many earlier samples a row cannot do without."""
        return max(feature.depth for feature in self.features) - 1

    @cached_property
    def depth(self) -> int:
        return self.history_rows + 1 if self.history_rows else self.average

    def tags_of(self, source: str) -> list[str]:
        return self.formulas[source].tags if source in self.formulas else [source]

    def value_of(self, source: str, tags: Mapping[str, Vector]) -> Vector:
        if source not in self.formulas:
            return tags[source]
        values = self.formulas[source].evaluate(tags)
        return np.where(np.isfinite(values), values, np.nan)

    def history(self, values: Matrix, times: Ticks | None) -> History | None:
        """Rows (tags, rows) as each other's past. Without times, they are one sample apart if there are delays."""
        if self.depth == 1 or (times is None and not self.history_rows):
            return None
        if times is None or not self.timed:
            times = np.arange(values.shape[1]) * self.step
        order = np.argsort(times, kind="stable")
        return History(times, self.series(values[:, order], times[order]))

    def series(self, values: Matrix, clock: Ticks) -> dict[str, Series]:
        """From rows (tags, rows) in the order of their clock."""
        hold = HOLD_SAMPLES * self.step
        return {tag: Series(clock, row, hold) for tag, row in zip(self.tags, values, strict=True)}

    def matrix(self, values: Matrix, history: History | None) -> tuple[Matrix, Mask]:
        """As `compute`, from values (tags, rows). Where the features are just the tags, it returns that array."""
        if history is None and self.bare:
            return values, np.zeros(values.shape[1], bool)
        columns, short = self.compute(dict(zip(self.tags, values, strict=True)), history)
        return np.array(columns), short

    def compute(self, present: Mapping[str, Vector], history: History | None) -> tuple[list[Vector], Mask]:
        """Each feature at each row, NaN where it cannot be had; and the rows that lack enough past."""
        rows = len(present[self.tags[0]])
        if history is None or self.depth == 1:
            return [self.value_of(f.source, present) for f in self.features], np.full(
                rows, self.history_rows > 0
            )
        values, short = np.empty((len(self.features), rows)), np.zeros(rows, bool)
        # Rows one sample apart share their past, so each sample is looked up once and the window slides along.
        sliding = rows > 1 and bool((np.diff(history.moments) == self.step).all())
        length = WINDOW_CELLS if sliding else max(1, WINDOW_CELLS // self.depth)
        first = self._too_early(history) if sliding and self.history_rows else 0
        short[:first] = True
        for block in (slice(start, start + length) for start in range(first, rows, length)):
            now = history.moments[block]
            moments = (
                now[0] + self.step * np.arange(1 - self.depth, len(now) - 1)
                if sliding
                else now[:, None] + self._earlier
            )
            lookups: dict[tuple[int, int], Rows] = {}
            past = {}
            for source, (places, kernels) in self._kernels.items():
                for tag in self.tags_of(source):
                    series = history.series[tag]
                    if (clock := (id(series.times), series.hold)) not in lookups:
                        lookups[clock] = series.places(moments)
                    past[tag] = series.at(moments, lookups[clock])
                newest = self.value_of(source, {tag: present[tag][block] for tag in past})
                values[places, block] = self._weigh(kernels, newest, self.value_of(source, past))
                past.clear()
            for lookup in lookups.values() if self.history_rows else ():
                if (absent := lookup < 0).any():
                    short[block] |= _sums(np.ones((1, self.depth - 1)), absent)[0] > 0
        values[:, short] = np.nan
        return list(values), short

    def _too_early(self, history: History) -> int:
        """How many rows, in order of time, reach back before a tag's first value. They need no work."""
        clocks = (history.series[tag].times for source in self._kernels for tag in self.tags_of(source))
        starts = [clock[0] for clock in clocks if len(clock)]
        return int(history.moments.searchsorted(max(starts) - self._earlier[0])) if starts else 0

    @np.errstate(all="ignore")
    def _weigh(self, kernels: Matrix, newest: Vector, past: Floats) -> Matrix:
        own, earlier = kernels[:, -1:], kernels[:, :-1]
        values = own * newest + _sums(earlier, past)
        if np.isfinite(values).all():
            return values
        known = np.isfinite(past)
        weight = own + _sums(earlier, known)
        enough = np.isfinite(newest) & (weight >= (MIN_WEIGHT if self.history_rows else 0))
        return (own * newest + _sums(earlier, np.where(known, past, 0))) / np.where(enough, weight, np.nan)

    @cached_property
    def _earlier(self) -> Ticks:
        return self.step * np.arange(1 - self.depth, 0)

    @cached_property
    def bare(self) -> bool:
        """The features are just the tags."""
        return self.features == tuple(map(Feature, self.tags))

    @cached_property
    def _kernels(self) -> dict[str, tuple[list[int], Matrix]]:
        """For each source, the places of its features and their kernels (features, depth), oldest first."""
        places = defaultdict(list)
        for place, feature in enumerate(self.features):
            places[feature.source].append(place)
        mean = np.full(self.depth, 1 / self.depth)
        kernels = [
            feature.kernel(self.depth)[::-1] if self.history_rows else mean for feature in self.features
        ]
        return {source: (own, np.array([kernels[place] for place in own])) for source, own in places.items()}


def _sums(kernels: Matrix, past: NDArray[Any]) -> Matrix:
    """Weighted sums (kernels, rows), of one window for each row or of a window that slides along one series."""
    if past.ndim == 2:
        return np.asarray(kernels @ past.T)
    return np.array([np.correlate(past, kernel) for kernel in kernels])
