"""What any method hands back from the training rows, before the test rows are looked at."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from softsense.core.arrays import Rows, Vector
from softsense.core.estimator import Estimator
from softsense.core.features import FeatureSet
from softsense.core.metrics import Metrics
from softsense.core.solvers.base import Stop


@dataclass(frozen=True)
class Learnt:
    features: FeatureSet
    estimator: Estimator
    rows: Rows
    """The examples that it was fitted to."""


@dataclass(frozen=True)
class Trial:
    """A candidate at its best setting, and its error on the blocks of rows held out from it."""

    kind: str
    setting: str
    inputs: float
    """How many, on average over the folds."""
    rmse: float
    chosen: bool


@dataclass(frozen=True)
class Lesson:
    learnt: Learnt
    misses: Vector
    """On rows that it did not see, for its interval."""
    again: Callable[[Rows], Learnt]
    """Makes the same choices and fits these rows."""
    stop: Stop
    iteration: int
    cross_validation: Metrics | None = None
    trials: Sequence[Trial] = ()
    distrusted: Mapping[int, str] = field(default_factory=dict)
    """Why, by example."""
    inputs_left_out: Mapping[str, str] = field(default_factory=dict)
    out_of_fold: tuple[Rows, Vector] | None = None
    """From a search: the training rows that it judged by, each estimated by a model that did not see it."""
