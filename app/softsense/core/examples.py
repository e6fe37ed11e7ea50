"""What training learns from: the target at some rows, with the tags at and before those rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from softsense.core.arrays import Vector
from softsense.core.features import Feature, FeatureSet, History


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
    units: Mapping[str, str | None] = field(default_factory=dict)
    left_out: Mapping[str, int] = field(default_factory=dict)
    """How many rows are not to be used, by a phrase that says what they do."""

    @classmethod
    def of_columns(cls, columns: Mapping[str, Vector], target: str) -> "Examples":
        """Every other column is an input."""
        return cls(
            target, columns[target], columns, FeatureSet(undelayed([n for n in columns if n != target]))
        )

    @property
    def sources(self) -> list[str]:
        return [feature.source for feature in self.inputs.features]


def undelayed(sources: Sequence[str]) -> tuple[Feature, ...]:
    return tuple(map(Feature, sources))
