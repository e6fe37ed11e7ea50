"""core.features and core.formula as ONNX nodes. Tags and features run along the last axis."""

import math
from collections.abc import Callable, Mapping

import numpy as np

from softsense.core.features import MIN_WEIGHT, FeatureSet
from softsense.core.formula import Tree
from softsense.onnx_export.graph import Value

SAME = {
    "log": "Log",
    "exp": "Exp",
    "sqrt": "Sqrt",
    "absolute": "Abs",
    "add": "Add",
    "subtract": "Sub",
    "multiply": "Mul",
    "divide": "Div",
    "power": "Pow",
    "negative": "Neg",
    "positive": "Identity",
    "less": "Less",
    "less_equal": "LessOrEqual",
    "greater": "Greater",
    "greater_equal": "GreaterOrEqual",
    "equal": "Equal",
    "logical_and": "And",
    "logical_or": "Or",
}


def _log10(x: Value) -> Value:
    """Exact at the powers of ten, where a filter's threshold is likely to lie."""
    rough = x.op("Log") / math.log(10)
    whole = rough.op("Round")
    return x.graph.op("Pow", 10.0, whole).op("Equal", x).where(whole, rough)


# ONNX leaves open what Min and Max make of NaN.
COMPOSED: dict[str, Callable[..., Value]] = {
    "log10": _log10,
    "not_equal": lambda a, b: a.op("Equal", b).op("Not"),
    "minimum": lambda a, b: (a.number() & b.number()).where(a.op("Min", b), np.nan),
    "maximum": lambda a, b: (a.number() & b.number()).where(a.op("Max", b), np.nan),
}


def evaluate(tree: Tree, tags: Value, places: Mapping[str, int]) -> Value:
    if isinstance(tree, str):
        return tags.take([places[tree]], -1)
    if not isinstance(tree, list):
        return tags.graph.value(float(tree))
    arguments = [evaluate(part, tags, places) for part in tree[1:]]
    return COMPOSED[tree[0]](*arguments) if tree[0] in COMPOSED else tags.graph.op(SAME[tree[0]], *arguments)


def compute(features: FeatureSet, tags: Value, places: Mapping[str, int]) -> Value:
    """(batch, features), NaN where one cannot be had, from (batch, tags) or windows (batch, depth, tags)."""
    formulas = [evaluate(formula.tree, tags, places) for formula in features.formulas.values()]
    sources = {**places, **{name: place for place, name in enumerate(features.formulas, len(places))}}
    values = tags.op("Concat", *formulas, axis=-1).take([sources[f.source] for f in features.features], -1)
    known, depth = values.finite(), features.depth
    if depth == 1:
        return known.where(values, np.nan)
    kernels = np.array(
        [
            f.kernel(depth)[::-1] if features.history_rows else np.full(depth, 1 / depth)
            for f in features.features
        ]
    ).T
    weight = known.where(kernels, 0.0).sum(1, keep=False)
    enough = newest(known) & (weight >= (MIN_WEIGHT if features.history_rows else 0.0))
    return enough.where((known.where(values, 0.0) * kernels).sum(1, keep=False) / weight, np.nan)


def newest(windows: Value) -> Value:
    return windows.op("Gather", np.int64(-1), axis=1)
