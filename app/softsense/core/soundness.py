"""Whether a model that training did not make holds together, and can be run in bounded time and memory.

Its fields are taken to have the right types, and its numbers to be finite. The limits lie beyond what training gives.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from softsense.core import formula
from softsense.core.arrays import Floats
from softsense.core.estimator import Estimator
from softsense.core.features import FeatureSet
from softsense.core.formula import Formula, Tree
from softsense.core.model import Model
from softsense.core.novelty import MAX_AXES, Novelty
from softsense.core.plan import MAX_VALUE
from softsense.core.regressor import Regressor
from softsense.core.tag import Tag

MAX_INPUTS = 10_500
MAX_TEXT = 2_000
MAX_FILTERS = 100
MAX_TERMS = 200_000
MAX_SAMPLES = 50_000
# The features, and the formulas' terms, times the samples in a window.
MAX_WINDOW_CELLS, MAX_WINDOW_TERMS = 2_000_000, 8_000_000
# About three years. Whole windows of such steps still fit in 64-bit ticks.
MAX_STEP = 10**14
MAX_ENSEMBLES = 10
MAX_LAYERS = 10
MAX_UNITS = 50_000

# For each operation: how many arguments it takes, whether they are truths, and whether it gives a truth.
SIGNATURES = {
    operation.__name__: (operation.nin, takes_truths, gives_truth)
    for table, takes_truths, gives_truth in (
        (formula.FUNCTIONS.values(), False, False),
        (formula.ARITHMETIC.values(), False, False),
        (formula.COMPARISONS.values(), False, True),
        (formula.LOGIC.values(), True, True),
    )
    for operation in table
}


class Unsound(ValueError):
    """The message starts with the path of the field at fault."""


def check(model: Model) -> None:
    features = model.features
    _features(features)
    _tag("target", model.target)
    _tags("inputs", model.inputs, features.tags, "the tags that the features and filters use")
    _tags("seen", model.seen, [feature.source for feature in features.features], "each feature's source")
    _need("target.name", model.target.name not in features.tags, "not be among the inputs")
    _estimator(model.estimator, len(features.features))


def _features(features: FeatureSet) -> None:
    _within("features.features", len(features.features), 1, MAX_INPUTS, " entries")
    _within("features.filters", len(features.filters), 0, MAX_FILTERS, " entries")
    for place, feature in enumerate(features.features):
        _within(f"features.features.{place}.delay", feature.delay, 0, MAX_SAMPLES)
        _within(f"features.features.{place}.lag", feature.lag, 0, MAX_SAMPLES)
    _within("features.average", features.average, 1, MAX_SAMPLES)
    _within("features.features", features.depth, 1, MAX_SAMPLES, " samples in its window")
    _within("features.step", features.step, *((1, MAX_STEP) if features.depth > 1 else (0, 2**63)))

    sizes = {
        name: _formula(f"features.formulas.{name[:80]}", each, truth=False)
        for name, each in features.formulas.items()
    }
    terms = sum(sizes.get(feature.source, 1) for feature in features.features)
    for place, condition in enumerate(features.filters):
        _formula(f"features.filters.{place}", condition, truth=True)
    _within("features.formulas", max(terms, sum(sizes.values())), 0, MAX_TERMS, " terms")
    depth = features.depth
    _within("features", len(features.features) * depth, 0, MAX_WINDOW_CELLS, " features times samples")
    _within("features.formulas", sum(sizes.values()) * depth, 0, MAX_WINDOW_TERMS, " terms times samples")
    _within("inputs", len(features.tags), 1, MAX_INPUTS, " tags")


def _formula(path: str, each: Formula, *, truth: bool) -> int:
    """Gives the number of its terms."""

    def terms(tree: Tree, truth: bool, depth: int) -> Iterator[Tree]:
        _within(f"{path}.tree", depth, 0, formula.MAX_DEPTH, " levels")
        yield tree
        if isinstance(tree, str | float) and not truth:
            return
        name = tree[0] if isinstance(tree, list) and tree and isinstance(tree[0], str) else ""
        wanted = "a comparison" if truth else "a number, a tag or arithmetic"
        _need(f"{path}.tree", name in SIGNATURES, f"have {wanted} in place of {str(tree)[:40]}")
        count, takes_truths, gives_truth = SIGNATURES[name]
        _need(f"{path}.tree", gives_truth == truth, f"have {wanted} in place of `{name}`")
        _need(f"{path}.tree", len(tree) - 1 == count, f"give `{name}` {count} argument(s)")
        for part in tree[1:]:
            yield from terms(part, takes_truths, depth + 1)

    _within(f"{path}.text", len(each.text), 1, MAX_TEXT, " characters")
    for size, _ in enumerate(terms(each.tree, truth, 0), start=1):
        _within(f"{path}.tree", size, 1, formula.MAX_CHARACTERS, " terms")
    _need(f"{path}.tree", bool(each.tags), "use a tag")
    return size


def _tags(path: str, tags: Sequence[Tag], names: list[str], meaning: str) -> None:
    _need(path, [tag.name for tag in tags] == names, f"name {meaning}, in order")
    for place, tag in enumerate(tags):
        _tag(f"{path}.{place}", tag)


def _tag(path: str, tag: Tag) -> None:
    _within(f"{path}.name", len(tag.name), 1, MAX_TEXT, " characters")
    _need(f"{path}.low", tag.low <= tag.high, "not be above `high`")


def _estimator(estimator: Estimator, width: int) -> None:
    _need("estimator.scales", len(estimator.scales) == width, f"have {width} entries, one for each feature")
    for place, scale in enumerate(estimator.scales):
        _need(f"estimator.scales.{place}.spread", scale.spread >= 0, "not be negative")
    _need("estimator.target_scale.spread", estimator.target_scale.spread >= 0, "not be negative")
    _within("estimator.half_width", estimator.half_width, 0, MAX_VALUE**2)
    _need("estimator.hedge_from", estimator.hedge_from > 0, "be positive")
    if estimator.hedge is not None:
        _shape("estimator.hedge", estimator.hedge, width + 1)
    _regressor("estimator.regressor", estimator.regressor, width)
    _novelty("estimator.novelty", estimator.novelty, width)


def _regressor(path: str, regressor: Regressor, width: int) -> None:
    _shape(f"{path}.plane", regressor.plane, width + 1)
    _within(f"{path}.ensembles", len(regressor.ensembles), 0, MAX_ENSEMBLES, " entries")
    units = 0
    for place, ensemble in enumerate(regressor.ensembles):
        own, network = f"{path}.ensembles.{place}", ensemble.network
        _need(f"{own}.network.inputs", network.inputs == width, f"be {width}, the number of features")
        _within(f"{own}.network.hidden", len(network.hidden), 1, MAX_LAYERS, " layers")
        for layer, size in enumerate(network.hidden):
            _within(f"{own}.network.hidden.{layer}", size, 1, MAX_UNITS)
        _shape(f"{own}.weights", ensemble.weights, len(ensemble.weights), network.size)
        units += len(ensemble.weights) * sum(network.hidden)
    _within(f"{path}.ensembles", units, 0, MAX_UNITS, " hidden units in all")
    if kernel := regressor.kernel:
        _shape(f"{path}.kernel.factors", kernel.factors, width)
        _shape(f"{path}.kernel.weights", kernel.weights, len(kernel.weights))
        _within(f"{path}.kernel.weights", len(kernel.weights), 1, MAX_UNITS, " entries")
        _shape(f"{path}.kernel.centres", kernel.centres, width, len(kernel.weights))
        _need(f"{path}.kernel.shape", kernel.shape > 0, "be positive")


def _novelty(path: str, novelty: Novelty, width: int) -> None:
    _within(f"{path}.rest", novelty.rest, 1 / MAX_VALUE, MAX_VALUE)
    _need(f"{path}.limit", novelty.limit > 0, "be positive")
    _shape(f"{path}.axes", novelty.axes, len(novelty.axes), width)
    _within(f"{path}.axes", len(novelty.axes), 1, MAX_AXES, " rows")
    # Otherwise a distance could be negative, and a strange row would pass for a usual one.
    positive = np.abs(novelty.axes).max() < MAX_VALUE and np.linalg.norm(novelty.axes, 2) ** 2 < novelty.rest
    _need(f"{path}.axes", bool(positive), "be shorter than the root of `rest`")


def _shape(path: str, array: Floats, *shape: int) -> None:
    _need(path, array.shape == shape, f"have the shape {list(shape)}, not {list(array.shape)}")


def _within(path: str, value: float, low: float, high: float, what: str = "") -> None:
    if not low <= value <= high:
        raise Unsound(
            f"{path}: It should {'have' if what else 'be'} from {low:,} to {high:,}{what}, not {value:,}."
        )


def _need(path: str, holds: bool, should: str) -> None:
    if not holds:
        raise Unsound(f"{path}: It should {should}.")
