"""Carrying out a plan: learn from the training rows, score on the test rows, and perhaps fit again on all."""

from dataclasses import dataclass

import numpy as np

from softsense.core import baselines, network_fit
from softsense.core.arrays import Rows, Vector
from softsense.core.estimator import Estimates
from softsense.core.features import Mask
from softsense.core.lesson import Learnt, Lesson
from softsense.core.metrics import Metrics, score
from softsense.core.model import Model
from softsense.core.plan import Plan, thinned
from softsense.core.search import SEARCHES, distrust, run
from softsense.core.series import HOUR, spacing
from softsense.core.tag import RANGE_MARGIN, Tag
from softsense.core.training import Watch
from softsense.core.verdict import Verdict, judge

MIN_TRAIN_R2 = 0.05
# Results this far apart come from a lab, even where each has its own row of tags.
LAB_SPACING = 4 * HOUR


@dataclass(frozen=True)
class Fitted:
    model: Model
    lesson: Lesson
    metrics: dict[str, Metrics]
    verdict: Verdict
    estimates: dict[str, tuple[Rows, Estimates]]
    """For each part of the split. These, the metrics and the verdict are from before any refit."""
    held_out: tuple[Rows, Vector]
    """Rows outside the test, sorted, and their estimates in the target's unit: a search's are out of fold,
    and a solver's are those of its validation rows and of its own training rows."""


def fit(plan: Plan, watch: Watch) -> Fitted:
    examples, split = plan.examples, plan.split
    lesson = (run.learn if plan.recipe.method in SEARCHES else network_fit.learn)(plan, watch)
    learnt, misses = lesson.learnt, lesson.misses
    estimator = learnt.estimator.calibrated(misses)

    parts = {part: examples.estimate(learnt.features, estimator, rows) for part, rows in vars(split).items()}
    metrics = {part: score(found.values, examples.actual[rows]) for part, (rows, found) in parts.items()}
    skilled = lesson.iteration > 0 and ((lesson.cross_validation or metrics["train"]).r2 or 0) >= MIN_TRAIN_R2
    test_rows, test = parts["test"]
    actual = examples.actual[test_rows]
    running = ~distrust.stopped(plan, test_rows)
    trusted = running & ~distrust.wild(test.values - actual, running)
    # A wild error may be the model's, so the verdict overlooks it only if the result itself is beyond belief.
    fair = trusted | (running & ~_beyond(actual, examples.actual[learnt.rows]))
    verdict = judge(
        test.values[fair],
        actual[fair],
        _rivals(plan, lesson, test_rows[fair]),
        in_order=plan.recipe.split.order == "time",
        learnt=skilled,
        overlooked=int((~fair).sum()),
        unit=examples.units.get(examples.target),
    )

    if plan.recipe.refit and len(split.validation) + len(split.test):
        features = examples.features(learnt.features, test_rows[trusted])
        misses = np.r_[misses, estimator.misses(features, test.values[trusted], actual[trusted])]
        learnt = lesson.again(np.sort(np.r_[learnt.rows, split.validation, test_rows[trusted]]))
    held_out = lesson.out_of_fold or _merged(parts["train"], parts["validation"])
    return Fitted(_model(plan, learnt, misses, skilled), lesson, metrics, verdict, parts, held_out)


def _beyond(values: Vector, seen: Vector) -> Mask:
    known = Tag.seen("", None, seen)
    margin = RANGE_MARGIN * (known.high - known.low)
    return (values < known.low - margin) | (values > known.high + margin)


def _merged(*parts: tuple[Rows, Estimates]) -> tuple[Rows, Vector]:
    rows = np.concatenate([rows for rows, _ in parts])
    order = np.argsort(rows)
    return rows[order], np.concatenate([found.values for _, found in parts])[order]


def _model(plan: Plan, learnt: Learnt, misses: Vector, skilled: bool) -> Model:
    examples, features, rows = plan.examples, learnt.features, learnt.rows

    def seen(name: str, values: Vector) -> Tag:
        return Tag.seen(name, examples.units.get(name), values[~np.isnan(values)])

    columns = (
        (column[rows] for column in plan.columns)
        if features is examples.inputs
        else examples.features(features, rows)
    )
    return Model(
        seen(examples.target, examples.actual[rows]),
        tuple(seen(tag, examples.present[tag][rows]) for tag in features.tags),
        features,
        tuple(
            seen(feature.source, column) for feature, column in zip(features.features, columns, strict=True)
        ),
        learnt.estimator.calibrated(misses),
        untrained=not skilled,
    )


def _rivals(plan: Plan, lesson: Lesson, rows: Rows) -> dict[str, Vector]:
    """Each baseline's estimates for these test rows, from the rows and inputs that the model could use."""
    if not len(rows):
        return {}
    examples, actual = plan.examples, plan.examples.actual
    known = np.sort(np.r_[lesson.learnt.rows, plan.split.validation])
    some = thinned(known, len(plan.columns))
    allowed = [source not in lesson.inputs_left_out for source in examples.sources]
    ridge = baselines.Ridge(plan.matrix(some)[allowed], actual[some])
    blocks = np.array_split(rows, 1 + len(rows) // len(some))
    rivals = {
        "mean": np.full(len(rows), actual[known].mean()),
        "linear": np.concatenate([ridge(plan.matrix(block)[allowed]) for block in blocks]),
    }
    moments = examples.moments
    if plan.recipe.split.order == "time" and (examples.labs or spacing(moments) >= LAB_SPACING):
        rivals["last_result"] = baselines.last_result(
            moments, actual, np.flatnonzero(~np.isnan(actual)), rows, plan.lab_delay
        )
    return rivals
