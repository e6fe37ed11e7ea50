"""What training learns from: the target at some rows, with the tags at and before those rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from softsense.core.arrays import Matrix, Rows, Vector
from softsense.core.estimator import BLOCK_ROWS, Estimates, Estimator
from softsense.core.features import Feature, FeatureSet, History, Mask
from softsense.core.series import Ticks, counted_times


@dataclass(frozen=True)
class Examples:
    """Rows are in time or file order. One whose `actual` is NaN is not to be used."""

    target: str
    actual: Vector
    present: Mapping[str, Vector]
    """Each raw tag at each row."""
    inputs: FeatureSet
    """The candidate inputs, without delays."""
    history: History | None = None
    """None if nothing says how the rows lie in time."""
    labs: bool = False
    """The rows are sparse samples against denser tags."""
    named: bool = False
    """The user named the inputs, so none is to be left out for giving the target away."""
    target_place: int | None = None
    """How many of the inputs come before the target in their file, if it is in that file."""
    units: Mapping[str, str | None] = field(default_factory=dict)
    left_out: Mapping[str, int] = field(default_factory=dict)
    """How many rows are not to be used, by a phrase that says what they do."""

    @classmethod
    def of_columns(cls, columns: Mapping[str, Vector], target: str) -> "Examples":
        """Every other column is an input."""
        return cls(
            target, columns[target], columns, FeatureSet(undelayed([n for n in columns if n != target]))
        )

    def compute(self, features: FeatureSet, rows: Rows) -> tuple[list[Vector], Mask]:
        present = {tag: self.present[tag][rows] for tag in features.tags}
        return features.compute(present, self.history and self.history.take(rows))

    def features(self, features: FeatureSet, rows: Rows) -> Matrix:
        return np.array(self.compute(features, rows)[0])

    def estimate(self, features: FeatureSet, estimator: Estimator, rows: Rows) -> tuple[Rows, Estimates]:
        """Those of the rows that can be estimated, and their estimates."""
        blocks = np.array_split(rows, 1 + len(rows) // BLOCK_ROWS)
        found = np.hstack([estimator.estimate(self.features(features, block)) for block in blocks])
        known = np.isfinite(found[0])
        return rows[known], Estimates(*found[:, known])

    @property
    def moments(self) -> Ticks:
        return self.history.moments if self.history else counted_times(len(self.actual))

    @property
    def sources(self) -> list[str]:
        return [feature.source for feature in self.inputs.features]


def undelayed(sources: Sequence[str]) -> tuple[Feature, ...]:
    return tuple(map(Feature, sources))
