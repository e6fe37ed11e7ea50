"""What a model does with each input, in engineering units, whatever kind of model it is."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from softsense.core.arrays import Matrix, Rows, Vector
from softsense.core.examples import Examples
from softsense.core.features import Feature
from softsense.core.model import Model
from softsense.core.tag import Tag

SAMPLE_ROWS, SAMPLE_CELLS = 100, 10_000
# A gain is the slope over this share of a tag's range on each side.
NUDGE = 0.02
CURVE_POINTS = 15
MAX_CURVES = 50
ORDERS = 16
BLOCK_CELLS = 1 << 18


@dataclass(frozen=True)
class Effect:
    gain: float
    """The mean change in the target for one unit of the tag, once its delay has passed, the others held."""
    importance: float
    """Its share in the movement of the estimate."""
    delay: float
    lag: float
    """Both in samples."""


@dataclass(frozen=True)
class ResponseCurve:
    """The mean estimate with the tag held at each of these values, and the others as they were."""

    name: str
    values: list[float]
    estimates: list[float]


class Probe:
    """Asks a model what-if questions at some of its training rows."""

    def __init__(self, model: Model, examples: Examples, rows: Rows) -> None:
        count = max(5, min(SAMPLE_ROWS, SAMPLE_CELLS // len(model.seen)))
        rows = examples.estimate(model.features, model.estimator, rows[:: 1 + len(rows) // (4 * count)])[0]
        rows = np.random.default_rng(0).permutation(rows)[:count]
        self._model, self._features = model, examples.features(model.features, rows)
        self._present = {tag: examples.present[tag][rows] for tag in model.features.tags}
        self._estimates = model.estimator.estimate(self._features).values
        self._users: dict[str, list[int]] = {tag: [] for tag in self._present}
        for place, feature in enumerate(model.features.features):
            for tag in model.features.tags_of(feature.source):
                self._users[tag].append(place)

    def effects(self) -> dict[str, Effect]:
        gains, sways = {}, {}
        for tag in self._model.inputs:
            own, step = self._present[tag.name], NUDGE * (tag.high - tag.low)
            below, above, swapped = self._with(tag, np.array([own - step, own + step, np.roll(own, 1)]))
            gains[tag.name] = _mean(above - below) / (2 * step) if step else 0.0
            sways[tag.name] = _mean((swapped - self._estimates) ** 2) ** 0.5
        total = sum(sways.values()) or 1.0
        return {name: Effect(gain, sways[name] / total, *self._timing(name)) for name, gain in gains.items()}

    def curves(self, effects: dict[str, Effect]) -> Iterator[ResponseCurve]:
        for tag in sorted(self._model.inputs, key=lambda tag: -effects[tag.name].importance)[:MAX_CURVES]:
            values = np.linspace(tag.low, tag.high, CURVE_POINTS)
            estimates = self._with(tag, values[:, None] + np.zeros_like(self._estimates))
            yield ResponseCurve(tag.name, values.tolist(), [_mean(row) for row in estimates])

    def _with(self, tag: Tag, settings: Matrix) -> Matrix:
        """Estimates (settings, rows), had the tag's whole past been shifted so as to end at these values."""
        features, changed = self._model.features, self._present | {tag.name: settings}
        moved = np.repeat(self._features[:, None], len(settings), axis=1)
        for place in self._users[tag.name]:
            source = features.features[place].source
            moved[place] += features.value_of(source, changed) - features.value_of(source, self._present)
        return self._model.estimator.estimate(moved.reshape(len(moved), -1)).values.reshape(settings.shape)

    def _timing(self, tag: str) -> tuple[float, float]:
        """The mean over the tag's features that push the way it does, each weighted by its push."""
        features = [self._model.features.features[place] for place in self._users[tag]]
        if not any(feature.depth > 1 for feature in features):
            return 0.0, 0.0
        pushes = np.zeros(len(features))
        for number, place in enumerate(self._users[tag]):
            moved = self._features.copy()
            moved[place] += NUDGE * self._model.estimator.scales[place].spread
            pushes[number] = _mean(self._model.estimator.estimate(moved).values - self._estimates)
        weights = np.maximum(pushes * np.sign(pushes.sum()), 0) + 1e-300
        delay, lag = np.average([(f.delay, f.lag) for f in features], axis=0, weights=weights)
        return round(float(delay), 1), round(float(lag), 1)


def equation(model: Model) -> tuple[float, dict[Feature, float]] | None:
    """The intercept and each feature's coefficient in engineering units, if the model is that simple."""
    estimator = model.estimator
    if not estimator.regressor.is_linear or estimator.log_top is not None:
        return None
    offsets, spreads = np.array([(scale.offset, scale.spread) for scale in estimator.scales]).T
    slopes = estimator.regressor.plane[:-1] * estimator.target_scale.spread / spreads
    intercept = estimator.target_scale.restore(estimator.regressor.plane[-1:])[0] - slopes @ offsets
    return float(intercept), dict(zip(model.features.features, slopes.tolist(), strict=True))


def contributions(model: Model, features: Vector) -> tuple[float, dict[str, float]]:
    """The estimate with every input at its training mean, and what each adds to reach this row's estimate.

    These are Shapley values: inputs are switched on one by one, in several orders, and their steps averaged.
    """
    sources: dict[str, int] = {}
    owners = np.array([sources.setdefault(f.source, len(sources)) for f in model.features.features])
    counts = np.arange(len(sources) + 1)
    blocks = np.array_split(counts, 1 + len(counts) * len(owners) // BLOCK_CELLS)
    means = np.array([[scale.offset] for scale in model.estimator.scales])
    rng, steps = np.random.default_rng(0), []
    for _ in range(max(1, min(ORDERS, SAMPLE_CELLS // len(owners) ** 2))):
        turns = rng.permutation(len(sources))
        for order in (turns, len(turns) - 1 - turns):
            switched = (np.where(order[owners, None] < block, features[:, None], means) for block in blocks)
            estimates = np.concatenate([model.estimator.estimate(rows).values for rows in switched])
            steps.append(np.diff(estimates)[order])
    return float(estimates[0]), dict(zip(sources, np.mean(steps, axis=0).tolist(), strict=True))


def _mean(values: Vector) -> float:
    known = values[np.isfinite(values)]
    return float(known.mean()) if len(known) else 0.0
