"""The features to choose among: each input at many dead times and lags, standardised."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from softsense.core.arrays import Matrix, Rows, Vector
from softsense.core.examples import Examples
from softsense.core.features import Feature, FeatureSet, Mask
from softsense.core.scaling import Scale
from softsense.core.series import HOUR, spacing
from softsense.core.tag import spike_limits

# Dead times and lags in a process are minutes to hours, so coarser samples cannot show them.
COARSEST_STEP = 4 * HOUR
USUAL_REACH = 2 * HOUR
MIN_DELAY, MAX_DELAY = 12, 120
UNTIMED_DELAY = 60
LAGS = (0, 1, 2, 4, 8, 14, 24, 40)
# A window may span this share of the file, since rows without that much past are lost.
MAX_WINDOW_SHARE = 0.1
# A feature that cannot be had for more of the rows than this is no candidate.
MAX_HOLES = 0.1


@dataclass(frozen=True)
class Bank:
    features: FeatureSet
    scales: tuple[Scale, ...]
    rows: Rows
    """Which of the examples it has."""
    z: NDArray[np.float32]
    """(features, rows)"""
    groups: Rows
    """For each feature, a number that it shares with the others of its source."""

    def at(self, features: Sequence[int], rows: Rows) -> Matrix:
        return np.array(self.z[np.array(features)[:, None], rows], float)

    def subset(self, places: Sequence[int]) -> FeatureSet:
        features = tuple(self.features.features[place] for place in places)
        formulas = {
            f.source: self.features.formulas[f.source] for f in features if f.source in self.features.formulas
        }
        return replace(self.features, features=features, formulas=formulas)


def build(examples: Examples, features: FeatureSet, rows: Rows) -> Bank:
    """Rows without enough past are left out, and so are features that are constant or full of holes."""
    columns, short = examples.compute(features, rows)
    kept = [
        place
        for place, column in enumerate(columns)
        if len(known := column[~short & ~np.isnan(column)]) > (1 - MAX_HOLES) * (~short).sum()
        and np.ptp(known)
    ]
    chosen = replace(features, features=tuple(features.features[place] for place in kept))
    return _standardised(chosen, [columns[place] for place in kept], rows, short)


def extend(bank: Bank, examples: Examples, rows: Rows) -> Bank:
    """The same features, in the same places, at other rows."""
    columns, short = examples.compute(bank.features, rows)
    return _standardised(bank.features, columns, rows, short)


def _standardised(features: FeatureSet, columns: Sequence[Vector], rows: Rows, short: Mask) -> Bank:
    z, scales = np.empty((len(columns), (~short).sum()), np.float32), []
    firsts: dict[str, int] = {}
    for place, column in enumerate(column[~short] for column in columns):
        low, high = spike_limits(column[~np.isnan(column)])
        sound = (column >= low) & (column <= high)
        scales.append(scale := Scale.standard(column[sound]))
        # A spike or a hole in one of many candidates is no reason to lose its row. The variant with the next
        # shorter delay stands in, or failing that the mean.
        feature = features.features[place]
        first = firsts.setdefault(feature.source, place)
        stand_in = 0 if place == first else z[place - 1 if feature.delay else first]
        z[place] = np.where(sound, scale.apply(column), stand_in)
    numbers = {source: number for number, source in enumerate(firsts)}
    groups = np.array([numbers[feature.source] for feature in features.features], np.intp)
    return Bank(features, tuple(scales), rows[~short], z, groups)


def delayed(
    examples: Examples, sources: Sequence[str], reach: int | None, coarse: bool = False
) -> FeatureSet | None:
    """Every dead time and lag worth trying, or None if the rows cannot show any. `reach` is in ticks."""
    inputs = examples.inputs
    if examples.history is None or reach == 0 or (reach is None and inputs.step >= COARSEST_STEP):
        return None
    times = examples.history.series[inputs.tags[0]].times
    step = (
        max(spacing(times), (reach or USUAL_REACH * examples.labs) // MAX_DELAY)
        if inputs.timed
        else inputs.step
    )
    longest = min(MAX_DELAY, max(MIN_DELAY, USUAL_REACH // step)) if inputs.timed else UNTIMED_DELAY
    depth = MAX_WINDOW_SHARE * min(len(times), (times[-1] - times[0]) / step)
    longest = longest if reach is None else reach // step
    variants = [
        (delay, lag)
        for lag in (LAGS[::3] if coarse else LAGS)
        # A lag blurs the dead time, so fewer of them need trying.
        for delay in range(0, min(longest, int(depth)) + 1, max(1, 2 * lag if coarse else lag // 2))
        if lag <= longest / 2 and Feature("", delay, lag).depth <= depth
    ]
    if len(variants) < 2:
        return None
    features = tuple(Feature(source, delay, lag) for source in sources for delay, lag in variants)
    return replace(inputs, features=features, step=step, average=1)
